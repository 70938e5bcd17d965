#include "cli/options.h"

#include <string.h>

#include "cli/format_flags.h"
#include "cli/ovniemu.h"
#include "cli/spelling.h"
#include "cli/values.h"

#define STAND_IN "starpu_fxt_tool"

enum { JOBS_MAX = 1024 };

/* The arguments that still need parsing or validation, as the user typed them. */
typedef struct {
    char **positional, **tids;
    char *clock, *rate, *jobs, *memory, *like;
    char *from, *to, *min_duration, *max_size;
} CliRawOptions;

/* Adds `entries` to `group`, and also appends those that have a name to `all`. */
static void add_entries(GOptionGroup *group, const GOptionEntry *entries, GArray *all)
{
    g_option_group_add_entries(group, entries);
    for (; entries->long_name; entries++)
        if (*entries->long_name)
            g_array_append_vals(all, entries, 1);
}

/* Values are declared as file names, so that GOption passes their bytes on in any locale. */
#define TEXT(name, letter, target, help, value) \
    { \
        name, letter, 0, G_OPTION_ARG_FILENAME, target, help, value \
    }
#define LIST(name, letter, target, help, value) \
    { \
        name, letter, 0, G_OPTION_ARG_FILENAME_ARRAY, target, help, value \
    }
#define SWITCH(name, letter, target, help) \
    { \
        name, letter, 0, G_OPTION_ARG_NONE, target, help, NULL \
    }

static GOptionGroup *main_group(CliCommand *command, CliRawOptions *raw, GArray *all)
{
    T2pOptions *options = &command->conversion;
    const GOptionEntry entries[] = {
        LIST("input", 'i', &options->inputs, "Trace files, or directories that contain them",
             "FILE..."),
        LIST("output", 'o', &options->outputs,
             "Output file: Paje, unless it ends in .prv, .svg, .json or .csv; add .gz to compress "
             "(default: paje.trace)",
             "FILE"),
        TEXT("directory", 'd', &options->directory, "Write the outputs to this directory", "DIR"),
        TEXT("format", 'f', &options->output_format,
             "Output format, overriding the suffix: paje, prv, svg, json or csv", "NAME"),
        TEXT("input-format", 0, &options->input_format,
             "Input format, overriding detection; --version lists the formats", "NAME"),
        TEXT("clock", 0, &raw->clock,
             "How to align the clocks of ranks: auto, barrier or raw (default: auto)", "MODE"),
        TEXT("clock-rate", 0, &raw->rate, "Frequency of a clock that counts cycles, such as 2.4GHz",
             "RATE"),
        TEXT("from", 0, &raw->from, "Start the output at this time, such as 1.5s or 40%", "TIME"),
        TEXT("to", 0, &raw->to, "End the output at this time", "TIME"),
        SWITCH("shift", 0, &options->shift, "Shift timestamps so that --from becomes time 0"),
        LIST("rows", 0, &options->rows, "Keep only the rows that match this glob; may be repeated",
             "GLOB"),
        LIST("tid", 0, &raw->tids, "Keep only the thread with this ID; may be repeated", "N"),
        TEXT("min-duration", 0, &raw->min_duration,
             "Merge states shorter than this into the dominant state", "TIME"),
        TEXT("max-size", 0, &raw->max_size,
             "Merge short states until each output fits in this size", "SIZE"),
        TEXT("side-files", 0, &options->side_files,
             "Also write side files such as tasks.rec and dag.dot (all if LIST is omitted)",
             "LIST"),
        TEXT("like", 0, &raw->like, "Behave like " STAND_IN " or " OVNIEMU, "TOOL"),
        SWITCH("info", 0, &options->info, "Print a summary of the input"),
        SWITCH("stats", 0, &options->stats,
               "Print the time in each state, and how busy each row is"),
        SWITCH("dump", 0, &options->dump, "Print every raw event on standard output"),
        SWITCH("each", 0, &command->each,
               "Convert each input separately, and name its outputs after it"),
        TEXT("jobs", 'j', &raw->jobs, "Number of threads (default: one per CPU)", "N"),
        TEXT("memory", 0, &raw->memory,
             "Memory to use before spilling to disk (default: 256M, plus 5M per thread)", "SIZE"),
        TEXT("tmpdir", 0, &options->tmpdir, "Directory for spill files (default: $TMPDIR or /tmp)",
             "DIR"),
        SWITCH("strict", 0, &options->strict, "Fail on any damage or inconsistency"),
        SWITCH("quiet", 'q', &command->quiet, "Print only errors"),
        SWITCH("version", 'v', &command->version, "Print the version and the supported formats"),
        LIST(G_OPTION_REMAINING, 0, &raw->positional, NULL, NULL),
        {0},
    };
    GOptionGroup *group = g_option_group_new(NULL, NULL, NULL, NULL, NULL);
    add_entries(group, entries, all);
    return group;
}

