/* Databases of version 4, for hpctoolkit-make. */
#include <string.h>

#include "hpctoolkit-make.h"

enum { SECTIONS = 4, HEADER_SIZE = 16 + 16 * SECTIONS, CONTEXT_SIZE = 32, FUNCTION_SIZE = 40 };
enum { NODE = 1, RANK, THREAD, GPU_CONTEXT = 5, GPU_STREAM };

/* The one section that is read follows the header. */
static GString *begin_file(const char *tag)
{
    GString *out = g_string_new("HPCTOOLKIT");
    put_little(g_string_append(out, tag), 4, 2);
    for (unsigned i = 0; i < SECTIONS; i++) {
        put_little(out, 0, 8);
        put_little(out, HEADER_SIZE, 8);
    }
    return out;
}

static void set_pointer(GString *out, size_t at, uint64_t value)
{
    value = GUINT64_TO_LE(value);
    memcpy(out->str + at, &value, sizeof value);
}

/* Makes a section reach to what has been written so far. */
static void end_section(GString *out, size_t section)
{
    set_pointer(out, 16 + 16 * section, out->len - HEADER_SIZE);
}

static void put_context(GString *out, uint32_t id, const char flags[4])
{
    put_little(out, 0, 16);
    put_little(out, id, 4);
    put_little(g_string_append_len(out, flags, 4), 0, 8);
}

/* Under each function: a source line, which is sampled, and the functions that it calls. The first
 * function of a path is an entry. */
static void put_callees(GString *out, const HpcMakeCall *call, size_t own, size_t functions)
{
    size_t start = out->len;
    if (call->number != 0)
        put_context(out, 2 * call->number + 1, "\0\0\2\0");
    size_t first = out->len;
    size_t size = call->number ? CONTEXT_SIZE + 8 : CONTEXT_SIZE;
    for (guint i = 0; i < call->callees->len; i++) {
        const HpcMakeCall *callee = call->callees->pdata[i];
        size_t function = functions + (size_t)callee->function * FUNCTION_SIZE;
        put_context(out, 2 * callee->number, call->number ? "\1\1\0\1" : "\1\0\0\0");
        if (call->number)
            put_little(out, function, 8);
        else
            memcpy(out->str + out->len - 8, out->str + function, 8);
    }
    if (call->number)
        set_pointer(out, own, out->len - start);
    set_pointer(out, call->number ? own + 8 : own, start);
    for (guint i = 0; i < call->callees->len; i++)
        put_callees(out, call->callees->pdata[i], first + i * size, functions);
}

/* The layout of early 2022 has no entries and smaller contexts, and callees precede their callers.
 * Returns the offset of the contexts under `call`. */
static size_t put_early_callees(GString *out, const HpcMakeCall *call, size_t functions)
{
    g_autoptr(GString) own = g_string_new(NULL);
    for (guint i = 0; i < call->callees->len; i++) {
        const HpcMakeCall *callee = call->callees->pdata[i];
        size_t children = put_early_callees(out, callee, functions);
        put_little(own, out->len - children, 8);
        put_little(own, children, 8);
        put_little(own, 2 * (uint64_t)callee->number, 4);
        g_string_append_len(own, "\1\1\0\1", 4);
        put_little(own, functions + (size_t)callee->function * FUNCTION_SIZE, 8);
    }
    if (call->number != 0) {
        put_little(own, 0, 16);
        put_little(own, 2 * call->number + 1, 4);
        g_string_append_len(own, "\0\0\2\0", 4);
    }
    g_string_append_len(out, own->str, (gssize)own->len);
    return out->len - own->len;
}

