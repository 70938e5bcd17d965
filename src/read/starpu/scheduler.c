/* The queues of the scheduler, work stealing, and the components of a modular scheduler. */
#include "read/starpu/graph.h"

static void count_submitted(StarpuInterpreter *interpreter, int change)
{
    interpreter->submitted += change;
    if (!interpreter->options->no_counter)
        add_to_counter(interpreter, &interpreter->scheduler, COUNTER_SUBMITTED, change);
    DEFER_ENTRY(interpreter->side->parts[SIDE_ACTIVITY], StarpuActivityEntry,
                .kind = ACTIVITY_SUBMITTED, .time = interpreter->now,
                .numbers = {interpreter->submitted});
}

static void count_ready(StarpuInterpreter *interpreter, int change)
{
    interpreter->ready += change;
    if (!interpreter->options->no_counter) {
        add_to_counter(interpreter, &interpreter->scheduler, COUNTER_READY, change);
        if (!interpreter->options->no_events)
            emit_event(interpreter, &interpreter->program, change > 0 ? EVENT_PUSH : EVENT_POP,
                       (int64_t)event_word(interpreter, 0));
    }
    DEFER_ENTRY(interpreter->side->parts[SIDE_ACTIVITY], StarpuActivityEntry,
                .kind = ACTIVITY_READY, .time = interpreter->now, .numbers = {interpreter->ready});
    DEFER_ENTRY(interpreter->side->parts[SIDE_QUEUE], StarpuQueueEntry, .time = interpreter->now,
                .job = event_word(interpreter, 0), .priority = event_int(interpreter, 1),
                .pushed = change > 0);
}

void on_task_count(StarpuInterpreter *interpreter)
{
    count_submitted(interpreter, 1);
}

void on_job_push(StarpuInterpreter *interpreter)
{
    count_ready(interpreter, 1);
    if (interpreter->wants_tasks)
        graph_add_ready(interpreter, event_word(interpreter, 0));
    if (interpreter->trace->formats->revision.version == STARPU_MASTER)
        side_update(interpreter->side, UPDATE_READY, event_word(interpreter, 0), interpreter->now,
                    0);
}

void on_job_pop(StarpuInterpreter *interpreter)
{
    count_ready(interpreter, -1);
    count_submitted(interpreter, -1);
}

void on_work_stealing(StarpuInterpreter *interpreter)
{
    const StarpuWorker *thief = event_worker(interpreter, 0);
    const StarpuWorker *victim = event_worker(interpreter, 1);
    if (thief && victim)
        emitter_link(interpreter->emitter,
                     container_track(interpreter->trace, &interpreter->program, LINK_STEAL),
                     &(Link){.start = interpreter->now,
                             .end = interpreter->now,
                             .from = victim->tracks.container,
                             .to = thief->tracks.container,
                             .key = interpreter->steals++},
                     NULL);
}

/* Components count from 1; 0 is the world outside the scheduler. */
static int64_t component_at(const StarpuInterpreter *interpreter, unsigned index)
{
    return GPOINTER_TO_UINT(map_get(&interpreter->components, event_word(interpreter, index)));
}

void on_component_new(StarpuInterpreter *interpreter)
{
    map_set(&interpreter->components, event_word(interpreter, 0),
            GUINT_TO_POINTER(++interpreter->component_count));
    DEFER_ENTRY(interpreter->side->parts[SIDE_PAGE], StarpuPageEntry, .kind = PAGE_COMPONENT,
                .name = event_name(interpreter), .numbers = {interpreter->component_count});
}

void on_component_connect(StarpuInterpreter *interpreter)
{
    DEFER_ENTRY(interpreter->side->parts[SIDE_PAGE], StarpuPageEntry, .kind = PAGE_CONNECTION,
                .numbers = {component_at(interpreter, 0), component_at(interpreter, 1)});
}

void on_component_move(StarpuInterpreter *interpreter)
{
    if (event_word(interpreter, 1) != event_word(interpreter, 2))
        DEFER_ENTRY(interpreter->side->parts[SIDE_PAGE], StarpuPageEntry, .kind = PAGE_MOVE,
                    .numbers = {component_at(interpreter, 1), component_at(interpreter, 2),
                                interpreter->now});
}
