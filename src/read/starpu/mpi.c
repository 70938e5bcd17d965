/* The MPI thread of a rank. Its messages become links in links.c, once all ranks are read. */
#include "read/starpu/interpreter.h"

/* The MPI thread comes last among the children of a program. */
#define MPI_THREAD_ORDER INT64_MAX

static StarpuContainerTracks *mpi_tracks(StarpuInterpreter *interpreter)
{
    StarpuContainerTracks *tracks = &interpreter->mpi;
    if (G_LIKELY(tracks->container))
        return tracks;
    tracks->container =
        starpu_add_container(interpreter, CONTAINER_MPI, interpreter->program.container,
                             MPI_THREAD_ORDER, "mpict", "mpict");
    emitter_add(interpreter->emitter, container_track(interpreter->trace, tracks, COUNTER_MPI_IN),
                0, 0);
    emitter_add(interpreter->emitter, container_track(interpreter->trace, tracks, COUNTER_MPI_OUT),
                0, 0);
    interpreter->messages.container = tracks->container;
    row_init(interpreter, &interpreter->mpi_row, tracks, STATES_MPI, -1, 0);
    return tracks;
}

static const StarpuRow *mpi_row(StarpuInterpreter *interpreter)
{
    mpi_tracks(interpreter);
    return &interpreter->mpi_row;
}

void on_mpi_start(StarpuInterpreter *interpreter)
{
    StarpuThread *thread = event_thread(interpreter);
    if (!interpreter->mpi.container)
        container_set_tid(mpi_tracks(interpreter)->container, (int64_t)thread->id);
    row_set(interpreter, mpi_row(interpreter), STATE_SLEEPING);
    /* Some builds start MPI from a thread that has other work. */
    if (thread->tracks)
        return;
    thread->role = ROLE_MPI;
    thread->tracks = &interpreter->mpi;
    thread->row = interpreter->mpi_row;
    thread->owner_as_user = state_owner(interpreter->names, -1, (int64_t)thread->id);
}

void on_mpi_stop(StarpuInterpreter *interpreter)
{
    reorder_buffer_flush(interpreter->reorder_buffer);
    emitter_clear(interpreter->emitter, mpi_row(interpreter)->track, interpreter->now);
}

void on_mpi_barrier(StarpuInterpreter *interpreter)
{
    const StarpuEventFormats *formats = interpreter->trace->formats;
    const FxtEvent *event = &interpreter->cursor.event;
    const char *barrier =
        event_word(interpreter, formats->barrier_time) ? "mpi_sync_clocks_barrier" : "MPI_Barrier";
    int number = event_int(interpreter, 0);
    const Text *text =
        formats->revision.version == STARPU_1_3
            ? text_pool_printf(interpreter->names, "%d", number)
            : text_pool_printf(interpreter->names, "end of %s, rank %d", barrier, number);
    Track *track = container_track(interpreter->trace, &interpreter->program, EVENT_PROGRAM);
    emitter_event(interpreter->emitter, track,
                  fxt_time(&interpreter->recording->file, barrier_time(formats, event)),
                  starpu_value(interpreter, track->type, text, 0), NULL);
}

void on_mpi_set(StarpuInterpreter *interpreter)
{
    row_set(interpreter, mpi_row(interpreter), interpreter->def->state);
}

/* Unlike on_mpi_set(), this leaves the state out of trace.rec. */
void on_mpi_show(StarpuInterpreter *interpreter)
{
    row_show(interpreter, mpi_row(interpreter), interpreter->def->state);
}

void on_mpi_nest(StarpuInterpreter *interpreter)
{
    row_nest(interpreter, mpi_row(interpreter), interpreter->def->state);
}

void on_mpi_message(StarpuInterpreter *interpreter)
{
    const StarpuRow *row = mpi_row(interpreter);
    if (interpreter->def->state != NO_STATE)
        row_set(interpreter, row, interpreter->def->state);
    if (interpreter->side->context.rank < 0)
        return;
    StarpuPendingEnd *added =
        starpu_messages_add(&interpreter->messages, interpreter->trace->formats,
                            &interpreter->cursor, interpreter->now);
    if (!added || interpreter->cursor.event.code != CODE_SEND || !added->message.handle)
        return;
    StarpuDatumLabel datum = datum_label(interpreter, added->message.handle);
    added->name = datum.name;
    added->message.x = datum.x;
    added->message.y = datum.y;
}

void on_checkpoint(StarpuInterpreter *interpreter)
{
    FieldValue values[] = {{.number = (int64_t)event_word(interpreter, 0)},
                           {.number = (int64_t)event_word(interpreter, 1)}};
    emitter_event(
        interpreter->emitter,
        container_track(interpreter->trace, &interpreter->program, interpreter->def->type),
        interpreter->now, 0,
        &(Fields){.layout = interpreter->trace->types.checkpoint, .values = values});
}
