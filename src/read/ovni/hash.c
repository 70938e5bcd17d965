/* Bob Jenkins' hash of 1996 (lookup2), with the seed and the final offset that ovniemu uses. */
#include "read/ovni/hash.h"

#include <string.h>

enum { BLOCK = 12, OFFSET = 666, RESERVED = 1000 };

static void mix(uint32_t words[3])
{
    static const unsigned shifts[] = {13, 8, 13, 12, 16, 5, 3, 10, 15};
    for (unsigned i = 0; i < 9; i++) {
        uint32_t other = words[(i + 2) % 3];
        words[i % 3] -= words[(i + 1) % 3] + other;
        words[i % 3] ^= i % 3 == 1 ? other << shifts[i] : other >> shifts[i];
    }
}

uint32_t hash_of_label(const char *label)
{
    const uint8_t *bytes = (const uint8_t *)label;
    size_t length = strlen(label);
    size_t whole = length - length % BLOCK;
    uint32_t words[] = {0x9e3779b9, 0x9e3779b9, 0xfeedbeef};
    for (size_t i = 0; i < length; i++) {
        size_t position = i % BLOCK;
        /* In the last block, the low byte of the third word is for the length. */
        position += i >= whole && position >= 8;
        words[position / 4] += (uint32_t)bytes[i] << 8 * (position % 4);
        if (i < whole && position == BLOCK - 1)
            mix(words);
    }
    words[2] += (uint32_t)length;
    mix(words);
    uint32_t number = (words[2] + OFFSET) & INT32_MAX;
    return number < RESERVED ? number + RESERVED : number;
}
