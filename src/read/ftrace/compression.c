#include "read/ftrace/compression.h"

#include <glib.h>
#include <string.h>

#ifdef HAVE_ZSTD
#include <zstd.h>

static bool decompress_zstd(void *plain, size_t size, const void *compressed,
                            size_t compressed_size)
{
    return ZSTD_decompress(plain, size, compressed, compressed_size) == size;
}
#else
#define decompress_zstd NULL
#endif

#ifdef HAVE_LIBDEFLATE
#include <libdeflate.h>

static bool decompress_zlib(void *plain, size_t size, const void *compressed,
                            size_t compressed_size)
{
    struct libdeflate_decompressor *state = libdeflate_alloc_decompressor();
    bool done = state && libdeflate_zlib_decompress(state, compressed, compressed_size, plain, size,
                                                    NULL) == LIBDEFLATE_SUCCESS;
    libdeflate_free_decompressor(state);
    return done;
}
#else
#define decompress_zlib NULL
#endif

const DatCompression *dat_compression_find(const char *name)
{
    static const DatCompression compressions[] = {
        {.name = "zstd", .library = "libzstd", .decompress = decompress_zstd},
        {.name = "zlib", .library = "libdeflate", .decompress = decompress_zlib}};
    for (size_t i = 0; i < G_N_ELEMENTS(compressions); i++)
        if (strcmp(compressions[i].name, name) == 0)
            return &compressions[i];
    return NULL;
}
