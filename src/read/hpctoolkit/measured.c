#include "read/hpctoolkit/measured.h"

#include "read/hpctoolkit/profile.h"
#include "read/hpctoolkit/structure.h"

/* Modules from here on are the bookkeeping of GPU sampling, not code. */
enum { FIRST_GPU_MODULE = 65531, FIRST_GPU_KIND = 4, LAST_GPU_KIND = 6, THREAD_KIND = 3 };

/* Eight characters stand in for an offset. The names are those that hpcprof gives. */
static const struct {
    const char *code, *name;
} placeholders[] = {
    {"\0\0\0\0\0\0\0\1", "<partial call paths>"},
    {"^Partial", "<partial call paths>"},
    {"*Unnorm ", "<unknown procedure>"},
    {"| Main  ", "<program root>"},
    {"| Thread", "<thread root>"},
    {"NoActvty", "<no activity>"},
    {"GPUTrace", "<gpu kernel>"},
    {"GPUKernl", "<gpu kernel>"},
    {"GPUCpH2D", "<gpu copyin>"},
    {"GPUCpD2H", "<gpu copyout>"},
    {"GPUCp?2?", "<gpu copy>"},
    {"GPUAlloc", "<gpu alloc>"},
    {"GPUDelte", "<gpu delete>"},
    {"GPUMemst", "<gpu memset>"},
    {"GPU Sync", "<gpu sync>"},
    {"OMP Idle", "<omp idle>"},
    {"OMPOvrHd", "<omp overhead>"},
    {"OMPBarrW", "<omp barrier wait>"},
    {"OMPTaskW", "<omp task wait>"},
    {"OMPMtexW", "<omp mutex wait>"},
    {"OMPUresv", "<omp region unresolved>"},
    {"OMTAlloc", "<omp tgt alloc>"},
    {"OMTDelte", "<omp tgt delete>"},
    {"OMTCpIn ", "<omp tgt copyin>"},
    {"OMTCpOut", "<omp tgt copyout>"},
    {"OMTKernl", "<omp tgt kernel>"},
};

typedef struct {
    const HpcModule *structure; /* or NULL */
    char path[];
} Module;

typedef struct {
    HpcTree *tree;
    const GPtrArray *structures;
    unsigned version, epochs;
    Map modules;
    Map names; /* by the function's string in its structure */
} Builder;

static void identify_by_pair(void *data, const char *key, const char *value)
{
    static const char *const keys[HPC_PARTS] = {[HPC_RANK] = "mpi-rank",
                                                [HPC_HOST] = "host-id",
                                                [HPC_PID] = "process-id",
                                                [HPC_THREAD] = "thread-id"};
    HpcLine *line = data;
    guint64 number;
    for (HpcPart part = 0; part < HPC_PARTS; part++)
        if (g_strcmp0(key, keys[part]) == 0 && line->parts[part] == HPC_ABSENT &&
            g_ascii_string_to_unsigned(value, part == HPC_HOST ? 16 : 10, 0, UINT32_MAX, &number,
                                       NULL))
            line->parts[part] = (int64_t)number;
}

/* A tuple settles whether a high thread id is a stream's, and gives the stream's own numbers. */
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
                     &(HpcProfileVisitor){identify_by_pair, .identity = identify_by_tuple}, line);
}

const char *hpc_placeholder_name(uint64_t offset)
{
    uint64_t code = GUINT64_TO_BE(offset);
    for (size_t i = 0; i < G_N_ELEMENTS(placeholders); i++)
        if (memcmp(&code, placeholders[i].code, sizeof code) == 0)
            return placeholders[i].name;
    return NULL;
}

static void add_epoch(void *data)
{
    Builder *builder = data;
    builder->epochs++;
    map_clear(&builder->modules, g_free);
}

static void add_module(void *data, uint16_t id, const char *path)
{
    Builder *builder = data;
    if (map_get(&builder->modules, id))
        return;
    Module *module = g_malloc(sizeof *module + strlen(path) + 1);
    module->structure = hpc_structure_module(builder->structures, path);
    g_stpcpy(module->path, path);
    map_add(&builder->modules, id, module);
}

static void report_node(Builder *builder, const HpcNode *node, const char *fault)
{
    const Source *source = builder->tree->source;
    Place place = input_place(source->input, node->position);
    if (!builder->tree->damaged)
        report_add(source->report, REPORT_DAMAGE, &place,
                   "a context %s; the call paths through it are incomplete", fault);
    builder->tree->damaged = true;
}

static const Text *code_name(Builder *builder, const Module *module, uint64_t offset)
{
    const char *function =
        module->structure ? hpc_module_function(module->structure, offset) : NULL;
    if (!function)
        return hpc_tree_address(builder->tree, module->path, offset);
    const Text *name = map_get(&builder->names, (uintptr_t)function);
    if (!name) {
        name = hpc_tree_name(builder->tree, function);
        map_add(&builder->names, (uintptr_t)function, (void *)name);
    }
    return name;
}

static uint32_t node_frame(Builder *builder, const HpcNode *node, uint32_t caller)
{
    HpcTree *tree = builder->tree;
    if (node->module >= FIRST_GPU_MODULE || (node->module == 0 && node->parent == 0))
        return caller;
    if (node->module == 0) {
        const char *name = hpc_placeholder_name(node->offset);
        return hpc_tree_call(tree, caller,
                             name ? hpc_tree_name(tree, name)
                                  : hpc_tree_address(tree, "<placeholder>", node->offset));
    }
    const Module *module = map_get(&builder->modules, node->module);
    if (!module) {
        report_node(builder, node, "is in a module that the profile lacks");
        return hpc_tree_call(tree, caller, hpc_tree_address(tree, "<unknown>", node->offset));
    }
    /* 03.00 has no placeholders: idleness is the one function of hpcrun that nothing calls. */
    if (builder->version == 3 && caller == HPC_ROOT && node->leaf &&
        strstr(module->path, "libhpcrun"))
        return HPC_IDLE;
    return hpc_tree_call(tree, caller, code_name(builder, module, node->offset));
}

/* Parents come first, so a cycle shows as a missing parent. */
static void add_node(void *data, const HpcNode *node)
{
    Builder *builder = data;
    uint32_t caller = node->parent ? hpc_tree_frame(builder->tree, node->parent) : HPC_ROOT;
    if (caller == HPC_NO_FRAME) {
        report_node(builder, node, "has no parent before it");
        caller = HPC_UNKNOWN;
    }
    /* A later epoch may repeat contexts. */
    if (!hpc_tree_bind(builder->tree, node->id, node_frame(builder, node, caller)) &&
        builder->epochs <= 1)
        report_node(builder, node, "is in the tree twice");
}

void hpc_measured_read(HpcTree *tree, const GPtrArray *structures)
{
    static const HpcProfileVisitor visitor = {
        .epoch = add_epoch, .module = add_module, .node = add_node};
    Builder builder = {tree, structures, .version = hpc_profile_version(tree->source)};
    if (!hpc_profile_read(tree->source, &visitor, &builder))
        tree->damaged = true;
    map_clear(&builder.modules, g_free);
    map_clear(&builder.names, NULL);
}
