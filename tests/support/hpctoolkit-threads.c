/* The formats with a file for each thread, for hpctoolkit-make: measurements and old databases. */
#include <string.h>

#include "hpctoolkit-make.h"

enum { APP = 1, HPCRUN = 2, ROOT_ID = 1000000, CALL_OFFSET = 0x10, SECTION_SIZE = 1024 };

static char *file_name(const HpcMakeLine *line, const char *suffix)
{
    return g_strdup_printf("my-app.x-%06d-%03u-%08x-%u-0.%s", MAX(line->rank, 0), line->tid,
                           line->host, line->pid, suffix);
}

static GString *put_trace(GString *out, const HpcMakeRun *run, const HpcMakeLine *line)
{
    g_string_append(out, run->no_flags ? "HPCRUN-trace______01.00b" : "HPCRUN-trace______01.01b");
    if (!run->no_flags)
        put_big(out, (run->data_centric ? 1U : 0U) | (run->ancestors ? 2U : 0U), 8);
    for (guint i = 0; i < line->samples->len; i++) {
        HpcMakeSample sample = g_array_index(line->samples, HpcMakeSample, i);
        uint64_t time = sample.time / (run->microseconds ? 1000 : 1);
        put_big(out, run->ancestors ? time | (uint64_t)(i + 1) << 54 : time, 8);
        put_big(out, sample.context, 4);
        if (run->data_centric)
            put_big(out, 40 + i, 4);
    }
    return out;
}

static void make_traces(const HpcMakeRun *run)
{
    for (guint i = 0; i < run->lines->len; i++) {
        g_autofree char *name = file_name(run->lines->pdata[i], "hpctrace");
        save(run, name, put_trace(g_string_new(NULL), run, run->lines->pdata[i]));
    }
}

static void make_merged(const HpcMakeRun *run)
{
    g_autoptr(GString) traces = g_string_new(NULL);
    GString *out = g_string_new(NULL);
    put_big(out, 3, 4);
    put_big(out, run->lines->len, 4);
    for (guint i = 0; i < run->lines->len; i++) {
        const HpcMakeLine *line = run->lines->pdata[i];
        put_big(out, (uint64_t)MAX(line->rank, 0), 4);
        put_big(out, line->tid, 4);
        put_big(out, 8 + 16 * (size_t)run->lines->len + traces->len, 8);
        put_trace(traces, run, line);
    }
    put_big(g_string_append_len(out, traces->str, (gssize)traces->len), 0xffffffffdeadf00d, 8);
    save(run, "experiment.mt", out);
}

/* Every other function is inlined. */
static void put_frame(GString *out, const HpcMakeCall *call)
{
    const char *element = call->number % 2 ? "PF" : "Pr";
    g_string_append_printf(out, "<%s i=\"9\" n=\"%u\">\n<L i=\"9\"><S i=\"9\" it=\"%u\"/></L>\n",
                           element, call->function + 7, 2 * call->number + 1);
    for (guint i = 0; call->number != 0 && i < call->callees->len; i++) {
        put_frame(g_string_append(out, "<C i=\"9\"><M n=\"0\" v=\"1\"/>\n"),
                  call->callees->pdata[i]);
        g_string_append(out, "</C>\n");
    }
    g_string_append_printf(out, "</%s>\n", element);
}

void make_old_database(const HpcMakeRun *run)
{
    const HpcMakeCall *root = run->calls->pdata[0];
    GString *out =
        g_string_new("<?xml version=\"1.0\"?>\n<HPCToolkitExperiment version=\"2.2\">\n");
    uint64_t range[2];
    time_range(run, (HpcMakeLine **)run->lines->pdata, run->lines->len, range);
    g_string_append_printf(out,
                           "<TraceDB db-min-time=\"%" G_GUINT64_FORMAT
                           "\" db-max-time=\"%" G_GUINT64_FORMAT "\"/>\n",
                           range[0], range[1]);
    for (guint i = 0; i < run->functions->len; i++) {
        g_autofree char *name = g_markup_escape_text(run->functions->pdata[i], -1);
        g_string_append_printf(out, "<Procedure i=\"%u\" n=\"%s\"/>\n", i + 7, name);
    }
    put_frame(g_string_append(out, "<SecCallPathProfileData>\n"), root);
    for (guint i = 0; i < root->callees->len; i++)
        put_frame(out, root->callees->pdata[i]);
    g_string_append(out, "</SecCallPathProfileData>\n</HPCToolkitExperiment>\n");
    save(run, "experiment.xml", out);
    if (strcmp(run->format, "mt") == 0)
        make_merged(run);
    else
        make_traces(run);
}

