#include "read/hpctoolkit/paths.h"

#include "read/hpctoolkit/measured.h"

#define NUMBERED ", so samples show the numbers of their contexts, not call paths"

/* Reports that a line has no function names. A trace without any companion files is a valid input,
 * so this counts as damage only if some of them exist. */
static void report_nameless(const HpcLine *line)
{
    Diagnostics *diag = line->source->diag;
    const HpcDirectory *directory = line->run->directory;
    Location location = input_location(line->source->input, NO_OFFSET);
    if (line->run->version_4)
        diag_add(diag, hpc_directory_source(directory, HPC_PROFILE_DB) ? DIAG_DAMAGE : DIAG_WARNING,
                 &location, "meta.db is missing or unreadable" NUMBERED);
    else if (hpc_directory_source(directory, HPC_PROFILE))
        diag_add(
            diag, DIAG_DAMAGE, &location,
            "its .hpcrun file is missing or unreadable, unlike those of other threads" NUMBERED);
    else if (!hpc_directory_source(directory, HPC_NONE)) /* an unreadable file has been reported */
        diag_add(diag, DIAG_WARNING, &location,
                 "neither its .hpcrun file, which a run that is killed leaves empty, nor "
                 "experiment.xml lies beside it" NUMBERED);
}

HpcPaths hpc_paths_open(const HpcLine *line, unsigned depth)
{
    if (hpc_paths_are_shared(line))
        return (HpcPaths){.tree = line->run->tree};
    HpcTree *tree = hpc_tree_new(line->profile ? line->profile : line->source, depth);
    if (line->profile)
        hpc_measured_read(tree, line->run->structures);
    else if (hpc_line_has_samples(line))
        report_nameless(line);
    return (HpcPaths){.tree = tree, .own = tree, .numbered = !line->profile};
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
            diag_add(tree->source->diag, DIAG_DAMAGE, &samples->location,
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
