/* Corrects clocks so that no message arrives before it is sent, changing them as little as it can.
 *
 * Each message is a linear bound on the offsets of two clocks. They are met by projecting onto each
 * broken one in turn: first with constant shifts, then with a drift, then with ever more knots.
 * Only the tightest bounds are kept, so the caller shows all messages again after each change:
 *
 *     do
 *         for each message: causality_see(...);
 *     while (causality_improve(...));
 */
#ifndef MODEL_CAUSALITY_H
#define MODEL_CAUSALITY_H

#include <stdbool.h>

#include "model/clock.h"

typedef struct Causality Causality;

Causality *causality_new(Clock *clocks, size_t count);
void causality_free(Causality *causality);

/* `from` and `to` index different clocks, in whose recorded times the other two are. */
void causality_see(Causality *causality, unsigned from, int64_t sent, unsigned to,
                   int64_t received);

/* Whether it changed the clocks. It gives up, in bounded time, on messages that no clocks suit. */
bool causality_improve(Causality *causality);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Causality, causality_free)

#endif
