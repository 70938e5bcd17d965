#include "read/hpctoolkit/tree.h"

#include <limits.h>

#include "model/colour.h"
#include "read/hpctoolkit/placeholders.h"

enum { IDLE_COLOUR = 0xe61a00, BYTES_PER_ID = 8 };

HpcTree *hpc_tree_new(const Source *source, unsigned depth)
{
    HpcTree *tree = g_new(HpcTree, 1);
    size_t dense_count = (size_t)MIN(source->size / BYTES_PER_ID, INT32_MAX / sizeof(uint32_t));
    *tree = (HpcTree){.source = source,
                      .depth = depth,
                      .names = text_pool_new(),
                      .values = g_array_new(FALSE, TRUE, sizeof(ValueId)),
                      .frames = g_array_new(FALSE, TRUE, sizeof(HpcFrame)),
                      .dense = g_new0(uint32_t, dense_count),
                      .dense_count = dense_count};
    g_array_set_size(tree->frames, 1);
    hpc_tree_bind(tree, 0, hpc_tree_call(tree, HPC_ROOT, hpc_tree_name(tree, "<idle>")));
    hpc_tree_bind(tree, HPC_LOST_CONTEXT,
                  hpc_tree_call(tree, HPC_ROOT, hpc_tree_name(tree, "<unknown>")));
    return tree;
}

void hpc_tree_free(HpcTree *tree)
{
    text_pool_free(tree->names);
    g_array_unref(tree->values);
    g_array_unref(tree->frames);
    map_clear(&tree->callees, NULL);
    map_clear(&tree->sparse, NULL);
    g_free(tree->dense);
    g_free(tree);
}

const Text *hpc_tree_name(HpcTree *tree, const char *raw)
{
    return text_pool_name(tree->names, raw, strlen(raw));
}

const Text *hpc_tree_address(HpcTree *tree, const char *module, uint64_t offset)
{
    const char *slash = strrchr(module, '/');
    const char *base = slash ? slash + 1 : module;
    char name[NAME_MAX + NUMBER_ROOM + TEXT_SLACK];
    char *end =
        put_hex(put_string(put_bytes(name, base, strnlen(base, NAME_MAX)), "+0x"), offset, 1);
    return text_pool_name(tree->names, name, (size_t)(end - name));
}

uint32_t hpc_tree_call(HpcTree *tree, uint32_t caller, const Text *name)
{
    uint32_t depth = g_array_index(tree->frames, HpcFrame, caller).depth;
    if (depth > 0 && depth == tree->depth)
        return caller;
    if (depth == HPC_DEPTH_MAX) {
        diag_fail(tree->source->diag, T2P_ERROR_FAILED,
                  "%s: a call path is more than %d functions deep, the limit; cut it with --depth",
                  tree->source->input->path, HPC_DEPTH_MAX);
        return caller;
    }
    uint64_t key = (uint64_t)caller << 32 | name->index;
    uint32_t frame = GPOINTER_TO_UINT(map_get(&tree->callees, key));
    if (frame)
        return frame;
    if (strcmp(name->bytes, HPC_NO_ACTIVITY) == 0)
        return HPC_IDLE;
    frame = tree->frames->len;
    g_array_append_vals(tree->frames,
                        &(HpcFrame){.parent = caller, .depth = depth + 1, .name = name->index}, 1);
    if (name->index >= tree->values->len)
        g_array_set_size(tree->values, name->index + 1);
    map_add(&tree->callees, key, GUINT_TO_POINTER(frame));
    return frame;
}

bool hpc_tree_bind(HpcTree *tree, uint32_t context, uint32_t frame)
{
    if (hpc_tree_frame(tree, context) != HPC_NO_FRAME)
        return false;
    if (context < tree->dense_count)
        tree->dense[context] = frame + 1;
    else
        map_add(&tree->sparse, context, GUINT_TO_POINTER(frame + 1));
    return true;
}

ValueId hpc_tree_define(HpcTree *tree, uint32_t name, Schema *schema, const Type *type)
{
    Value wanted = {.type = type, .name = text_pool_at(tree->names, name)->bytes};
    wanted.activity = hpc_frame_activity(wanted.name);
    wanted.colour = wanted.activity == ACTIVITY_IDLE ? IDLE_COLOUR : colour_of_name(wanted.name);
    ValueId value = schema_value(schema, &wanted);
    __atomic_store_n(&g_array_index(tree->values, ValueId, name), value, __ATOMIC_RELAXED);
    return value;
}
