#include "write/svg/ballot.h"

enum { FIRST_CAPACITY = 16 };

/* Leaves one vote for each value. */
static void ballot_merge(Ballot *ballot, uint32_t *places)
{
    uint32_t count = 0;
    for (uint32_t i = 0; i < ballot->count; i++) {
        Vote vote = ballot->votes[i];
        uint32_t *place = &places[vote.value & VALUE_INDEX];
        if (*place) {
            ballot->votes[*place - 1].weight += vote.weight;
        } else {
            ballot->votes[count++] = vote;
            *place = count;
        }
    }
    ballot->count = count;
    for (uint32_t i = 0; i < count; i++)
        places[ballot->votes[i].value & VALUE_INDEX] = 0;
}

void ballot_make_room(Ballot *ballot, uint32_t *places)
{
    ballot_merge(ballot, places);
    if (4 * ballot->count >= ballot->capacity) {
        ballot->capacity = MAX(2 * ballot->capacity, FIRST_CAPACITY);
        ballot->votes = g_renew(Vote, ballot->votes, ballot->capacity);
    }
}

Pixel ballot_count(Ballot *ballot, uint32_t *places, int64_t whole)
{
    ballot_merge(ballot, places);
    Vote best[LAYERS] = {0};
    int64_t sums[LAYERS] = {0};
    for (uint32_t i = 0; i < ballot->count; i++) {
        Vote vote = ballot->votes[i];
        Layer layer = vote.value & VALUE_TASK ? LAYER_TASKS : LAYER_STATES;
        sums[layer] += vote.weight;
        if (vote.weight > best[layer].weight)
            best[layer] = vote;
    }
    ballot->count = 0;
    Pixel pixel = {0};
    for (int layer = 0; layer < LAYERS; layer++) {
        if (sums[layer] == 0)
            continue;
        double share = FULL * (double)sums[layer] / (double)whole + 0.5;
        pixel.layers[layer] =
            (Paint){best[layer].value & RECORD_ID_MASK, (uint8_t)CLAMP(share, 1, FULL)};
    }
    return pixel;
}