static void make_structure(const HpcMakeRun *run)
{
    GString *out = g_string_new("<?xml version=\"1.0\"?>\n<HPCToolkitStructure version=\"4.9\">\n"
                                "<LM n=\"/elsewhere/app\" v=\"{}\"><F n=\"app.c\">\n");
    for (guint i = run->functions->len; i-- > 1;) {
        g_autofree char *name = g_markup_escape_text(run->functions->pdata[i], -1);
        g_string_append_printf(out,
                               "<P n=\"%s\" v=\"{[0x%x000-0x%x001)}\">\n<A n=\"inlined\" v=\"{}\">"
                               "<S v=\"{[0x%x800-0x%x900) [0x%x008-0x%x011)}\"/></A></P>\n",
                               name, i, i, i, i, i, i);
    }
    save(run, "structs/app.hpcstruct", g_string_append(out, "</F></LM></HPCToolkitStructure>\n"));
}

static void put_string(GString *out, const char *string)
{
    put_big(out, strlen(string), 4);
    g_string_append(out, string);
}

static void put_pair(GString *out, const char *key, uint64_t number)
{
    g_autofree char *value = g_strdup_printf("%" G_GUINT64_FORMAT, number);
    put_string(out, key);
    put_string(out, value);
}

/* A count of samples, and a time in seconds. */
static void put_metrics(GString *out, const HpcMakeRun *run)
{
    put_big(out, 2, 4);
    for (unsigned format = 1; format <= 2; format++) {
        put_string(out, format == 1 ? "SAMPLES" : "TIME (sec)");
        put_string(out, "a description");
        put_big(out, format, 3);
        put_big(out, 1, 13 + 8);
        put_string(out, "");
        put_string(out, "%g");
        put_big(out, 5, strcmp(run->format, "02short") == 0 ? 0 : 20);
    }
}

static void put_modules(GString *out)
{
    put_big(out, 2, 4);
    for (unsigned id = APP; id <= HPCRUN; id++) {
        put_big(out, id, 2);
        put_string(out, id == APP ? "/bin/app" : "/lib/libhpcrun.so");
        put_big(out, 0, 8);
    }
}

static uint64_t placeholder(const char *code)
{
    uint64_t offset = 0;
    for (size_t i = 0; i < 8; i++)
        offset = offset << 8 | (i < strlen(code) ? (uint8_t)code[i] : ' ');
    return offset;
}

#define QUARTER 0x3fd0000000000000U

/* Odd ids are leaves. Context 3 has 7 samples and a quarter of a second. */
static void put_node(GString *out, const HpcMakeRun *run, uint32_t id, uint32_t parent,
                     unsigned module, uint64_t offset)
{
    bool sections = run->format[1] == '4';
    put_big(out, id % 2, strcmp(run->format, "02typed") == 0 ? 2 : 0);
    put_big(out, id % 2 && !sections ? -id : id, 4);
    put_big(out, parent, 4);
    put_big(out, 9, run->logical ? 4 : 0);
    put_big(out, module, 2);
    put_big(out, offset, 8);
    put_big(out, 9, run->logical ? 16 : 0);
    put_big(out, sections ? 1 : id == 3 ? 7 : 0, sections ? !run->early : 8);
    put_big(out, id == 3 ? QUARTER : 0, sections ? 0 : 8);
}

static void put_nodes(GString *out, const HpcMakeRun *run)
{
    bool codes = run->format[1] == '4';
    put_big(out, 2 * (uint64_t)run->calls->len, 8);
    put_node(out, run, ROOT_ID, 0, 0, codes ? placeholder("^Primary") : 0);
    put_node(out, run, IDLE_CONTEXT, ROOT_ID, codes ? 0 : HPCRUN,
             codes ? placeholder("NoActvty") : 0x21761);
    for (uint32_t id = 2; id < 2 * run->calls->len; id++) {
        const HpcMakeCall *call = run->calls->pdata[id / 2];
        uint32_t parent = call->parent ? 2 * call->parent : ROOT_ID;
        if (call->name[0] == '@')
            put_node(out, run, id, parent, 0, placeholder(call->name + 1));
        else
            put_node(out, run, id, parent, APP,
                     0x1000 * call->function + (id % 2 ? 0 : CALL_OFFSET));
    }
}

