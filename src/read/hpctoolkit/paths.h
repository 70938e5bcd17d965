/* The call paths of one line: its database's, its profile's, or else bare context ids. */
#ifndef READ_HPCTOOLKIT_PATHS_H
#define READ_HPCTOOLKIT_PATHS_H

#include "read/hpctoolkit/samples.h"

typedef struct {
    HpcTree *tree;
    HpcTree *own;  /* the same, unless that is shared */
    bool numbered; /* there are no names, so a context becomes a frame when it is met */
} HpcPaths;

static inline bool hpc_paths_are_shared(const HpcLine *line)
{
    return line->run->tree && !line->profile;
}

HpcPaths hpc_paths_open(const HpcLine *line, unsigned depth);
void hpc_paths_close(HpcPaths *paths);

uint32_t hpc_paths_missing(HpcPaths *paths, const HpcSamples *samples, uint32_t context);

/* May move the frames of a tree that is not shared. */
static inline uint32_t hpc_paths_frame(HpcPaths *paths, const HpcSamples *samples, uint32_t context)
{
    uint32_t frame = hpc_tree_frame(paths->tree, context);
    return G_LIKELY(frame != HPC_NO_FRAME) ? frame : hpc_paths_missing(paths, samples, context);
}

#endif
