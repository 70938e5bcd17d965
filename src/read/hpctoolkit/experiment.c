#include "read/hpctoolkit/experiment.h"

#include "read/hpctoolkit/placeholders.h"
#include "read/hpctoolkit/xml.h"

typedef struct {
    HpcTree *tree;
    HpcSpan *stated;
    Map procedures;  /* names by id */
    GArray *callers; /* the frames to return to */
    uint32_t frame;
} HpcExperiment;

static bool is_frame(const char *element)
{
    return strcmp(element, "PF") == 0 || strcmp(element, "Pr") == 0;
}

static uint32_t id_of(const char *attribute)
{
    return attribute ? (uint32_t)g_ascii_strtoll(attribute, NULL, 10) : 0;
}

static uint64_t time_of(const char *attribute)
{
    return attribute ? g_ascii_strtoull(attribute, NULL, 10) : 0;
}

static void check_version(const Source *source, const char *version)
{
    if (!version || g_str_has_prefix(version, "2."))
        return;
    g_autofree char *clean = text_clean(version);
    diag_fail(source->diag, T2P_ERROR_FAILED,
              "%s: an experiment.xml of version %s, and this program reads only 2.x; convert "
              "the measurements, or make the database again with a released hpcprof",
              source->input->path, clean);
}

static void enter_frame(HpcExperiment *experiment, const HpcElement *element)
{
    HpcTree *tree = experiment->tree;
    const Text *name = map_get(&experiment->procedures, id_of(hpc_attribute(element, "n")));
    if (!name) {
        Location location = input_location(tree->source->input, element->position);
        diag_add(tree->source->diag, DIAG_DAMAGE, &location,
                 "a function is not in the table of procedures, and is shown as <unknown>");
        name = hpc_tree_name(tree, "<unknown>");
    }
    g_array_append_val(experiment->callers, experiment->frame);
    experiment->frame = hpc_tree_call(tree, experiment->frame, name);
}

static void on_start(void *data, const HpcElement *element)
{
    HpcExperiment *experiment = data;
    if (strcmp(element->name, "Procedure") == 0) {
        uint32_t id = id_of(hpc_attribute(element, "i"));
        const char *name = hpc_attribute(element, "n");
        if (name && !map_get(&experiment->procedures, id))
            map_add(&experiment->procedures, id,
                    (void *)hpc_tree_name(experiment->tree, hpc_placeholder_rename(name)));
    } else if (is_frame(element->name)) {
        enter_frame(experiment, element);
    } else if (strcmp(element->name, "TraceDB") == 0) {
        experiment->stated->earliest = time_of(hpc_attribute(element, "db-min-time"));
        experiment->stated->latest = time_of(hpc_attribute(element, "db-max-time"));
    } else if (strcmp(element->name, "HPCToolkitExperiment") == 0) {
        check_version(experiment->tree->source, hpc_attribute(element, "version"));
    }
    const char *context = hpc_attribute(element, "it");
    if (context)
        hpc_tree_bind(experiment->tree, id_of(context), experiment->frame);
}

static void on_end(void *data, const char *name)
{
    HpcExperiment *experiment = data;
    GArray *callers = experiment->callers;
    if (!is_frame(name))
        return;
    experiment->frame = g_array_index(callers, uint32_t, callers->len - 1);
    g_array_set_size(callers, callers->len - 1);
}

void hpc_read_experiment(HpcTree *tree, HpcSpan *stated)
{
    g_autoptr(GArray) callers = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    HpcExperiment experiment = {
        .tree = tree, .stated = stated, .callers = callers, .frame = HPC_ROOT};
    tree->damaged = !hpc_xml_read(tree->source, &(HpcXmlVisitor){.start = on_start, .end = on_end},
                                  &experiment);
    map_clear(&experiment.procedures, NULL);
}
