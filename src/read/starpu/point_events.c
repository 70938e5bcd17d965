/* Point events of the application and of libfxt, and the switching of recording. */
#include "read/starpu/interpreter.h"

/* The key mask while recording is off. */
enum { MASK_OFF = 1 };

static void program_event(StarpuInterpreter *interpreter, const Text *text)
{
    ValueId value =
        starpu_value(interpreter, interpreter->trace->types.by_id[EVENT_PROGRAM], text, 0);
    emit_event(interpreter, &interpreter->program, EVENT_PROGRAM, value);
    DEFER_ENTRY(interpreter->side->parts[SIDE_STATES], StarpuStateChange, .time = interpreter->now,
                .what = text);
}

/* The event type for a number that the application logs. The type after it is for a text. */
static StarpuTypeId user_event_type(StarpuInterpreter *interpreter, StarpuThread *thread)
{
    static const StarpuTypeId types[] = {
        [ROLE_USER] = EVENT_OF_USER, [ROLE_DRIVER] = EVENT_OF_DRIVER, [ROLE_MPI] = EVENT_OF_MPI};
    if (!thread->tracks)
        thread_show_as_user(interpreter, thread);
    return types[thread->role];
}

void on_user_event(StarpuInterpreter *interpreter)
{
    if (interpreter->options->no_events)
        return;
    StarpuThread *thread = event_thread(interpreter);
    StarpuTypeId type = user_event_type(interpreter, thread);
    emit_event(interpreter, thread->tracks, type, (int64_t)event_word(interpreter, 0));
}

void on_thread_event(StarpuInterpreter *interpreter)
{
    if (interpreter->options->no_events)
        return;
    StarpuThread *thread = event_thread(interpreter);
    StarpuTypeId type = user_event_type(interpreter, thread) + 1;
    emit_event(interpreter, thread->tracks, type,
               starpu_value(interpreter, interpreter->trace->types.by_id[type],
                            event_name(interpreter), 0));
}

static void switch_recording(StarpuInterpreter *interpreter, bool off)
{
    /* What happens while recording is off is unknown; starpu_fxt_tool lets the last states run
     * on. */
    if (off && !interpreter->paused && !interpreter->options->stand_in) {
        reorder_buffer_flush(interpreter->reorder_buffer);
        emitter_clear_all(interpreter->emitter, interpreter->now);
    }
    if (!off && interpreter->paused)
        interpreter->messages.resumed = interpreter->now;
    interpreter->paused = off;
    interpreter->emitter->lossy |= off;
}

void on_text_event(StarpuInterpreter *interpreter)
{
    const Text *text = event_name(interpreter);
    if (!interpreter->options->no_events)
        program_event(interpreter, text);
    /* 1.3 logs no change of mask when it stops. */
    if (interpreter->trace->formats->revision.version == STARPU_1_3 &&
        strcmp(text->bytes, "stop_profiling") == 0)
        switch_recording(interpreter, true);
}

void on_set_profiling(StarpuInterpreter *interpreter)
{
    DEFER_ENTRY(interpreter->side->parts[SIDE_ACTIVITY], StarpuActivityEntry,
                .kind = ACTIVITY_PROFILING, .time = interpreter->now,
                .numbers = {event_int(interpreter, 0)});
}

void on_other_event(StarpuInterpreter *interpreter)
{
    uint32_t code = interpreter->cursor.event.code;
    if (code == FXT_SETUP || code == FXT_KEY_CHANGE) {
        interpreter->muted = event_word(interpreter, 0) == MASK_OFF;
        switch_recording(interpreter, interpreter->muted);
    } else if (code == FXT_FLUSH_START || code == FXT_FLUSH_STOP) {
        const char *name = code == FXT_FLUSH_START ? "fxt_start_flush" : "fxt_stop_flush";
        program_event(interpreter, text_pool_name(interpreter->names, name, strlen(name)));
        flush_log_add(&interpreter->flushes, interpreter->emitter, &interpreter->cursor.event);
    } else if (!fxt_own_meaning(code)) {
        STARPU_WARN(interpreter, "event code 0x%x is not one of %s; it is shown as a point event",
                    code, interpreter->trace->formats->revision.name);
        emit_event(interpreter, &interpreter->program, EVENT_UNKNOWN, code);
    }
}
