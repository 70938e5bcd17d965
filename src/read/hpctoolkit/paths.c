#include "read/hpctoolkit/paths.h"

#include "read/hpctoolkit/measured.h"

HpcPaths hpc_paths_open(const HpcLine *line, unsigned depth)
{
    if (hpc_paths_are_shared(line))
        return (HpcPaths){.tree = line->run->tree};
    HpcTree *tree = hpc_tree_new(line->profile ? line->profile : line->source, depth);
    Place place = input_place(line->source->input, NO_OFFSET);
    if (line->profile)
        hpc_measured_read(tree, line->run->structures);
    else if (line->first < INT64_MAX)
        report_add(line->source->report, REPORT_WARNING, &place,
                   "%s, so samples show the numbers of their contexts, not call paths",
                   line->run->version_4 ? "no meta.db lies beside it"
                                        : "neither its .hpcrun file, which a run that is killed "
                                          "leaves empty, nor experiment.xml lies beside it");
    return (HpcPaths){tree, tree, .numbered = !line->profile};
}

void hpc_paths_close(HpcPaths *paths)
{
    g_clear_pointer(&paths->own, hpc_tree_free);
}

uint32_t hpc_paths_missing(HpcPaths *paths, const HpcSamples *samples, uint32_t context)
{
    HpcTree *tree = paths->tree;
    if (!paths->numbered) {
        if (!tree->damaged)
            report_add(
                tree->source->report, REPORT_DAMAGE, &samples->place,
                "a sample near here has context %u, which %s lacks; it is shown as <unknown>",
                context, tree->source->input->path);
        return HPC_UNKNOWN;
    }
    char name[NUMBER_ROOM + TEXT_SLACK];
    *put_unsigned(put_string(name, "context "), context) = '\0';
    uint32_t frame = hpc_tree_call(tree, HPC_ROOT, hpc_tree_name(tree, name));
    hpc_tree_bind(tree, context, frame);
    return frame;
}
