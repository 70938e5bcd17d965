/* The MPI thread of a rank. Its messages become links in links.c, once all ranks are read. */
#include "read/starpu/rank.h"

/* Last among the children of a program. */
#define MPI_THREAD_ORDER INT64_MAX

static Holder *mpi_holder(Rank *rank)
{
    Holder *holder = &rank->mpi;
    if (G_LIKELY(holder->container))
        return holder;
    holder->container = rank_add_container(rank, HOLDER_MPI, rank->program.container,
                                           MPI_THREAD_ORDER, "mpict", "mpict");
    emitter_add(rank->emitter, holder_track(rank->run, holder, COUNTER_MPI_IN), 0, 0);
    emitter_add(rank->emitter, holder_track(rank->run, holder, COUNTER_MPI_OUT), 0, 0);
    rank->messages.container = holder->container;
    row_init(rank, &rank->mpi_row, holder, STATES_MPI, -1, 0);
    return holder;
}

static const Row *mpi_row(Rank *rank)
{
    mpi_holder(rank);
    return &rank->mpi_row;
}

void on_mpi_start(Rank *rank)
{
    Thread *thread = event_thread(rank);
    if (!rank->mpi.container)
        container_set_tid(mpi_holder(rank)->container, (int64_t)thread->id);
    row_set(rank, mpi_row(rank), STATE_SLEEPING);
    /* Some builds start MPI from a thread that has other work. */
    if (thread->holder)
        return;
    thread->role = ROLE_MPI;
    thread->holder = &rank->mpi;
    thread->row = rank->mpi_row;
    thread->who_as_user = state_owner(rank->names, -1, (int64_t)thread->id);
}

void on_mpi_stop(Rank *rank)
{
    reorder_buffer_flush(rank->reorder_buffer);
    emitter_clear(rank->emitter, mpi_row(rank)->track, rank->now);
}

void on_mpi_barrier(Rank *rank)
{
    const Dialect *dialect = rank->run->dialect;
    const FxtEvent *event = &rank->cursor.event;
    const char *barrier =
        word(rank, dialect->barrier_time) ? "mpi_sync_clocks_barrier" : "MPI_Barrier";
    int number = int_word(rank, 0);
    const Text *text = dialect->revision.version == STARPU_1_3
                           ? text_pool_printf(rank->names, "%d", number)
                           : text_pool_printf(rank->names, "end of %s, rank %d", barrier, number);
    Track *track = holder_track(rank->run, &rank->program, EVENT_PROGRAM);
    emitter_event(rank->emitter, track,
                  fxt_time(&rank->recording->file, barrier_time(dialect, event)),
                  rank_value(rank, track->type, text, 0), NULL);
}

void on_mpi_set(Rank *rank)
{
    row_set(rank, mpi_row(rank), rank->def->state);
}

/* trace.rec leaves these out. */
void on_mpi_show(Rank *rank)
{
    row_show(rank, mpi_row(rank), rank->def->state);
}

void on_mpi_nest(Rank *rank)
{
    row_nest(rank, mpi_row(rank), rank->def->state);
}

void on_mpi_message(Rank *rank)
{
    const Row *row = mpi_row(rank);
    if (rank->def->state != NO_STATE)
        row_set(rank, row, rank->def->state);
    if (rank->side->context.rank < 0)
        return;
    StarpuPendingEnd *added =
        starpu_messages_add(&rank->messages, rank->run->dialect, &rank->cursor, rank->now);
    if (!added || rank->cursor.event.code != CODE_SEND || !added->message.handle)
        return;
    DatumLabel datum = datum_label(rank, added->message.handle);
    added->name = datum.name;
    added->message.x = datum.x;
    added->message.y = datum.y;
}

void on_checkpoint(Rank *rank)
{
    FieldValue values[] = {{(int64_t)word(rank, 0), NULL}, {(int64_t)word(rank, 1), NULL}};
    emitter_event(rank->emitter, holder_track(rank->run, &rank->program, rank->def->type),
                  rank->now, 0,
                  &(Fields){.layout = rank->run->vocabulary.checkpoint, .values = values});
}
