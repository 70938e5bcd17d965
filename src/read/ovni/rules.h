/* The tables of models.h as they stood in one era, indexed by an event's three letters. */
#ifndef READ_OVNI_RULES_H
#define READ_OVNI_RULES_H

#include "read/ovni/models.h"

typedef struct {
    uint8_t action, argument, channel, model;
    uint8_t min;       /* bytes of payload */
    uint8_t forbidden; /* states of the thread */
    bool moves_subsystem;
    const Meaning *meaning;
    const Special *special;
} Rule;

enum { RULES_MAX = 512, LETTER_BITS = 7, LETTER_MASK = (1 << LETTER_BITS) - 1 };

typedef struct {
    Rule all[RULES_MAX]; /* the first is for unknown events */
    unsigned count;
    uint16_t index[1 << 3 * LETTER_BITS]; /* hardly any of its pages are touched */
} Rules;

/* Free with g_free(). */
Rules *rules_new(Era era);

static inline size_t rules_key(const uint8_t letters[3])
{
    return (size_t)(letters[0] & LETTER_MASK) << 2 * LETTER_BITS |
           (size_t)(letters[1] & LETTER_MASK) << LETTER_BITS | (letters[2] & LETTER_MASK);
}

static inline const Rule *rules_find(const Rules *rules, const uint8_t letters[3])
{
    return &rules->all[rules->index[rules_key(letters)]];
}

#endif
