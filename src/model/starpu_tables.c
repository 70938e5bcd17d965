#include "model/starpu_tables.h"

#include <inttypes.h>

const char *const starpu_table_names[SIDE_FILES] = {
    [SIDE_STATES] = "trace.rec",
    [SIDE_DAG] = "dag.dot",
    [SIDE_DATA] = "data.rec",
    [SIDE_MESSAGES] = "comms.rec",
    [SIDE_QUEUE] = "sched_tasks.rec",
    [SIDE_PAPI] = "papi.rec",
    [SIDE_ACTIVITY] = "activity.data",
    [SIDE_DISTRIBUTION] = "distrib.data",
    [SIDE_PAGE] = "trace.html",
    [SIDE_TASKS] = "tasks.rec",
    [SIDE_COUNTS] = "number_events.data",
};

const Text *state_heading(TextPool *pool, const char *event, const char *name, const char *category)
{
    if (!name)
        return text_pool_printf(pool, "E: %s\n", event);
    if (!category)
        return text_pool_printf(pool, "E: %s\nN: %s\n", event, name);
    return text_pool_printf(pool, "E: %s\nN: %s\nC: %s\n", event, name, category);
}

const Text *state_owner(TextPool *pool, int worker, int64_t thread)
{
    return text_pool_printf(pool, "W: %d\nT: %" PRId64 "\nS: ", worker, thread);
}

char *put_numa(char *p, int64_t nodes)
{
    if (nodes < 0)
        return put_signed(p, nodes);
    const char *start = p;
    for (unsigned node = 0; nodes >> node; node++)
        if (nodes >> node & 1)
            p = put_unsigned(p == start ? p : put_char(p, ','), node);
    return p;
}

const char *message_type_name(uint32_t type)
{
    enum { POINT_TO_POINT = 0x100, COLLECTIVE = 0x101 };
    if (type == POINT_TO_POINT)
        return "PointToPoint";
    return type == COLLECTIVE ? "Collective" : "Unknown";
}
