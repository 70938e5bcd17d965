#include "util/arena.h"

#include <stdalign.h>
#include <stddef.h>

enum { CHUNK_MIN = 1 << 10, DOUBLINGS_MAX = 10 };

void *arena_allocate(Arena *arena, size_t size)
{
    size += -size % sizeof(void *);
    size_t padding = size % alignof(max_align_t) ? 0 : -(size_t)arena->free % alignof(max_align_t);
    if (padding + size > arena->left) {
        if (!arena->chunks)
            arena->chunks = g_ptr_array_new_with_free_func(g_free);
        arena->left = MAX(size, (size_t)CHUNK_MIN << MIN(arena->chunks->len, DOUBLINGS_MAX));
        g_ptr_array_add(arena->chunks, arena->free = g_malloc0(arena->left));
        padding = 0;
    }
    arena->left -= padding + size;
    arena->free += padding + size;
    return arena->free - size;
}

void arena_clear(Arena *arena)
{
    g_clear_pointer(&arena->chunks, g_ptr_array_unref);
    *arena = (Arena){0};
}
