/* The threads of a conversion, counting the one that made the crew, which leads it. */
#ifndef BASE_CREW_H
#define BASE_CREW_H

#include <stdbool.h>
#include <stddef.h>

/* Fixed, since clusters often set the default, `ulimit -s`, to gigabytes. */
enum { CREW_STACK_SIZE = 2 << 20 };

typedef struct Crew Crew;

Crew *crew_new(unsigned size);
void crew_free(Crew *crew);
unsigned crew_size(const Crew *crew);

/* For the leader: calls `work` with 0 to count - 1, starting them in that order. Returns when they
 * and all offered jobs are done. */
void crew_for(Crew *crew, size_t count, void (*work)(void *data, size_t index), void *data);

/* Hands a job to a thread that is idle or soon will be, or returns false. As hardly anything
 * queues, a fast producer cannot fill memory with jobs. */
bool crew_offer(Crew *crew, void (*job)(void *data), void *data);

/* For the leader: helps with the offered jobs until all are done. */
void crew_wait(Crew *crew);

#endif
