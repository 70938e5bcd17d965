/* An arena allocator, for small objects that are all freed together. A trace may have millions
 * of names or messages, and freeing them one by one takes longer than creating them. One thread
 * at a time may use an arena. */
#ifndef UTIL_ARENA_H
#define UTIL_ARENA_H

#include <glib.h>

/* All zeros is an empty arena. */
typedef struct {
    GPtrArray *chunks;
    char *free; /* the `left` unused bytes of the last chunk */
    size_t left;
} Arena;

/* Returns zeroed memory, valid until arena_clear(). It is aligned for any type of this size, and
 * at least for a pointer. */
void *arena_allocate(Arena *arena, size_t size);
void arena_clear(Arena *arena);

#endif
