/* A binary min-heap for k-way merges. Each entry points to the cursor of a sorted sequence. The
 * cursors must be elements of one array: equal keys are ordered by address, so the merge is
 * stable. The caller owns the array of entries, whose minimum is at index 0. */
#ifndef UTIL_HEAP_H
#define UTIL_HEAP_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct {
    int64_t key; /* the key of the sequence's next element */
    void *item;
} HeapEntry;

/* Uses | and & to avoid branches, which the processor could not predict here. */
static inline bool heap_entry_before(HeapEntry a, HeapEntry b)
{
    return (a.key < b.key) | ((a.key == b.key) & ((uintptr_t)a.item < (uintptr_t)b.item));
}

/* Replaces the entry at `index` by `entry`, and sifts it down. */
static inline void heap_replace(HeapEntry *heap, size_t count, size_t index, HeapEntry entry)
{
    for (size_t child = 2 * index + 1; child < count; index = child, child = 2 * index + 1) {
        child += child + 1 < count && heap_entry_before(heap[child + 1], heap[child]);
        if (!heap_entry_before(heap[child], entry))
            break;
        heap[index] = heap[child];
    }
    heap[index] = entry;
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

/* Returns the second smallest entry, or one that is after all others if there is none. A merge
 * can take from the top sequence, without updating the heap, while it stays before this entry. */
static inline HeapEntry heap_second(const HeapEntry *heap, size_t count)
{
    if (count < 2)
        return (HeapEntry){INT64_MAX, (void *)UINTPTR_MAX};
    return heap[1 + (count > 2 && heap_entry_before(heap[2], heap[1]))];
}

#endif
