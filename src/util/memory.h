/* Copying values and arrays. */
#ifndef UTIL_MEMORY_H
#define UTIL_MEMORY_H

#include <glib.h>
#include <string.h>

/* A new copy of `size` bytes, to be freed with g_free(). */
static inline void *memory_copy(const void *bytes, size_t size)
{
    return size ? memcpy(g_malloc(size), bytes, size) : NULL;
}

static inline void ptr_array_append(GPtrArray *array, const GPtrArray *more)
{
    for (guint i = 0; i < more->len; i++)
        g_ptr_array_add(array, more->pdata[i]);
}

#endif
