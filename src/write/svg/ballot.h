/* Finds the value that has the most weight in each layer of a pixel. */
#ifndef WRITE_SVG_BALLOT_H
#define WRITE_SVG_BALLOT_H

#include "model/schema.h"

enum { FULL = 255 };

/* Tasks have a layer of their own, or short ones would vanish in the idle time around them. */
typedef enum { LAYER_STATES, LAYER_TASKS, LAYERS } Layer;

typedef struct {
    uint32_t value : 24; /* a ValueId, or 0 */
    uint32_t share : 8;  /* of the whole layer, out of FULL; not 0 if there is a value */
} Paint;

typedef struct {
    Paint layers[LAYERS];
} Pixel;

typedef struct {
    int64_t weight;
    ValueId value;
} Vote;

/* All zeros is an empty ballot. */
typedef struct {
    Vote *votes;
    uint32_t count, capacity;
} Ballot;

/* `places` is scratch space: a zero for each value of the schema, which it leaves so. */
void ballot_make_room(Ballot *ballot, uint32_t *places);

/* Empties the ballot. Shares are of `whole`. Of equals, the first to be voted for wins. */
Pixel ballot_count(Ballot *ballot, uint32_t *places, int64_t whole);

static inline void ballot_vote(Ballot *ballot, uint32_t *places, ValueId value, int64_t weight)
{
    if (G_UNLIKELY(ballot->count == ballot->capacity))
        ballot_make_room(ballot, places);
    ballot->votes[ballot->count++] = (Vote){weight, value};
}

#endif
