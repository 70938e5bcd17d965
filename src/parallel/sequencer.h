/* An ordered stage in parallel work. Threads that work on numbered items pass through it one at a
 * time, in the order of those numbers, to do the part that depends on the item before. */
#ifndef PARALLEL_SEQUENCER_H
#define PARALLEL_SEQUENCER_H

#include <pthread.h>
#include <stdatomic.h>

typedef struct SequencerWaiter SequencerWaiter;

typedef struct {
    pthread_mutex_t mutex;
    SequencerWaiter *waiters;
    atomic_size_t turn;
} Sequencer;

#define SEQUENCER_INIT ((Sequencer){.mutex = PTHREAD_MUTEX_INITIALIZER})

/* Returns when the holders of all lower tickets have left. Tickets count from 0, and every one must
 * enter and leave, even after a failure, or the later ones wait forever. */
void sequencer_enter(Sequencer *sequencer, size_t ticket);

/* Wakes only the holder of the next ticket, however many threads are waiting. */
void sequencer_leave(Sequencer *sequencer);

#endif
