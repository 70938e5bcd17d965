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
    char **bare, **tids;
    char *clock, *rate, *jobs, *memory, *like;
    char *from, *to, *min_duration, *max_size;
} Typed;

/* Adds `entries` to `group`, and also appends those that have a name to `all`. */
static void add_entries(GOptionGroup *group, const GOptionEntry *entries, GArray *all)
{
    g_option_group_add_entries(group, entries);
    for (; entries->long_name; entries++)
        if (*entries->long_name)
            g_array_append_vals(all, entries, 1);
}

/* Values are declared as file names, so that GOption passes their bytes on in any locale. */
#define TEXT(name, letter, place, help, value) \
    { \
        name, letter, 0, G_OPTION_ARG_FILENAME, place, help, value \
    }
#define LIST(name, letter, place, help, value) \
    { \
        name, letter, 0, G_OPTION_ARG_FILENAME_ARRAY, place, help, value \
    }
#define SWITCH(name, letter, place, help) \
    { \
        name, letter, 0, G_OPTION_ARG_NONE, place, help, NULL \
    }

static GOptionGroup *main_group(Command *command, Typed *typed, GArray *all)
{
    T2pOptions *options = &command->conversion;
    const GOptionEntry entries[] = {
        LIST("input", 'i', &options->inputs, "Traces, or folders that hold them", "FILE..."),
        LIST("output", 'o', &options->outputs,
             "Paje, or by its suffix .prv, .svg, .json or .csv; add .gz to compress (paje.trace)",
             "FILE"),
        TEXT("directory", 'd', &options->directory, "Put the outputs in this folder", "DIR"),
        TEXT("format", 'f', &options->output_format,
             "paje, prv, svg, json or csv, whatever the suffix", "NAME"),
        TEXT("input-format", 0, &options->input_format,
             "One that --version lists, whatever the content", "NAME"),
        TEXT("clock", 0, &typed->clock, "How to align ranks: auto, barrier or raw (auto)", "MODE"),
        TEXT("clock-rate", 0, &typed->rate,
             "The rate of a clock that counts cycles, such as 2.4GHz", "RATE"),
        TEXT("from", 0, &typed->from, "Keep what follows this time, such as 1.5s or 40%", "TIME"),
        TEXT("to", 0, &typed->to, "Keep what comes before this time", "TIME"),
        SWITCH("shift", 0, &options->shift, "Count times from --from, where viewers then start"),
        LIST("rows", 0, &options->rows, "Keep only the rows that match; may be repeated", "GLOB"),
        LIST("tid", 0, &typed->tids, "Keep only this thread; may be repeated", "N"),
        TEXT("min-duration", 0, &typed->min_duration,
             "Merge shorter states into the one that dominates them", "TIME"),
        TEXT("max-size", 0, &typed->max_size, "Merge short states until each output fits", "SIZE"),
        TEXT("side-files", 0, &options->side_files,
             "Also write tasks.rec, dag.dot and the rest; all without =LIST", "LIST"),
        TEXT("like", 0, &typed->like, "Stand in for " STAND_IN " or " OVNIEMU, "TOOL"),
        SWITCH("info", 0, &options->info, "Tell what the input is"),
        SWITCH("stats", 0, &options->stats,
               "Show the time in each state, and how busy each row is"),
        SWITCH("dump", 0, &options->dump, "List every raw event on standard output"),
        SWITCH("each", 0, &command->each, "Convert each input on its own, under its own name"),
        TEXT("jobs", 'j', &typed->jobs, "Threads to use (one for each CPU)", "N"),
        TEXT("memory", 0, &typed->memory,
             "Memory to use before spilling to disk (256M, plus 5M for each thread)", "SIZE"),
        TEXT("tmpdir", 0, &options->tmpdir, "Where to spill ($TMPDIR or /tmp)", "DIR"),
        SWITCH("strict", 0, &options->strict, "Fail on any damage or inconsistency"),
        SWITCH("quiet", 'q', &command->quiet, "Print only errors"),
        SWITCH("version", 'v', &command->version, "Show the version and the formats"),
        LIST(G_OPTION_REMAINING, 0, &typed->bare, NULL, NULL),
        {0},
    };
    GOptionGroup *group = g_option_group_new(NULL, NULL, NULL, NULL, NULL);
    add_entries(group, entries, all);
    return group;
}

static GOptionContext *context_new(Command *command, Typed *typed, GArray *all)
{
    GOptionContext *context = g_option_context_new("[-i] TRACE...");
    g_option_context_set_summary(
        context, "Converts execution traces to Paje, Paraver, SVG, JSON and CSV:\n\n"
                 "  trace2paje -i prof_file_* -o out.paje -o out.prv");
    g_option_context_set_description(
        context, "Exit status: 0 converted, 1 failed, 2 wrong usage, 3 converted as far as the "
                 "damaged input goes.\nSee trace2paje(1) for more.");
    g_option_context_set_main_group(context, main_group(command, typed, all));
    g_array_append_vals(all, &(GOptionEntry){.long_name = "help"}, 1);
    
    return context;
}