static void put_values(GString *out, const HpcMakeLine *line)
{
    enum { THREAD = 3, GPU_CONTEXT = 5, GPU_STREAM = 6, LOGICAL_ONLY = 3 << 14 };
    bool gpu = line->tid >= FIRST_GPU_TID && line->tid < 2 * FIRST_GPU_TID;
    put_big(out, 1U + gpu, 2);
    if (gpu) {
        put_big(out, LOGICAL_ONLY | GPU_CONTEXT, 2);
        put_big(out, 1, 16);
    }
    put_big(out, LOGICAL_ONLY | (gpu ? GPU_STREAM : THREAD), 2);
    put_big(out, gpu ? line->tid - FIRST_GPU_TID : line->tid, 16);
    const uint64_t fields[][2] = {{2, 8}, {1, 4}, {7, 8}, {0, 2},          {QUARTER, 8},
                                  {1, 2}, {3, 4}, {0, 8}, {0x656e6421, 4}, {2, 8}};
    for (size_t i = 0; i < G_N_ELEMENTS(fields); i++)
        put_big(out, fields[i][0], (size_t)fields[i][1]);
}

/* Ends one section and starts the next. */
static GString *turn_section(GString *out, GString *footer)
{
    put_big(footer, out->len, 8);
    put_big(out, 0, -out->len % SECTION_SIZE);
    put_big(footer, out->len, 8);
    return out;
}

static void put_header_pairs(GString *out, const HpcMakeRun *run, HpcMakeLine *line)
{
    uint64_t range[2];
    time_range(run, &line, 1, range);
    bool sorted = true;
    for (guint i = 1; i < line->samples->len; i++)
        sorted &= g_array_index(line->samples, HpcMakeSample, i - 1).time <=
                  g_array_index(line->samples, HpcMakeSample, i).time;
    put_big(out, run->format[1] == '2' ? 5 : 6, 4);
    put_string(out, "job-id");
    put_string(out, run->job ? run->job : "");
    put_pair(out, "mpi-rank", (unsigned)MAX(line->rank, 0));
    put_pair(out, "thread-id", line->tid);
    put_pair(out, "trace-min-time", range[0]);
    put_pair(out, "trace-max-time", range[1]);
    if (run->format[1] == '3')
        put_pair(out, "trace-time-ordered", sorted);
    else if (run->format[1] == '4')
        put_pair(out, "trace-disorder", sorted ? 0 : 5);
}

static GString *make_profile(const HpcMakeRun *run, HpcMakeLine *line)
{
    GString *out = g_string_new(NULL);
    g_string_printf(out, "HPCRUN-profile____%.2s.00b", run->format);
    put_header_pairs(out, run, line);
    if (run->format[1] != '4') {
        put_big(g_string_append(out, "EPOCH___"), run->logical ? 1 : 0, 8);
        put_big(out, 0, 8 + 4 + 4);
        put_metrics(out, run);
        put_modules(out);
        put_nodes(out, run);
        return out;
    }
    g_autoptr(GString) footer = g_string_new(NULL);
    put_big(footer, 0, 8);
    put_modules(turn_section(out, footer));
    put_nodes(turn_section(out, footer), run);
    put_metrics(turn_section(out, footer), run);
    put_big(turn_section(out, footer), 0, 2);
    put_values(turn_section(out, footer), line);
    turn_section(out, footer);
    return g_string_append(g_string_append_len(out, footer->str, (gssize)footer->len), "HPCRUNsm");
}

void make_measurements(const HpcMakeRun *run)
{
    for (guint i = 0; i < run->lines->len; i++) {
        g_autofree char *name = file_name(run->lines->pdata[i], "hpcrun");
        save(run, name, make_profile(run, run->lines->pdata[i]));
    }
    make_traces(run);
    if (run->structs)
        make_structure(run);
}
