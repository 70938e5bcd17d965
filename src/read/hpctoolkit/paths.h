/* Finds the call path of each sample of one line. Paths come from the tree of the line's database,
 * from the profile of its thread, or else are just the numbers of contexts.
 *
 * An HpcPaths belongs to the shard that reads the line. A database's tree is shared by all
 * shards. */
#ifndef READ_HPCTOOLKIT_PATHS_H
#define READ_HPCTOOLKIT_PATHS_H

#include "read/hpctoolkit/samples.h"

typedef struct {
    HpcTree *tree;
    HpcTree *own;  /* equals `tree` if that is owned, and is NULL if it is shared */
    bool numbered; /* there are no names, so a context becomes a frame when it is met */
} HpcPaths;

static inline bool hpc_paths_are_shared(const HpcLine *line)
{
    return line->run->tree && !line->profile;
}

HpcPaths hpc_paths_open(const HpcLine *line, unsigned depth);
void hpc_paths_close(HpcPaths *paths);

/* The slow path of hpc_paths_frame(), for a context that is not in the tree. */
uint32_t hpc_paths_missing(HpcPaths *paths, const HpcSamples *samples, uint32_t context);

/* Returns the frame of a context. This may reallocate the frames of a tree that is not shared. */
static inline uint32_t hpc_paths_frame(HpcPaths *paths, const HpcSamples *samples, uint32_t context)
{
    uint32_t frame = hpc_tree_frame(paths->tree, context);
    return G_LIKELY(frame != HPC_NO_FRAME) ? frame : hpc_paths_missing(paths, samples, context);
}

#endif
