/* Writes HPCToolkit measurements or a database into a directory, for tests.
 *
 *     hpctoolkit-make [OPTION...] db4|xml|mt|02short|02|02typed|03|04 DIRECTORY
 *
 * The samples come from standard input, one a line, each under the thread that has it:
 *
 *     line RANK TID [HOST [PID]]      rank -1 is none; tids from 500 are GPU streams
 *     1500 main/solve/dgemm           microseconds and a call path
 *     2500 idle
 *     3500 #77                        a context id, as it is
 *
 * In measurements, function N starts at offset 0x1000 * N, and @CODE is a placeholder. */
#include "hpctoolkit-make.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define EPOCH 1550000000000000000U

static struct {
    int threads;
    gint64 samples;
} replay;

void put_big(GString *out, uint64_t number, size_t size)
{
    while (size-- > 0)
        g_string_append_c(out, size < 8 ? (char)(number >> 8 * size) : '\0');
}

void put_little(GString *out, uint64_t number, size_t size)
{
    for (size_t i = 0; i < size; i++)
        g_string_append_c(out, i < 8 ? (char)(number >> 8 * i) : '\0');
}

void time_range(const HpcMakeRun *run, HpcMakeLine *const *lines, guint count, uint64_t range[2])
{
    range[0] = range[1] = 0;
    for (guint i = 0; i < count; i++) {
        for (guint j = 0; j < lines[i]->samples->len; j++) {
            uint64_t time = g_array_index(lines[i]->samples, HpcMakeSample, j).time;
            time /= run->microseconds ? 1000 : 1;
            range[0] = range[0] ? MIN(range[0], time) : time;
            range[1] = MAX(range[1], time);
        }
    }
}

void save(const HpcMakeRun *run, const char *name, GString *content)
{
    g_autofree char *path = g_build_filename(run->directory, name, NULL);
    g_autofree char *directory = g_path_get_dirname(path);
    g_mkdir_with_parents(directory, 0777);
    FILE *file = fopen(path, "wb");
    if (!file || fwrite(content->str, 1, content->len, file) != content->len || fclose(file) != 0)
        g_error("cannot write %s", path);
    g_string_free(content, TRUE);
}

static HpcMakeCall *add_call(HpcMakeRun *run, HpcMakeCall *caller, const char *name)
{
    for (guint i = 0; caller && i < caller->callees->len; i++)
        if (((HpcMakeCall *)caller->callees->pdata[i])->name == name)
            return caller->callees->pdata[i];
    guint function = run->functions->len;
    if (!g_ptr_array_find(run->functions, name, &function))
        g_ptr_array_add(run->functions, (char *)name);
    HpcMakeCall *call = g_new(HpcMakeCall, 1);
    *call = (HpcMakeCall){.name = name,
                          .number = run->calls->len,
                          .parent = caller ? caller->number : 0,
                          .function = function,
                          .callees = g_ptr_array_new()};
    g_ptr_array_add(run->calls, call);
    if (caller)
        g_ptr_array_add(caller->callees, call);
    return call;
}

static uint32_t context_of(HpcMakeRun *run, const char *path)
{
    if (*path == '#')
        return (uint32_t)strtoul(path + 1, NULL, 10);
    if (strcmp(path, "idle") == 0)
        return IDLE_CONTEXT;
    g_auto(GStrv) names = g_strsplit(path, "/", 0);
    HpcMakeCall *call = run->calls->pdata[0];
    for (char **name = names; *name; name++) {
        g_autofree char *raw = g_strcompress(*name);
        call = add_call(run, call, g_intern_string(raw));
    }
    return 2 * call->number + 1;
}

static HpcMakeLine *add_line(HpcMakeRun *run, int rank, unsigned tid, unsigned host, unsigned pid)
{
    HpcMakeLine *line = g_new(HpcMakeLine, 1);
    *line = (HpcMakeLine){.rank = rank,
                          .tid = tid,
                          .host = host,
                          .pid = pid,
                          .samples = g_array_new(FALSE, FALSE, sizeof(HpcMakeSample))};
    g_ptr_array_add(run->lines, line);
    return line;
}

