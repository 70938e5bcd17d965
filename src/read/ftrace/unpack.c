#include "read/ftrace/unpack.h"

#include <glib.h>
#include <string.h>

#ifdef HAVE_ZSTD
#include <zstd.h>

static bool unpack_zstd(void *plain, size_t size, const void *packed, size_t packed_size)
{
    return ZSTD_decompress(plain, size, packed, packed_size) == size;
}
#else
#define unpack_zstd NULL
#endif

#ifdef HAVE_LIBDEFLATE
#include <libdeflate.h>

static bool unpack_zlib(void *plain, size_t size, const void *packed, size_t packed_size)
{
    struct libdeflate_decompressor *state = libdeflate_alloc_decompressor();
    bool done = state && libdeflate_zlib_decompress(state, packed, packed_size, plain, size,
                                                    NULL) == LIBDEFLATE_SUCCESS;
    libdeflate_free_decompressor(state);
    return done;
}
#else
#define unpack_zlib NULL
#endif

const DatPacking *dat_packing(const char *name)
{
    static const DatPacking packings[] = {{"zstd", "libzstd", unpack_zstd},
                                          {"zlib", "libdeflate", unpack_zlib}};
    for (size_t i = 0; i < G_N_ELEMENTS(packings); i++)
        if (strcmp(packings[i].name, name) == 0)
            return &packings[i];
    return NULL;
}
