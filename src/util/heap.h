/* A binary heap for merging sorted sequences, which are the items of one array. Of two with equal
 * keys, the earlier in that array comes first. */
#ifndef UTIL_HEAP_H
#define UTIL_HEAP_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct {
    int64_t key; /* of what the sequence would give next */
    void *item;
} HeapEntry;

/* Without branches, whose way nobody could guess. */
static inline bool heap_entry_before(HeapEntry a, HeapEntry b)
{
    return (a.key < b.key) | ((a.key == b.key) & ((uintptr_t)a.item < (uintptr_t)b.item));
}

/* Puts `turn` in the place of the one at `index`, which is 0 for the first. */
static inline void heap_replace(HeapEntry *heap, size_t count, size_t index, HeapEntry turn)
{
    for (size_t child = 2 * index + 1; child < count; index = child, child = 2 * index + 1) {
        child += child + 1 < count && heap_entry_before(heap[child + 1], heap[child]);
        if (!heap_entry_before(heap[child], turn))
            break;
        heap[index] = heap[child];
    }
    heap[index] = turn;
}

static inline void heap_build(HeapEntry *heap, size_t count)
{
    for (size_t i = count / 2; i-- > 0;)
        heap_replace(heap, count, i, heap[i]);
}

static inline void heap_remove_first(HeapEntry *heap, size_t *count)
{
    --*count;
    heap_replace(heap, *count, 0, heap[*count]);
}

/* The first may go on for as long as it is before this one. */
static inline HeapEntry heap_second(const HeapEntry *heap, size_t count)
{
    if (count < 2)
        return (HeapEntry){INT64_MAX, (void *)UINTPTR_MAX};
    return heap[1 + (count > 2 && heap_entry_before(heap[2], heap[1]))];
}

#endif
