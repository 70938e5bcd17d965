/* The tables of models.h for one version of ovni, indexed by an event's three letters. They are
 * constant once built, so any thread may read them. */
#ifndef READ_OVNI_RULES_H
#define READ_OVNI_RULES_H

#include "read/ovni/models.h"

typedef struct {
    uint8_t action, argument, channel, model;
    uint8_t min;       /* bytes of payload */
    uint8_t forbidden; /* the thread states in which the event is an error */
    bool moves_subsystem;
    const OvniChannelValue *meaning;
    const OvniSpecialEvent *special;
} OvniRule;

enum { RULES_MAX = 512, LETTER_BITS = 7, LETTER_MASK = (1 << LETTER_BITS) - 1 };

typedef struct {
    OvniRule all[RULES_MAX]; /* the first is for unknown events */
    unsigned count;
    uint16_t index[1 << 3 * LETTER_BITS]; /* hardly any of its pages are touched */
} OvniRules;

/* Free with g_free(). */
OvniRules *rules_new(OvniVersion version);

static inline size_t rules_key(const uint8_t letters[3])
{
    return (size_t)(letters[0] & LETTER_MASK) << 2 * LETTER_BITS |
           (size_t)(letters[1] & LETTER_MASK) << LETTER_BITS | (letters[2] & LETTER_MASK);
}

static inline const OvniRule *rules_find(const OvniRules *rules, const uint8_t letters[3])
{
    return &rules->all[rules->index[rules_key(letters)]];
}

#endif
