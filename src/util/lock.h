/* Scoped locking. The locks are POSIX's, because ThreadSanitizer cannot see GLib's futexes. */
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

/* Yields the CPU in a loop until `*value` changes, for at most 200 microseconds. Threads hand work
 * to each other thousands of times a second, and to sleep and be woken takes longer than most of
 * those waits. */
static inline void spin_wait(const atomic_size_t *value, size_t old)
{
    enum { SPIN_MICROSECONDS = 200 };
    gint64 end = g_get_monotonic_time() + SPIN_MICROSECONDS;
    while (*value == old && g_get_monotonic_time() < end)
        sched_yield();
}

#endif
