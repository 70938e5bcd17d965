/* The queues of the scheduler, work stealing, and the components of a modular scheduler. */
#include "read/starpu/graph.h"
#include "read/starpu/tasks.h"

static void count_submitted(Rank *rank, int change)
{
    rank->submitted += change;
    if (!rank->options->no_counter)
        rank_add(rank, &rank->scheduler, COUNTER_SUBMITTED, change);
    DEFER_ENTRY(rank->side->parts[SIDE_ACTIVITY], ActivityEntry, ACTIVITY_SUBMITTED, 0, rank->now,
                .numbers = {rank->submitted});
}

static void count_ready(Rank *rank, int change)
{
    rank->ready += change;
    if (!rank->options->no_counter) {
        rank_add(rank, &rank->scheduler, COUNTER_READY, change);
        if (!rank->options->no_events)
            rank_event(rank, &rank->program, change > 0 ? EVENT_PUSH : EVENT_POP,
                       (int64_t)word(rank, 0));
    }
    DEFER_ENTRY(rank->side->parts[SIDE_ACTIVITY], ActivityEntry, ACTIVITY_READY, 0, rank->now,
                .numbers = {rank->ready});
    DEFER_ENTRY(rank->side->parts[SIDE_QUEUE], QueueEntry, rank->now, word(rank, 0),
                int_word(rank, 1), change > 0);
}

void on_task_count(Rank *rank)
{
    count_submitted(rank, 1);
}

void on_job_push(Rank *rank)
{
    count_ready(rank, 1);
    /* The word is a job number only if it matches a job; a build may log the task's address. */
    if (rank->wants_tasks && task_is_known(rank, word(rank, 0)))
        graph_add_step(rank, word(rank, 0), TASK_READY);
    if (rank->run->dialect->revision.version == STARPU_MASTER)
        side_fact(rank->side, FACT_READY, word(rank, 0), rank->now, 0);
}

void on_job_pop(Rank *rank)
{
    count_ready(rank, -1);
    count_submitted(rank, -1);
}

void on_work_stealing(Rank *rank)
{
    const Worker *thief = event_worker(rank, 0);
    const Worker *victim = event_worker(rank, 1);
    if (thief && victim)
        emitter_link(rank->emitter, holder_track(rank->run, &rank->program, LINK_STEAL),
                     &(Link){.start = rank->now,
                             .end = rank->now,
                             .from = victim->holder.container,
                             .to = thief->holder.container,
                             .key = rank->steals++},
                     NULL);
}

/* Components count from 1; 0 is the world outside the scheduler. */
static int64_t component_at(const Rank *rank, unsigned place)
{
    return GPOINTER_TO_UINT(map_get(&rank->components, word(rank, place)));
}

void on_component_new(Rank *rank)
{
    map_set(&rank->components, word(rank, 0), GUINT_TO_POINTER(++rank->component_count));
    DEFER_ENTRY(rank->side->parts[SIDE_PAGE], PageEntry, PAGE_COMPONENT, event_name(rank),
                {rank->component_count});
}

void on_component_connect(Rank *rank)
{
    DEFER_ENTRY(rank->side->parts[SIDE_PAGE], PageEntry, PAGE_CONNECTION, NULL,
                {component_at(rank, 0), component_at(rank, 1)});
}

void on_component_move(Rank *rank)
{
    if (word(rank, 1) != word(rank, 2))
        DEFER_ENTRY(rank->side->parts[SIDE_PAGE], PageEntry, PAGE_MOVE, NULL,
                    {component_at(rank, 1), component_at(rank, 2), rank->now});
}
