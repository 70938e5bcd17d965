#include "output/gzip.h"

#include <glib.h>

#ifdef HAVE_LIBDEFLATE
#include <libdeflate.h>

enum { LEVEL = 1 };

bool gzip_available(void)
{
    return true;
}

char *gzip_member(const char *data, size_t *size)
{
    struct libdeflate_compressor *compressor = libdeflate_alloc_compressor(LEVEL);
    if (!compressor)
        g_error("out of memory");
    size_t room = libdeflate_gzip_compress_bound(compressor, *size);
    char *packed = g_malloc(room);
    *size = libdeflate_gzip_compress(compressor, data, *size, packed, room);
    libdeflate_free_compressor(compressor);
    return packed;
}
#else
bool gzip_available(void)
{
    return false;
}

char *gzip_member(const char *data G_GNUC_UNUSED, size_t *size G_GNUC_UNUSED)
{
    g_assert_not_reached();
}
#endif