/* A function named ? has only its module and offset. */
static void make_meta(const HpcMakeRun *run)
{
    const HpcMakeCall *root = run->calls->pdata[0];
    GString *out = begin_file("meta");
    put_little(out, 0, 8);
    put_little(out, root->callees->len, 2);
    put_little(out, CONTEXT_SIZE, 6);
    size_t module = out->len;
    put_little(out, 0, 8);
    put_little(out, module + 16, 8);
    g_string_append_len(out, "/bin/app\0\0\0\0\0\0\0", 16);
    size_t functions = out->len;
    for (guint i = 0; i < run->functions->len; i++) {
        put_little(out, 0, 8);
        put_little(out, module, 8);
        put_little(out, 0x1000 * (uint64_t)i, FUNCTION_SIZE - 16);
    }
    for (guint i = 0; i < run->functions->len; i++) {
        const char *name = run->functions->pdata[i];
        if (strcmp(name, "?") != 0)
            set_pointer(out, functions + (size_t)i * FUNCTION_SIZE, out->len);
        g_string_append_c(g_string_append(out, name), '\0');
    }
    if (run->early) {
        put_little(out, 0, -out->len % 8);
        size_t roots = put_early_callees(out, root, functions);
        set_pointer(out, HEADER_SIZE, out->len - roots);
        set_pointer(out, HEADER_SIZE + 8, roots);
    } else {
        put_callees(out, root, HEADER_SIZE, functions);
    }
    end_section(out, 3);
    save(run, "meta.db", g_string_append(out, "_meta.db"));
}

static void put_element(GString *out, unsigned kind, unsigned id)
{
    put_little(out, kind, 2);
    put_little(out, kind == NODE, 2);
    put_little(out, kind == NODE ? 0 : id, 4);
    put_little(out, id, 8);
}

static void make_profiles(const HpcMakeRun *run)
{
    enum { PROFILE_SIZE = 48 };
    GString *out = begin_file("prof");
    put_little(out, HEADER_SIZE + 16, 8);
    put_little(out, run->lines->len + 1, 4);
    put_little(out, PROFILE_SIZE, 4);
    put_little(out, 0, PROFILE_SIZE * (run->lines->len + (size_t)1));
    end_section(out, 0);
    for (guint i = 0; i < run->lines->len; i++) {
        const HpcMakeLine *line = run->lines->pdata[i];
        bool gpu = line->tid >= FIRST_GPU_TID;
        set_pointer(out, HEADER_SIZE + 16 + PROFILE_SIZE * (i + (size_t)1) + 32, out->len);
        put_little(out, 2U + gpu + (line->rank >= 0), 8);
        put_element(out, NODE, line->host);
        if (line->rank >= 0)
            put_element(out, RANK, (unsigned)line->rank);
        if (gpu)
            put_element(out, GPU_CONTEXT, 1);
        put_element(out, gpu ? GPU_STREAM : THREAD, line->tid % FIRST_GPU_TID);
    }
    save(run, "profile.db", g_string_append(out, "_prof.db"));
}

static void make_traces(const HpcMakeRun *run)
{
    enum { LINE_SIZE = 24 };
    GString *out = begin_file("trce");
    uint64_t range[2];
    time_range(run, (HpcMakeLine **)run->lines->pdata, run->lines->len, range);
    put_little(out, HEADER_SIZE + 32, 8);
    put_little(out, run->lines->len, 4);
    put_little(out, LINE_SIZE, 4 + 16 + LINE_SIZE * (size_t)run->lines->len);
    end_section(out, 0);
    for (guint i = 0; i < run->lines->len; i++) {
        const GArray *samples = ((const HpcMakeLine *)run->lines->pdata[i])->samples;
        size_t at = HEADER_SIZE + 32 + LINE_SIZE * (size_t)i;
        set_pointer(out, at, i + 1);
        set_pointer(out, at + 8, out->len);
        for (guint j = 0; j < samples->len; j++) {
            HpcMakeSample sample = g_array_index(samples, HpcMakeSample, j);
            put_little(out, sample.time, 8);
            put_little(out, sample.context == IDLE_CONTEXT ? 0 : sample.context, 4);
        }
        set_pointer(out, at + 16, out->len);
    }
    set_pointer(out, HEADER_SIZE + 16, range[0]);
    set_pointer(out, HEADER_SIZE + 24, range[1]);
    save(run, "trace.db", g_string_append(out, "trace.db"));
}

/* Only the number of context ids. */
static void make_cct(const HpcMakeRun *run)
{
    GString *out = begin_file("ctxt");
    put_little(out, 0, 8);
    put_little(out, 2 * (uint64_t)run->calls->len, 8);
    save(run, "cct.db", g_string_append(out, "__ctx.db"));
}

void make_version_4(const HpcMakeRun *run)
{
    make_meta(run);
    make_profiles(run);
    make_traces(run);
    make_cct(run);
}
