/* Point events of the application and of libfxt, and the switching of recording. */
#include "read/starpu/rank.h"

/* The key mask while recording is off. */
enum { MASK_OFF = 1 };

static void program_event(Rank *rank, const Text *text)
{
    ValueId value = rank_value(rank, rank->run->vocabulary.types[EVENT_PROGRAM], text, 0);
    rank_event(rank, &rank->program, EVENT_PROGRAM, value);
    DEFER_ENTRY(rank->side->parts[SIDE_STATES], StateChange, rank->now, text, NULL);
}

/* The type for a number of the user's; the next one is that for a text. */
static TypeId user_event_type(Rank *rank, Thread *thread)
{
    static const TypeId types[] = {
        [ROLE_USER] = EVENT_OF_USER, [ROLE_DRIVER] = EVENT_OF_DRIVER, [ROLE_MPI] = EVENT_OF_MPI};
    if (!thread->holder)
        thread_show_as_user(rank, thread);
    return types[thread->role];
}

void on_user_event(Rank *rank)
{
    if (rank->options->no_events)
        return;
    Thread *thread = event_thread(rank);
    TypeId type = user_event_type(rank, thread);
    rank_event(rank, thread->holder, type, (int64_t)word(rank, 0));
}

void on_thread_event(Rank *rank)
{
    if (rank->options->no_events)
        return;
    Thread *thread = event_thread(rank);
    TypeId type = user_event_type(rank, thread) + 1;
    rank_event(rank, thread->holder, type,
               rank_value(rank, rank->run->vocabulary.types[type], event_name(rank), 0));
}

static void switch_recording(Rank *rank, bool off)
{
    /* What happens while it is off is unknown; starpu_fxt_tool lets the last states run on. */
    if (off && !rank->paused && !rank->options->stand_in) {
        reorder_buffer_flush(rank->reorder_buffer);
        emitter_clear_all(rank->emitter, rank->now);
    }
    if (!off && rank->paused)
        rank->messages.resumed = rank->now;
    rank->paused = off;
    rank->emitter->lossy |= off;
}

void on_text_event(Rank *rank)
{
    const Text *text = event_name(rank);
    if (!rank->options->no_events)
        program_event(rank, text);
    /* 1.3 logs no change of mask when it stops. */
    if (rank->run->dialect->revision.version == STARPU_1_3 &&
        strcmp(text->bytes, "stop_profiling") == 0)
        switch_recording(rank, true);
}

void on_set_profiling(Rank *rank)
{
    DEFER_ENTRY(rank->side->parts[SIDE_ACTIVITY], ActivityEntry, ACTIVITY_PROFILING, 0, rank->now,
                .numbers = {int_word(rank, 0)});
}

void on_other_event(Rank *rank)
{
    uint32_t code = rank->cursor.event.code;
    if (code == FXT_SETUP || code == FXT_KEY_CHANGE) {
        rank->muted = word(rank, 0) == MASK_OFF;
        switch_recording(rank, rank->muted);
    } else if (code == FXT_FLUSH_START || code == FXT_FLUSH_STOP) {
        const char *name = code == FXT_FLUSH_START ? "fxt_start_flush" : "fxt_stop_flush";
        program_event(rank, text_pool_name(rank->names, name, strlen(name)));
        flush_log_add(&rank->flushes, rank->emitter, &rank->cursor.event);
    } else if (!fxt_own_meaning(code)) {
        RANK_WARN(rank, "event code 0x%x is not one of %s; it is shown as a point event", code,
                  rank->run->dialect->revision.name);
        rank_event(rank, &rank->program, EVENT_UNKNOWN, code);
    }
}