static GOptionContext *context_new(CliCommand *command, CliRawOptions *raw, GArray *all)
{
    GOptionContext *context = g_option_context_new("[-i] TRACE...");
    g_option_context_set_summary(
        context, "Converts execution traces to Paje, Paraver, SVG, JSON and CSV:\n\n"
                 "  trace2paje -i prof_file_* -o out.paje -o out.prv");
    g_option_context_set_description(
        context, "Exit status: 0 converted, 1 failed, 2 usage error, 3 the input is damaged "
                 "and its readable part was converted.\nSee trace2paje(1) for more.");
    g_option_context_set_main_group(context, main_group(command, raw, all));
    g_array_append_vals(all, &(GOptionEntry){.long_name = "help"}, 1);

    return context;
}

static gboolean reject_value(GError **error, const char *option, const char *value,
                             const char *wanted)
{
    g_set_error(error, T2P_ERROR, T2P_ERROR_USAGE, "%s takes %s, not \"%s\"", option, wanted,
                value);
    return FALSE;
}

static gboolean parse_tids(T2pOptions *options, char **tids, GError **error)
{
    options->tid_count = tids ? g_strv_length(tids) : 0;
    options->tids = g_new(gint64, options->tid_count);
    for (size_t i = 0; i < options->tid_count; i++)
        if (!g_ascii_string_to_signed(tids[i], 10, 0, G_MAXINT64, &options->tids[i], NULL))
            return reject_value(error, "--tid", tids[i], "a thread's number");
    return TRUE;
}

static gboolean apply_selection(T2pOptions *options, const CliRawOptions *raw, GError **error)
{
    static const char *const time = "a time with its unit, such as 1.5s, 20ms, 300us or 40%";
    if (raw->from && !parse_time(raw->from, &options->from))
        return reject_value(error, "--from", raw->from, time);
    if (raw->to && !parse_time(raw->to, &options->to))
        return reject_value(error, "--to", raw->to, time);
    if (raw->to && options->to.nanoseconds == 0 && options->to.share == 0)
        return reject_value(error, "--to", raw->to, "a time after 0");
    if (raw->min_duration && !parse_time(raw->min_duration, &options->min_duration))
        return reject_value(error, "--min-duration", raw->min_duration, time);
    if (raw->max_size && !parse_size(raw->max_size, 1000, &options->max_size))
        return reject_value(error, "--max-size", raw->max_size,
                            "a size with its unit, such as 300M");
    return parse_tids(options, raw->tids, error);
}

