/* Brings together the two halves of links. On each channel, starts and ends pair up first with
 * first, whichever of the two comes earlier. It holds only the halves that are waiting. */
#ifndef MODEL_PAIRING_H
#define MODEL_PAIRING_H

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

typedef struct Pairing Pairing;

typedef struct {
    uint64_t a, b;
} Channel;

typedef enum { HALF_START, HALF_END } Half;

/* A half is `size` bytes of the caller's. */
Pairing *pairing_new(size_t size);
void pairing_free(Pairing *pairing);

/* A hint that `channel` will soon be used. */
void pairing_prefetch(const Pairing *pairing, Channel channel);

/* Moves the oldest waiting half of that kind to `data`, or returns false. */
bool pairing_take(Pairing *pairing, Channel channel, Half half, void *data);

/* Makes a half wait. No half of the other kind may be waiting on the channel. */
void pairing_put(Pairing *pairing, Channel channel, Half half, const void *data);

/* Visits the waiting halves, oldest first. */
void pairing_each(const Pairing *pairing, void (*visit)(void *user, Half half, const void *data),
                  void *user);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Pairing, pairing_free)

#endif
