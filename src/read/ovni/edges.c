/* Finds corrupt clocks in the first and last events of streams. The prescan of one stream cannot
 * tell them from a long pause, so they are compared with the other streams of the loom, which
 * share the clock. See "Crashed runs and broken rules" in docs/ovni.md. */
#include "read/ovni/trace.h"
#include "read/wild_time.h"

#define DAY ((int64_t)24 * 3600 * 1000000000)

/* Another stream confirms a clock if it comes within this fraction of the pause. */
enum { CONFIRMING_FRACTION = 8 };

/* Threads often pause for long, so the evidence must be strong. See time_step_is_wild(). */
enum { WILD_MARGIN = 12 };

/* Negating the clocks of the heads lets both edges share the code. */
static int64_t edge_clock(const OvniStream *stream, bool head)
{
    return head ? -stream->first : stream->last;
}

/* Only the outermost edge of the loom can be unconfirmed. Returns whether it was dropped. */
static bool drop_outermost(const GPtrArray *streams, bool head)
{
    OvniStream *outermost = NULL;
    int64_t others = INT64_MIN;
    for (guint i = 0; i < streams->len; i++) {
        OvniStream *stream = streams->pdata[i];
        if (outermost && edge_clock(stream, head) <= edge_clock(outermost, head)) {
            others = MAX(others, edge_clock(stream, head));
        } else {
            others = outermost ? edge_clock(outermost, head) : others;
            outermost = stream;
        }
    }
    if (!outermost || outermost->count < 2)
        return false;
    const OvniEdge *edge = head ? &outermost->head : &outermost->tail;
    int64_t clock = edge_clock(outermost, head);
    int64_t pause = clock - (head ? -edge->neighbour : edge->neighbour);
    if (others >= clock - pause / CONFIRMING_FRACTION ||
        (pause <= DAY && !time_step_is_wild(pause, WILD_MARGIN)))
        return false;
    ovni_stream_drop_edge(outermost, edge);
    return true;
}

void loom_check_edges(const OvniLoom *loom)
{
    g_autoptr(GPtrArray) streams = g_ptr_array_new();
    for (guint i = 0; i < loom->processes->len; i++) {
        const GPtrArray *files = ((const OvniProcess *)loom->processes->pdata[i])->files;
        for (guint j = 0; j < files->len; j++) {
            OvniStream *stream = &((OvniThreadFile *)files->pdata[j])->stream;
            if (stream->count > 0)
                g_ptr_array_add(streams, stream);
        }
    }
    /* A dropped edge has no pause left, so each is dropped at most once. */
    while (drop_outermost(streams, false) || drop_outermost(streams, true))
        continue;
}
