/* Shows the matched MPI messages: as links, in the bandwidth counters, in the side tables and in
 * the task graph. It runs on the main thread, once all ranks have been read. */
#ifndef READ_STARPU_LINKS_H
#define READ_STARPU_LINKS_H

#include "read/starpu/interpreter.h"

/* Set the first three members; the others start as zeros. */
typedef struct {
    const StarpuTrace *trace;
    StarpuContainerTracks root;
    StarpuSide *side;
    StarpuContainerTracks *mpi_threads; /* by shard */
    Map shards;                         /* from a rank's number to its shard, plus 1 */
    uint64_t count;
} StarpuLinks;

void starpu_links_add(StarpuLinks *links, ReadFinish *finish, const Message *message);
void starpu_links_clear(StarpuLinks *links);

#endif
