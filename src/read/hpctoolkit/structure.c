#include "read/hpctoolkit/structure.h"

#include <string.h>

#include "read/hpctoolkit/xml.h"

typedef struct {
    uint64_t start, end;
    const char *function;
} HpcAddressRange;

struct HpcModule {
    GArray *ranges;
};

struct HpcStructure {
    GStringChunk *strings;
    GPtrArray *modules;
    GHashTable *by_name; /* paths, and file names */
    /* While it is read: */
    GArray *ranges;       /* of the latest module */
    guint first_range;    /* of the outermost open function */
    GPtrArray *functions; /* those that are open */
};

static const char *file_name(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

static int range_compare(const void *a, const void *b, void *unused G_GNUC_UNUSED)
{
    uint64_t left = ((const HpcAddressRange *)a)->start;
    uint64_t right = ((const HpcAddressRange *)b)->start;
    return (left > right) - (left < right);
}

/* Sorts the ranges from `first` on, and joins those of one function that touch. */
static void join_ranges(GArray *ranges, guint first)
{
    if (first >= ranges->len)
        return;
    HpcAddressRange *all = &g_array_index(ranges, HpcAddressRange, 0);
    g_qsort_with_data(all + first, (int)(ranges->len - first), sizeof *all, range_compare, NULL);
    guint last = first;
    for (guint i = first + 1; i < ranges->len; i++) {
        if (all[i].function == all[last].function && all[i].start <= all[last].end)
            all[last].end = MAX(all[last].end, all[i].end);
        else
            all[++last] = all[i];
    }
    g_array_set_size(ranges, last + 1);
}

static void add_module(HpcStructure *structure, const char *name)
{
    HpcModule *module = g_new(HpcModule, 1);
    module->ranges = structure->ranges = g_array_new(FALSE, FALSE, sizeof(HpcAddressRange));
    g_ptr_array_add(structure->modules, module);
    const char *path = g_string_chunk_insert(structure->strings, name);
    g_hash_table_insert(structure->by_name, (char *)path, module);
    g_hash_table_insert(structure->by_name, (char *)file_name(path), module);
}

/* {[0x11b0-0x11f0) [0x1206-0x1215)} */
static void add_ranges(GArray *ranges, const char *text, const char *function)
{
    for (char *end; (text = strchr(text, '[')); text = end) {
        HpcAddressRange range = {.start = g_ascii_strtoull(text + 1, &end, 16),
                                 .function = function};
        range.end = g_ascii_strtoull(end + strspn(end, " -"), &end, 16);
        if (range.start < range.end)
            g_array_append_val(ranges, range);
    }
}

static void on_start(void *data, const HpcElement *element)
{
    HpcStructure *structure = data;
    GPtrArray *functions = structure->functions;
    const char *name = hpc_attribute(element, "n");
    if (strcmp(element->name, "LM") == 0 && name)
        add_module(structure, name);
    if (strcmp(element->name, "P") == 0) {
        if (functions->len == 0 && structure->ranges)
            structure->first_range = structure->ranges->len;
        g_ptr_array_add(functions, name ? g_string_chunk_insert(structure->strings, name) : NULL);
    }
    const char *ranges = hpc_attribute(element, "v");
    if (ranges && structure->ranges && functions->len > 0)
        add_ranges(structure->ranges, ranges, functions->pdata[functions->len - 1]);
}

/* A range for each statement would take far more memory than one for each function. */
static void on_end(void *data, const char *name)
{
    HpcStructure *structure = data;
    if (strcmp(name, "P") != 0)
        return;
    g_ptr_array_remove_index(structure->functions, structure->functions->len - 1);
    if (structure->functions->len == 0 && structure->ranges)
        join_ranges(structure->ranges, structure->first_range);
}

static void module_free(void *data)
{
    g_array_unref(((HpcModule *)data)->ranges);
    g_free(data);
}

HpcStructure *hpc_structure_read(const Source *source)
{
    g_autoptr(GPtrArray) functions = g_ptr_array_new();
    HpcStructure *structure = g_new(HpcStructure, 1);
    *structure = (HpcStructure){.strings = g_string_chunk_new(4096),
                                .modules = g_ptr_array_new_with_free_func(module_free),
                                .by_name = g_hash_table_new(g_str_hash, g_str_equal),
                                .functions = functions};
    hpc_xml_read(source, &(HpcXmlVisitor){.start = on_start, .end = on_end}, structure);
    for (guint i = 0; i < structure->modules->len; i++)
        join_ranges(((HpcModule *)structure->modules->pdata[i])->ranges, 0);
    return structure;
}

void hpc_structure_free(void *data)
{
    HpcStructure *structure = data;
    g_string_chunk_free(structure->strings);
    g_ptr_array_unref(structure->modules);
    g_hash_table_unref(structure->by_name);
    g_free(structure);
}

const HpcModule *hpc_structure_module(const GPtrArray *structures, const char *path)
{
    const char *names[] = {path, file_name(path)};
    const HpcModule *module = NULL;
    for (size_t n = 0; n < G_N_ELEMENTS(names); n++)
        for (guint i = 0; i < structures->len && !module; i++)
            module = g_hash_table_lookup(((HpcStructure *)structures->pdata[i])->by_name, names[n]);
    return module;
}

const char *hpc_module_function(const HpcModule *module, uint64_t offset)
{
    const HpcAddressRange *ranges = (const HpcAddressRange *)module->ranges->data;
    guint after = 0; /* becomes the first range that starts past the offset */
    for (guint high = module->ranges->len; after < high;) {
        guint middle = after + (high - after) / 2;
        if (ranges[middle].start <= offset)
            after = middle + 1;
        else
            high = middle;
    }
    return after > 0 && offset < ranges[after - 1].end ? ranges[after - 1].function : NULL;
}
