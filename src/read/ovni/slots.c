#include "read/ovni/slots.h"

#include <inttypes.h>

bool slot_deepen(Replay *replay, Slot *slot)
{
    if (slot->depth == DEPTH_MAX) {
        const Location *location = replay_location(replay);
        diag_fail(replay->emitter.schema->diag, T2P_ERROR_FAILED,
                  "%s: byte %" PRId64 ": states are nested more than %d deep, the limit",
                  location->path, location->offset, DEPTH_MAX);
        return false;
    }
    slot->capacity = MAX(2 * slot->capacity, 4);
    slot->below = g_renew(int64_t, slot->below, slot->capacity);
    return true;
}

/* Pops what covers `value`. Returns false if that is not on the stack. */
bool slot_unwind(Replay *replay, Thread *thread, unsigned channel, int64_t value)
{
    const Slot *slot = &thread->slots[channel];
    uint32_t depth = slot->depth;
    while (depth > 1 && slot->below[depth - 1] != value)
        depth--;
    if (depth <= 1) {
        BREACH(replay, "it ends what never began, and is left out");
        return false;
    }
    BREACH(replay, "it ends what is not innermost; the rest is ended with it");
    while (slot->depth >= depth)
        slot_pop_top(replay, thread, channel);
    return true;
}
