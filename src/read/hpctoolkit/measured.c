#include "read/hpctoolkit/measured.h"

#include "read/hpctoolkit/placeholders.h"
#include "read/hpctoolkit/profile.h"
#include "read/hpctoolkit/structure.h"

/* Modules from here on are the bookkeeping of GPU sampling, not code. */
enum { FIRST_GPU_MODULE = 65531, FIRST_GPU_KIND = 4, LAST_GPU_KIND = 6, THREAD_KIND = 3 };

typedef struct {
    const HpcModule *structure; /* or NULL */
    char path[];
} HpcLoadModule;

typedef struct {
    HpcTree *tree;
    const GPtrArray *structures;
    unsigned version, epochs;
    Map modules;
    Map names; /* by the function's string in its structure */
} HpcTreeBuilder;

static void read_trace_header(HpcTraceHeader *header, const char *key, const char *value)
{
    if (strcmp(key, "trace-min-time") == 0)
        header->stated.earliest = g_ascii_strtoull(value, NULL, 10);
    else if (strcmp(key, "trace-max-time") == 0)
        header->stated.latest = g_ascii_strtoull(value, NULL, 10);
    else if (strcmp(key, "trace-time-ordered") == 0)
        header->sorted = strcmp(value, "0") != 0;
    else if (strcmp(key, "trace-disorder") == 0)
        header->sorted = strcmp(value, "0") == 0;
    else if (strcmp(key, "job-id") == 0 && *value)
        header->job = name_hash(value, strlen(value));
}

static void identify_by_pair(void *data, const char *key, const char *value)
{
    static const char *const keys[HPC_PARTS] = {[HPC_RANK] = "mpi-rank",
                                                [HPC_HOST] = "host-id",
                                                [HPC_PID] = "process-id",
                                                [HPC_THREAD] = "thread-id"};
    HpcLine *line = data;
    read_trace_header(&line->header, key, value);
    guint64 number;
    for (HpcPart part = 0; part < HPC_PARTS; part++)
        if (g_strcmp0(key, keys[part]) == 0 && line->parts[part] == HPC_ABSENT &&
            g_ascii_string_to_unsigned(value, part == HPC_HOST ? 16 : 10, 0, UINT32_MAX, &number,
                                       NULL))
            line->parts[part] = (int64_t)number;
}

/* The identifier tuple tells whether a high thread id is really a GPU stream, and gives the
 * stream's own numbers. */
static void identify_by_tuple(void *data, uint64_t kind, uint64_t logical, uint64_t physical)
{
    HpcLine *line = data;
    if (kind == THREAD_KIND)
        line->parts[HPC_GPU_STREAM] = HPC_ABSENT;
    else if (kind >= FIRST_GPU_KIND && kind <= LAST_GPU_KIND)
        hpc_line_identify(line, kind, logical, physical);
}

void hpc_measured_identify(HpcLine *line)
{
    hpc_profile_read(line->profile,
                     &(HpcProfileVisitor){.pair = identify_by_pair, .identity = identify_by_tuple},
                     line);
}

bool hpc_measured_was_traced(const Source *profile)
{
    HpcLine line = {.profile = profile};
    hpc_measured_identify(&line);
    return line.header.stated.latest != 0;
}

static void add_epoch(void *data)
{
    HpcTreeBuilder *builder = data;
    builder->epochs++;
    map_clear(&builder->modules, g_free);
}

static void add_module(void *data, uint16_t id, const char *path)
{
    HpcTreeBuilder *builder = data;
    if (map_get(&builder->modules, id))
        return;
    HpcLoadModule *module = g_malloc(sizeof *module + strlen(path) + 1);
    module->structure = hpc_structure_module(builder->structures, path);
    g_stpcpy(module->path, path);
    map_add(&builder->modules, id, module);
}

static void report_node(HpcTreeBuilder *builder, const HpcNode *node, const char *fault)
{
    const Source *source = builder->tree->source;
    Location location = input_location(source->input, node->position);
    if (!builder->tree->damaged)
        diag_add(source->diag, DIAG_DAMAGE, &location, "%s; some call paths are incomplete", fault);
    builder->tree->damaged = true;
}

static const Text *code_name(HpcTreeBuilder *builder, const HpcLoadModule *module, uint64_t offset)
{
    const char *function =
        module->structure ? hpc_module_function(module->structure, offset) : NULL;
    if (!function)
        return hpc_tree_address(builder->tree, module->path, offset);
    const Text *name = map_get(&builder->names, (uintptr_t)function);
    if (!name) {
        name = hpc_tree_name(builder->tree, hpc_placeholder_rename(function));
        map_add(&builder->names, (uintptr_t)function, (void *)name);
    }
    return name;
}

static uint32_t node_frame(HpcTreeBuilder *builder, const HpcNode *node, uint32_t caller)
{
    HpcTree *tree = builder->tree;
    if (node->module >= FIRST_GPU_MODULE || (node->module == 0 && node->parent == 0))
        return caller;
    if (node->module == 0) {
        char buffer[HPC_PLACEHOLDER_NAME_SIZE];
        return hpc_tree_call(tree, caller,
                             hpc_tree_name(tree, hpc_placeholder_name(node->offset, buffer)));
    }
    const HpcLoadModule *module = map_get(&builder->modules, node->module);
    if (!module) {
        report_node(builder, node, "a context is in a module that the profile lacks");
        return hpc_tree_call(tree, caller, hpc_tree_address(tree, "<unknown>", node->offset));
    }
    /* Before 04.00, an idle sample is in a function of hpcrun that has no caller. */
    if (builder->version < 4 && caller == HPC_ROOT && node->leaf &&
        strstr(module->path, "libhpcrun"))
        return HPC_IDLE;
    return hpc_tree_call(tree, caller, code_name(builder, module, node->offset));
}

/* Parents come first, so a cycle shows as a missing parent. */
static void add_node(void *data, const HpcNode *node)
{
    HpcTreeBuilder *builder = data;
    if (node->id == 0) {
        report_node(builder, node, "a context is overwritten with zeros");
        return;
    }
    uint32_t caller = node->parent ? hpc_tree_frame(builder->tree, node->parent) : HPC_ROOT;
    if (caller == HPC_NO_FRAME) {
        report_node(builder, node, "a context has no parent before it");
        caller = HPC_UNKNOWN;
    }
    /* A later epoch may repeat contexts. */
    if (!hpc_tree_bind(builder->tree, node->id, node_frame(builder, node, caller)) &&
        builder->epochs <= 1)
        report_node(builder, node, "a context is in the tree twice");
}

void hpc_measured_read(HpcTree *tree, const GPtrArray *structures)
{
    static const HpcProfileVisitor visitor = {
        .epoch = add_epoch, .module = add_module, .node = add_node};
    HpcTreeBuilder builder = {
        .tree = tree, .structures = structures, .version = hpc_profile_version(tree->source)};
    tree->damaged = !hpc_profile_check_zeros(tree->source);
    if (!hpc_profile_read(tree->source, &visitor, &builder))
        tree->damaged = true;
    map_clear(&builder.modules, g_free);
    map_clear(&builder.names, NULL);
}