static gboolean refuse(GError **error, const char *option, const char *value, const char *wanted)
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
            return refuse(error, "--tid", tids[i], "a thread's number");
    return TRUE;
}

static gboolean apply_selection(T2pOptions *options, const Typed *typed, GError **error)
{
    static const char *const time = "a time with its unit, such as 1.5s, 20ms, 300us or 40%";
    if (typed->from && !parse_time(typed->from, &options->from))
        return refuse(error, "--from", typed->from, time);
    if (typed->to && !parse_time(typed->to, &options->to))
        return refuse(error, "--to", typed->to, time);
    if (typed->to && options->to.nanoseconds == 0 && options->to.share == 0)
        return refuse(error, "--to", typed->to, "a time after 0");
    if (typed->min_duration && !parse_time(typed->min_duration, &options->min_duration))
        return refuse(error, "--min-duration", typed->min_duration, time);
    if (typed->max_size && !parse_size(typed->max_size, 1000, &options->max_size))
        return refuse(error, "--max-size", typed->max_size, "a size with its unit, such as 300M");
    return parse_tids(options, typed->tids, error);
}

static gboolean apply(T2pOptions *options, const Typed *typed, const char *program, GError **error)
{
    g_autofree char *name = g_path_get_basename(program);
    const char *like = typed->like ? typed->like : name;
    if (typed->like && strcmp(like, STAND_IN) != 0 && strcmp(like, OVNIEMU) != 0)
        return refuse(error, "--like", like, STAND_IN " or " OVNIEMU);
    if (strcmp(like, STAND_IN) == 0) {
        options->starpu.stand_in = TRUE;
        options->clock = T2P_CLOCK_BARRIER;
        if (!options->side_files && !options->dump)
            options->side_files = g_strdup("all");
    }
    if (typed->clock && !parse_clock(typed->clock, &options->clock))
        return refuse(error, "--clock", typed->clock, "auto, barrier or raw");
    if (typed->memory && !parse_size(typed->memory, 1024, &options->memory))
        return refuse(error, "--memory", typed->memory, "a size with its unit, such as 256M or 2G");
    if (typed->rate && !parse_rate(typed->rate, &options->clock_rate))
        return refuse(error, "--clock-rate", typed->rate, "a rate with its unit, such as 2.4GHz");
    if (!apply_selection(options, typed, error))
        return FALSE;
    guint64 jobs = 0;
    if (typed->jobs && !g_ascii_string_to_unsigned(typed->jobs, 10, 1, JOBS_MAX, &jobs, NULL))
        return refuse(error, "-j", typed->jobs, "a number from 1 to 1024");
    options->jobs = (unsigned)jobs;

    GPtrArray *inputs = g_ptr_array_new();
    for (char **path = options->inputs; path && *path; path++)
        g_ptr_array_add(inputs, g_strdup(*path));
    for (char **path = typed->bare; path && *path; path++)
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
    const char *typed = strstr(error->message, " -");
    const char *name = typed ? nearest_option(typed + 1, all) : NULL;
    if (!name || !g_error_matches(error, G_OPTION_ERROR, G_OPTION_ERROR_UNKNOWN_OPTION))
        return;
    g_autofree char *message = error->message;
    error->message = g_strdup_printf("%s (did you mean --%s?)", message, name);
}

gboolean command_parse(Command *command, char **argv, GError **error)
{
    Typed typed = {0};
    g_autoptr(GArray) all = g_array_new(FALSE, FALSE, sizeof(GOptionEntry));
    g_autoptr(GOptionContext) context = context_new(command, &typed, all);
    g_autoptr(FormatFlags) flags = format_flags_add(context, all);
g_auto(GStrv) words =
        respell(argv, all, ovniemu_is_called(argv) ? ovniemu_respell_option : respell_option);
    gboolean parsed = g_option_context_parse_strv(context, &words, error) &&
                      apply(&command->conversion, &typed, argv[0], error);
    command->conversion.format_options = format_flags_given(flags);
if (!parsed)
suggest(*error, all);
    g_strfreev(typed.bare);
    g_strfreev(typed.tids);
    g_free(typed.rate);
    
    g_free(typed.clock);
    g_free(typed.jobs);
    g_free(typed.memory);
    g_free(typed.like);
    g_free(typed.from);
    g_free(typed.to);
    g_free(typed.min_duration);
    g_free(typed.max_size);
    return parsed;
}

void command_clear(Command *command)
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
