#include "parallel/sequencer.h"

#include "util/lock.h"

/* A waiting thread. The entry lives on that thread's stack. */
struct SequencerWaiter {
    size_t ticket;
    pthread_cond_t woken;
    SequencerWaiter *next;
};

void sequencer_enter(Sequencer *sequencer, size_t ticket)
{
    /* Only the next in line spins, so that a long queue burns no CPU time. */
    if (sequencer->turn + 1 == ticket)
        spin_wait(&sequencer->turn, ticket - 1);
    LOCK(&sequencer->mutex);
    SequencerWaiter self = {
        .ticket = ticket, .woken = PTHREAD_COND_INITIALIZER, .next = sequencer->waiters};
    sequencer->waiters = &self;
    while (sequencer->turn != ticket)
        pthread_cond_wait(&self.woken, &sequencer->mutex);
    SequencerWaiter **link = &sequencer->waiters;
    while (*link != &self)
        link = &(*link)->next;
    *link = self.next;
    pthread_cond_destroy(&self.woken);
}

void sequencer_leave(Sequencer *sequencer)
{
    LOCK(&sequencer->mutex);
    size_t turn = ++sequencer->turn;
    for (SequencerWaiter *waiter = sequencer->waiters; waiter; waiter = waiter->next)
        if (waiter->ticket == turn)
            pthread_cond_signal(&waiter->woken);
}
