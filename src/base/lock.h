/* Locks are POSIX's rather than GLib's, whose futexes ThreadSanitizer cannot see. */
#ifndef BASE_LOCK_H
#define BASE_LOCK_H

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
static inline void linger(const atomic_size_t *value, size_t old)
{
    enum { LINGER_MICROSECONDS = 200 };
    gint64 end = g_get_monotonic_time() + LINGER_MICROSECONDS;
    while (*value == old && g_get_monotonic_time() < end)
        sched_yield();
}

typedef struct TurnstileWaiter {
    size_t ticket;
    pthread_cond_t called;
    struct TurnstileWaiter *next;
} TurnstileWaiter;

/* Lets the holders of tickets 0, 1, 2... through one at a time, in that order. Only the next holder
 * is woken, however many threads wait. */
typedef struct {
    pthread_mutex_t mutex;
    TurnstileWaiter *waiters;
    atomic_size_t turn;
} Turnstile;

#define TURNSTILE_INIT ((Turnstile){.mutex = PTHREAD_MUTEX_INITIALIZER})

static inline void turnstile_enter(Turnstile *turnstile, size_t ticket)
{
    if (turnstile->turn + 1 == ticket)
        linger(&turnstile->turn, ticket - 1);
    LOCK(&turnstile->mutex);
    TurnstileWaiter self = {
        .ticket = ticket, .called = PTHREAD_COND_INITIALIZER, .next = turnstile->waiters};
    turnstile->waiters = &self;
    while (turnstile->turn != ticket)
        pthread_cond_wait(&self.called, &turnstile->mutex);
    TurnstileWaiter **link = &turnstile->waiters;
    while (*link != &self)
        link = &(*link)->next;
    *link = self.next;
    pthread_cond_destroy(&self.called);
}

static inline void turnstile_leave(Turnstile *turnstile)
{
    LOCK(&turnstile->mutex);
    size_t turn = ++turnstile->turn;
    for (TurnstileWaiter *waiter = turnstile->waiters; waiter; waiter = waiter->next)
        if (waiter->ticket == turn)
            pthread_cond_signal(&waiter->called);
}

#endif
