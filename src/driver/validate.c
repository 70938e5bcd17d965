#include "driver/validate.h"

#include "driver/registry.h"
#include "model/window.h"

/* Negative nanoseconds count back from a share of the trace, so they need one. */
static void validate_time(T2pTime time, const char *name, Diagnostics *diag)
{
    if (!(time.share >= 0 && time.share <= 1))
        diag_fail(diag, T2P_ERROR_USAGE, "the share in `%s` must be from 0 to 1", name);
    if (time.nanoseconds < 0 && time.share == 0)
        diag_fail(diag, T2P_ERROR_USAGE, "`%s` must not be negative", name);
}

/* The command's parser cannot produce these faults, so the messages name members of T2pOptions. */
static void validate_values(const T2pOptions *options, Diagnostics *diag)
{
    for (size_t i = 0; i < G_N_ELEMENTS(options->reserved); i++)
        if (options->reserved[i] != 0)
            diag_fail(diag, T2P_ERROR_USAGE,
                      "`reserved` is not zero: the options were not zeroed, or need a later "
                      "libtrace2paje than " PACKAGE_VERSION);
    validate_time(options->from, "from", diag);
    validate_time(options->to, "to", diag);
    validate_time(options->min_duration, "min_duration", diag);
    if ((unsigned)options->clock > T2P_CLOCK_RAW)
        diag_fail(diag, T2P_ERROR_USAGE, "`clock` is not a T2pClock");
    if (options->clock_rate != 0 && !(options->clock_rate >= 1 && options->clock_rate <= 1e12))
        diag_fail(diag, T2P_ERROR_USAGE, "`clock_rate` must be from 1 Hz to 1000 GHz");
    if (options->tid_count > 0 && !options->tids)
        diag_fail(diag, T2P_ERROR_USAGE, "`tids` is NULL, but `tid_count` is not 0");
}

bool validate_options(const T2pOptions *options, Diagnostics *diag)
{
    validate_values(options, diag);
    if (!options->inputs || !*options->inputs)
        diag_fail(diag, T2P_ERROR_USAGE, "no input; name a trace with -i");
    bool named = options->outputs && *options->outputs;
    if (options->dump &&
        (named || options->side_files || options->info || options->stats || options->receive))
        diag_fail(diag, T2P_ERROR_USAGE,
                  "--dump writes to standard output, and does not go with other outputs");
    if (options->dump && (time_is_set(options->min_duration) || options->max_size))
        diag_fail(diag, T2P_ERROR_USAGE,
                  "--dump lists raw events, which --min-duration and --max-size cannot merge");
    if (window_is_backwards(options))
        diag_fail(diag, T2P_ERROR_USAGE, "--from must be before --to");
    for (char **path = options->outputs; path && *path; path++) {
        if (!**path)
            diag_fail(diag, T2P_ERROR_USAGE, "the name after -o is empty");
        registry_writer(options->output_format, *path, diag);
    }
    if (options->tmpdir && !g_file_test(options->tmpdir, G_FILE_TEST_IS_DIR))
        diag_fail(diag, T2P_ERROR_FAILED, "%s: --tmpdir needs a directory that exists",
                  options->tmpdir);
    return !diag_failed(diag);
}
