/* Runs the independent parts of a reader's work: each on one thread of one process. */
#ifndef DRIVER_SHARDS_H
#define DRIVER_SHARDS_H

#include "driver/conversion.h"

typedef struct {
    size_t count;
    void *data;
    uint64_t (*cost)(void *data, size_t index); /* its size, in any unit; NULL if all are alike */
    void (*run)(void *data, size_t index);
    /* Gives the other processes what `run` has found out, once the schema is one again. May be
     * NULL. */
    void (*serialize)(void *data, size_t index, Serializer *serializer);
} Shards;

/* The rank for each shard, such that all get about the same weight. The caller frees it. */
unsigned *shards_assign(const Comm *comm, const Shards *shards);

/* For the whole team. Afterwards all have what the shards added to the schema, and the first has
 * what they reported. Records stay where they were made. */
void shards_run(T2pConversion *conversion, const Shards *shards);

/* The same, with the rank for each given. */
void shards_run_assigned(T2pConversion *conversion, const Shards *shards, const unsigned *owners);

#endif
