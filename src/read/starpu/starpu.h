/* The part of the FxT reader that is for StarPU's files. Each file is one MPI rank and one shard.
 * The functions follow the steps of read/reader.h, and run on the same threads as those. */
#ifndef READ_STARPU_STARPU_H
#define READ_STARPU_STARPU_H

#include "read/reader.h"
#include "read/starpu/prescan.h"
#include "read/starpu/side.h"

typedef struct StarpuReader StarpuReader;

/* Declares the types, and a container for each rank. The arguments must outlive the result. */
StarpuReader *starpu_reader_new(const ReadContext *context, const StarpuPrescan *prescan,
                                StarpuSideTables *tables);
void starpu_reader_free(StarpuReader *reader);

int64_t starpu_read_shard(const StarpuReader *reader, Shard *shard);
void starpu_link_message(StarpuReader *reader, ReadFinish *finish, const Message *message);
void starpu_finish(StarpuReader *reader);

#endif
