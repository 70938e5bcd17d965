#include "read/ovni/slots.h"

#include <inttypes.h>

bool slot_grow(OvniInterpreter *interpreter, OvniSlot *slot)
{
    if (slot->depth == DEPTH_MAX) {
        const Location *location = ovni_interpreter_location(interpreter);
        diag_fail(interpreter->emitter->schema->diag, T2P_ERROR_FAILED,
                  "%s: byte %" PRId64 ": states are nested more than %d deep, the limit",
                  location->path, location->offset, DEPTH_MAX);
        return false;
    }
    slot->capacity = MAX(2 * slot->capacity, 4);
    slot->below = g_renew(int64_t, slot->below, slot->capacity);
    return true;
}

/* Pops the values above `value`. Returns false if `value` is not on the stack. */
bool slot_unwind(OvniInterpreter *interpreter, OvniThread *thread, unsigned channel, int64_t value)
{
    const OvniSlot *slot = &thread->slots[channel];
    uint32_t depth = slot->depth;
    while (depth > 1 && slot->below[depth - 1] != value)
        depth--;
    if (depth <= 1) {
        WARN_RULE(interpreter, "it ends what never began, and is left out");
        return false;
    }
    WARN_RULE(interpreter, "it ends what is not innermost; the rest is ended with it");
    while (slot->depth >= depth)
        slot_pop_top(interpreter, thread, channel);
    return true;
}