static void read_samples(HpcMakeRun *run)
{
    g_autofree char *text = NULL;
    HpcMakeLine *line = NULL;
    for (size_t size = 0; getline(&text, &size, stdin) > 0;) {
        char *rest = g_strchomp(text);
        if (g_str_has_prefix(text, "line ")) {
            int rank = (int)strtol(text + 5, &rest, 10);
            unsigned tid = (unsigned)strtoul(rest, &rest, 10);
            unsigned host = (unsigned)strtoul(rest, &rest, 16);
            unsigned pid = (unsigned)strtoul(rest, &rest, 10);
            line = add_line(run, rank, tid, host ? host : 0xa1, pid ? pid : 100 + (unsigned)rank);
        } else if (line) {
            uint64_t time = EPOCH + (uint64_t)(int64_t)(strtod(text, &rest) * 1000);
            g_array_append_vals(
                line->samples, &(HpcMakeSample){.time = time, .context = context_of(run, rest + 1)},
                1);
        }
    }
}

/* Each thread goes round the contexts of one of the given lines, from a position of its own, with a
 * sample every millisecond or so. A rank has 8 threads, and a node 8 ranks. */
static void replay_lines(HpcMakeRun *run)
{
    static GPtrArray *given;
    given = g_steal_pointer(&run->lines);
    run->lines = g_ptr_array_new();
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (unsigned i = 0; i < (unsigned)replay.threads; i++) {
        const GArray *model = ((const HpcMakeLine *)given->pdata[i % given->len])->samples;
        HpcMakeLine *line = add_line(run, (int)i / 8, i % 8, 0xa1 + i / 64, 100 + i / 8);
        uint64_t time = EPOCH;
        for (gint64 n = 0, at = g_rand_int(random); n < replay.samples / replay.threads; n++) {
            time += (uint64_t)g_rand_int_range(random, 900000, 1100000);
            uint32_t context = g_array_index(model, HpcMakeSample, (at + n) % model->len).context;
            g_array_append_vals(line->samples, &(HpcMakeSample){.time = time, .context = context},
                                1);
        }
    }
}

int main(int argc, char **argv)
{
    static HpcMakeRun run;
    const GOptionEntry entries[] = {
        {"microseconds", 0, 0, G_OPTION_ARG_NONE, &run.microseconds, "As before 2020", NULL},
        {"no-flags", 0, 0, G_OPTION_ARG_NONE, &run.no_flags, "Traces of version 01.00", NULL},
        {"data-centric", 0, 0, G_OPTION_ARG_NONE, &run.data_centric, "Add a metric id", NULL},
        {"ancestors", 0, 0, G_OPTION_ARG_NONE, &run.ancestors, "Set bits above the time", NULL},
        {"logical", 0, 0, G_OPTION_ARG_NONE, &run.logical, "Nodes of logical unwinding", NULL},
        {"structs", 0, 0, G_OPTION_ARG_NONE, &run.structs, "Add a structure file", NULL},
        {"early", 0, 0, G_OPTION_ARG_NONE, &run.early, "As before 4.0 was released", NULL},
        {"job", 0, 0, G_OPTION_ARG_STRING, &run.job, "The id of the batch job", "ID"},
        {"threads", 0, 0, G_OPTION_ARG_INT, &replay.threads, "Replay the lines on N threads", "N"},
        {"samples", 0, 0, G_OPTION_ARG_INT64, &replay.samples, "With N samples in all", "N"},
        {NULL},
    };
    g_autoptr(GOptionContext) context = g_option_context_new("FORMAT DIRECTORY");
    g_option_context_add_main_entries(context, entries, NULL);
    if (!g_option_context_parse(context, &argc, &argv, NULL) || argc != 3)
        g_error("wrong usage; see --help");
    run.format = argv[1];
    run.directory = argv[2];
    run.calls = g_ptr_array_new();
    run.functions = g_ptr_array_new();
    run.lines = g_ptr_array_new();
    add_call(&run, NULL, "<no activity>");
    read_samples(&run);
    if (replay.threads > 0)
        replay_lines(&run);
    if (strcmp(run.format, "db4") == 0)
        make_version_4(&run);
    else if (run.format[0] == '0')
        make_measurements(&run);
    else
        make_old_database(&run);
    return 0;
}
