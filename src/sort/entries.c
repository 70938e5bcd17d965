/* An LSD radix sort. It sorts on key - minimum, so only on the bits that the range of keys
 * needs, and divides those bits evenly over the fewest passes. */
#include "sort/entries.h"

#include <glib.h>
#include <string.h>

enum { DIGIT_BITS_MAX = 11 };

SortEntry *entries_sort(SortEntry *entries, SortEntry *spare, size_t count)
{
    int64_t low = INT64_MAX;
    int64_t high = INT64_MIN;
    for (size_t i = 0; i < count; i++) {
        low = MIN(low, entries[i].key);
        high = MAX(high, entries[i].key);
    }
    if (low >= high)
        return entries;
    unsigned bits = 64 - (unsigned)__builtin_clzll((uint64_t)high - (uint64_t)low);
    unsigned widest = CLAMP(g_bit_storage(count), 4, DIGIT_BITS_MAX);
    unsigned passes = (bits + widest - 1) / widest;
    unsigned width = (bits + passes - 1) / passes;
    uint64_t mask = ((uint64_t)1 << width) - 1;
    for (unsigned shift = 0; shift < bits; shift += width) {
        uint32_t starts[1 << DIGIT_BITS_MAX];
        memset(starts, 0, (mask + 1) * sizeof *starts);
        for (size_t i = 0; i < count; i++)
            starts[((uint64_t)entries[i].key - (uint64_t)low) >> shift & mask]++;
        for (uint32_t digit = 0, sum = 0; digit <= mask; digit++) {
            sum += starts[digit];
            starts[digit] = sum - starts[digit];
        }
        for (size_t i = 0; i < count; i++)
            spare[starts[((uint64_t)entries[i].key - (uint64_t)low) >> shift & mask]++] =
                entries[i];
        SortEntry *sorted = spare;
        spare = entries;
        entries = sorted;
    }
    return entries;
}
