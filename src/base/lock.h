/* Locks are POSIX's rather than GLib's, whose futexes ThreadSanitizer cannot see. */
#ifndef BASE_LOCK_H
#define BASE_LOCK_H

#include <glib.h>
#include <pthread.h>

static inline void lock_release(pthread_mutex_t **mutex)
{
    pthread_mutex_unlock(*mutex);
}

/* Holds `mutex` until the end of the enclosing block. */
#define LOCK(mutex) \
    pthread_mutex_t *lock_held G_GNUC_UNUSED __attribute__((cleanup(lock_release))) = (mutex); \
    pthread_mutex_lock(lock_held)

/* Lets the holders of tickets 0, 1, 2... through one at a time, in that order. */
typedef struct {
    pthread_mutex_t mutex;
    pthread_cond_t moved;
    size_t turn;
} Turnstile;

#define TURNSTILE_INIT ((Turnstile){PTHREAD_MUTEX_INITIALIZER, PTHREAD_COND_INITIALIZER, 0})

static inline void turnstile_enter(Turnstile *turnstile, size_t ticket)
{
    LOCK(&turnstile->mutex);
    while (turnstile->turn != ticket)
        pthread_cond_wait(&turnstile->moved, &turnstile->mutex);
}

static inline void turnstile_leave(Turnstile *turnstile)
{
    LOCK(&turnstile->mutex);
    turnstile->turn++;
    pthread_cond_broadcast(&turnstile->moved);
}

#endif
