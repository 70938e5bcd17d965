/* Maps the context ids of samples to call paths, in the same way for all file formats. A path is a
 * chain of frames, and paths that start with the same names share those frames. A frame is
 * identified by its index.
 *
 * One thread builds a tree; then any thread may use it. */
#ifndef READ_HPCTOOLKIT_TREE_H
#define READ_HPCTOOLKIT_TREE_H

#include "input/source.h"
#include "model/schema.h"
#include "util/map.h"
#include "util/text_pool.h"

enum {
    HPC_ROOT,    /* the empty path */
    HPC_IDLE,    /* the frame of context 0 */
    HPC_UNKNOWN, /* stands for what damage has hidden */
    HPC_NO_FRAME = INT32_MAX,
    HPC_DEPTH_MAX = 10000
};

/* The context of a sample that stands for lost ones. Its frame is HPC_UNKNOWN. */
#define HPC_LOST_CONTEXT UINT32_MAX

typedef struct {
    uint32_t parent, depth;
    uint32_t name; /* its index in the pool */
} HpcFrame;

typedef struct {
    const Source *source;
    unsigned depth; /* at which paths are cut, or 0 */
    bool damaged;   /* damage was reported, so missing contexts are not */
    TextPool *names;
    GArray *values; /* by name: its ValueId, once a sample has needed it */
    GArray *frames;
    Map callees; /* by frame and name */
    /* By context, its frame plus 1. Ids are dense, except in the profile of one thread of many. */
    uint32_t *dense;
    size_t dense_count;
    Map sparse;
} HpcTree;

/* Returns an empty tree for the contexts in `source`. Paths are cut at `depth`, unless that is
 * 0. */
HpcTree *hpc_tree_new(const Source *source, unsigned depth);
void hpc_tree_free(HpcTree *tree);

const Text *hpc_tree_name(HpcTree *tree, const char *raw);

/* Returns module+0xoffset, as the name of code whose function is unknown. */
const Text *hpc_tree_address(HpcTree *tree, const char *module, uint64_t offset);

/* Returns the frame of `name` called from `caller`, and adds it if it is new. */
uint32_t hpc_tree_call(HpcTree *tree, uint32_t caller, const Text *name);

/* Gives a context its frame. Returns false if the context has one already. */
bool hpc_tree_bind(HpcTree *tree, uint32_t context, uint32_t frame);

/* The slow path of hpc_tree_value(). */
ValueId hpc_tree_define(HpcTree *tree, uint32_t name, Schema *schema, const Type *type);

static inline uint32_t hpc_tree_frame(const HpcTree *tree, uint32_t context)
{
    uint32_t entry = context < tree->dense_count
                         ? tree->dense[context]
                         : GPOINTER_TO_UINT(map_get(&tree->sparse, context));
    return entry ? entry - 1 : HPC_NO_FRAME;
}

/* Returns the state of a name, and adds it to the schema on first use, so that only the names that
 * samples reach become states. */
static inline ValueId hpc_tree_value(HpcTree *tree, uint32_t name, Schema *schema, const Type *type)
{
    ValueId value = __atomic_load_n(&g_array_index(tree->values, ValueId, name), __ATOMIC_RELAXED);
    return G_LIKELY(value) ? value : hpc_tree_define(tree, name, schema, type);
}

#endif
