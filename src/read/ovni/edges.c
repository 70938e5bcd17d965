/* Finds corrupt clocks in the first and last events of streams. The scan of a stream cannot tell
 * them from a long pause, so they are compared with the other streams of the loom, which share the
 * clock. See "Crashed runs and broken rules" in docs/ovni.md. */
#include "read/ovni/system.h"
#include "read/wild_time.h"

#define DAY ((int64_t)24 * 3600 * 1000000000)

/* Another stream confirms a clock if it comes within this fraction of the pause. */
enum { CONFIRMING_FRACTION = 8 };

/* Threads often pause for long, so the evidence must be strong. See time_step_is_wild(). */
enum { WILD_MARGIN = 12 };

/* Negating the clocks of the heads lets both edges share the code. */
static int64_t edge_clock(const Obs *obs, bool head)
{
    return head ? -obs->first : obs->last;
}

/* Only the outermost edge of the loom can be unconfirmed. Returns whether it was dropped. */
static bool drop_outermost(const GPtrArray *streams, bool head)
{
    Obs *outermost = NULL;
    int64_t others = INT64_MIN;
    for (guint i = 0; i < streams->len; i++) {
        Obs *obs = streams->pdata[i];
        if (outermost && edge_clock(obs, head) <= edge_clock(outermost, head)) {
            others = MAX(others, edge_clock(obs, head));
        } else {
            others = outermost ? edge_clock(outermost, head) : others;
            outermost = obs;
        }
    }
    if (!outermost || outermost->count < 2)
        return false;
    const Edge *edge = head ? &outermost->head : &outermost->tail;
    int64_t clock = edge_clock(outermost, head);
    int64_t pause = clock - (head ? -edge->neighbour : edge->neighbour);
    if (others >= clock - pause / CONFIRMING_FRACTION ||
        (pause <= DAY && !time_step_is_wild(pause, WILD_MARGIN)))
        return false;
    obs_drop_edge(outermost, edge);
    return true;
}

void loom_check_edges(const Loom *loom)
{
    g_autoptr(GPtrArray) streams = g_ptr_array_new();
    for (guint i = 0; i < loom->processes->len; i++) {
        const GPtrArray *files = ((const Process *)loom->processes->pdata[i])->files;
        for (guint j = 0; j < files->len; j++) {
            Obs *obs = &((ThreadFile *)files->pdata[j])->obs;
            if (obs->count > 0)
                g_ptr_array_add(streams, obs);
        }
    }
    /* A dropped edge has no pause left, so each is dropped at most once. */
    while (drop_outermost(streams, false) || drop_outermost(streams, true))
        continue;
}
