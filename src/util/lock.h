/* Locks are POSIX's rather than GLib's, whose futexes ThreadSanitizer cannot see. */
#ifndef UTIL_LOCK_H
#define UTIL_LOCK_H

#include <glib.h>
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>

static inline void lock_release(pthread_mutex_t **mutex)
{
    pthread_mutex_unlock(*mutex);
}

/* Holds `mutex` until the end of the enclosing block. */
#define LOCK(mutex) \
    pthread_mutex_t *lock_held G_GNUC_UNUSED __attribute__((cleanup(lock_release))) = (mutex); \
    pthread_mutex_lock(lock_held)

/* Waits a little for `*value` to change. Threads hand work to each other thousands of times a
 * second, and to sleep and be woken takes longer than most of those waits. */
static inline void spin_wait(const atomic_size_t *value, size_t old)
{
    enum { SPIN_MICROSECONDS = 200 };
    gint64 end = g_get_monotonic_time() + SPIN_MICROSECONDS;
    while (*value == old && g_get_monotonic_time() < end)
        sched_yield();
}

typedef struct SequencerWaiter {
    size_t ticket;
    pthread_cond_t called;
    struct SequencerWaiter *next;
} SequencerWaiter;

/* Lets the holders of tickets 0, 1, 2... through one at a time, in that order. Only the next holder
 * is woken, however many threads wait. */
typedef struct {
    pthread_mutex_t mutex;
    SequencerWaiter *waiters;
    atomic_size_t turn;
} Sequencer;

#define SEQUENCER_INIT ((Sequencer){.mutex = PTHREAD_MUTEX_INITIALIZER})

static inline void sequencer_enter(Sequencer *sequencer, size_t ticket)
{
    if (sequencer->turn + 1 == ticket)
        spin_wait(&sequencer->turn, ticket - 1);
    LOCK(&sequencer->mutex);
    SequencerWaiter self = {
        .ticket = ticket, .called = PTHREAD_COND_INITIALIZER, .next = sequencer->waiters};
    sequencer->waiters = &self;
    while (sequencer->turn != ticket)
        pthread_cond_wait(&self.called, &sequencer->mutex);
    SequencerWaiter **link = &sequencer->waiters;
    while (*link != &self)
        link = &(*link)->next;
    *link = self.next;
    pthread_cond_destroy(&self.called);
}

static inline void sequencer_leave(Sequencer *sequencer)
{
    LOCK(&sequencer->mutex);
    size_t turn = ++sequencer->turn;
    for (SequencerWaiter *waiter = sequencer->waiters; waiter; waiter = waiter->next)
        if (waiter->ticket == turn)
            pthread_cond_signal(&waiter->called);
}

#endif
