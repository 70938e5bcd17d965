/* Memory for small things that all end together. A trace may have millions of names or messages,
 * and to free those one by one takes longer than to make them. */
#ifndef UTIL_ARENA_H
#define UTIL_ARENA_H

#include <glib.h>

/* All zeros is an empty arena. */
typedef struct {
    GPtrArray *chunks;
    char *free; /* in the last of them */
    size_t left;
} Arena;

/* Zeros, aligned as a type of this size needs, and at least for a pointer. */
void *arena_allocate(Arena *arena, size_t size);
void arena_clear(Arena *arena);

#endif