static gboolean apply(T2pOptions *options, const CliRawOptions *raw, const char *program,
                      GError **error)
{
    g_autofree char *name = g_path_get_basename(program);
    const char *like = raw->like ? raw->like : name;
    if (raw->like && strcmp(like, STAND_IN) != 0 && strcmp(like, OVNIEMU) != 0)
        return reject_value(error, "--like", like, STAND_IN " or " OVNIEMU);
    if (strcmp(like, STAND_IN) == 0) {
        options->starpu.stand_in = TRUE;
        options->clock = T2P_CLOCK_BARRIER;
        if (!options->side_files && !options->dump)
            options->side_files = g_strdup("all");
    }
    if (raw->clock && !parse_clock(raw->clock, &options->clock))
        return reject_value(error, "--clock", raw->clock, "auto, barrier or raw");
    if (raw->memory && !parse_size(raw->memory, 1024, &options->memory))
        return reject_value(error, "--memory", raw->memory,
                            "a size with its unit, such as 256M or 2G");
    if (raw->rate && !parse_rate(raw->rate, &options->clock_rate))
        return reject_value(error, "--clock-rate", raw->rate,
                            "a rate with its unit, such as 2.4GHz");
    if (!apply_selection(options, raw, error))
        return FALSE;
    guint64 jobs = 0;
    if (raw->jobs && !g_ascii_string_to_unsigned(raw->jobs, 10, 1, JOBS_MAX, &jobs, NULL))
        return reject_value(error, "-j", raw->jobs, "a number from 1 to 1024");
    options->jobs = (unsigned)jobs;

    GPtrArray *inputs = g_ptr_array_new();
    for (char **path = options->inputs; path && *path; path++)
        g_ptr_array_add(inputs, g_strdup(*path));
    for (char **path = raw->positional; path && *path; path++)
        g_ptr_array_add(inputs, g_strdup(*path));
    g_ptr_array_add(inputs, NULL);
    g_strfreev(options->inputs);
    options->inputs = (char **)g_ptr_array_free(inputs, FALSE);
    return strcmp(like, OVNIEMU) != 0 || ovniemu_apply(options, error);
}

/* Adds "did you mean" to the error for an unknown option. GOption gives the name of that option
 * only at the end of its message. */
static void suggest(GError *error, const GArray *all)
{
    const char *raw = strstr(error->message, " -");
    const char *name = raw ? nearest_option(raw + 1, all) : NULL;
    if (!name || !g_error_matches(error, G_OPTION_ERROR, G_OPTION_ERROR_UNKNOWN_OPTION))
        return;
    g_autofree char *message = error->message;
    error->message = g_strdup_printf("%s (did you mean --%s?)", message, name);
}

gboolean command_parse(CliCommand *command, char **argv, GError **error)
{
    CliRawOptions raw = {0};
    g_autoptr(GArray) all = g_array_new(FALSE, FALSE, sizeof(GOptionEntry));
    g_autoptr(GOptionContext) context = context_new(command, &raw, all);
    g_autoptr(CliFormatFlags) flags = format_flags_add(context, all);
    g_auto(GStrv) words = normalize_arguments(
        argv, all, ovniemu_is_called(argv) ? ovniemu_normalize_option : normalize_option);
    gboolean parsed = g_option_context_parse_strv(context, &words, error) &&
                      apply(&command->conversion, &raw, argv[0], error);
    command->conversion.format_options = format_flags_given(flags);
    if (!parsed)
        suggest(*error, all);
    g_strfreev(raw.positional);
    g_strfreev(raw.tids);
    g_free(raw.rate);

    g_free(raw.clock);
    g_free(raw.jobs);
    g_free(raw.memory);
    g_free(raw.like);
    g_free(raw.from);
    g_free(raw.to);
    g_free(raw.min_duration);
    g_free(raw.max_size);
    return parsed;
}

void command_clear(CliCommand *command)
{
    T2pOptions *options = &command->conversion;
    g_strfreev(options->inputs);
    g_strfreev(options->outputs);
    g_strfreev(options->rows);
    g_free(options->input_format);
    g_free(options->output_format);
    g_free(options->directory);
    g_free(options->side_files);
    g_free(options->tmpdir);
    g_strfreev(options->format_options);
    g_free(options->tids);
}
