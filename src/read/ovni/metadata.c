/* Reads the metadata of a stream from its path and its JSON files, in all five layouts.
 *
 * Before 1.11 a stream is loom.NAME/proc.PID/thread.TID, from 1.1 with the suffix .obs. Its
 * process has a metadata.json and, from 1.5, its thread has a thread.TID.json. From 1.11 it is
 * stream.obs, in any directory, and stream.json holds all of its metadata. */
#include <json.h>

#include "read/ovni/trace.h"
#include "util/memory.h"
#include "util/path.h"
#include "util/text.h"

enum { JSON_MAX = 64 << 20, VERSION_LATEST = 3 };

G_DEFINE_AUTOPTR_CLEANUP_FUNC(json_object, json_object_put)

typedef struct {
    OvniTrace *trace;
    OvniThreadFile *file;
    Location location;
} OvniMetadataLoader;

#define DISAGREE(loader, what) \
    diag_add((loader)->trace->context->diag, DIAG_WARNING, &(loader)->location, \
             "its metadata disagrees with an earlier stream's on " what ", and is overruled")

static json_object *parse(const char *text, size_t length, const char **fault)
{
    json_tokener *tokener = json_tokener_new();
    size_t skipped = g_str_has_prefix(text, "\xef\xbb\xbf") ? 3 : 0;
    json_object *root = json_tokener_parse_ex(tokener, text + skipped, (int)(length + 1 - skipped));
    *fault = json_tokener_error_desc(json_tokener_get_error(tokener));
    json_tokener_free(tokener);
    return root;
}

/* NULL unless `object` has such a member, and of this type. */
static json_object *member(const json_object *object, const char *name, json_type type)
{
    json_object *found = NULL;
    json_object_object_get_ex(object, name, &found);
    return json_object_is_type(found, type) ? found : NULL;
}

static int number(const json_object *object, const char *name, int otherwise)
{
    json_object *found = member(object, name, json_type_int);
    found = found ? found : member(object, name, json_type_double);
    return found && json_object_get_int(found) >= 0 ? json_object_get_int(found) : otherwise;
}

static const char *string(const json_object *object, const char *name)
{
    return json_object_get_string(member(object, name, json_type_string));
}

/* Loads the JSON file `name` beside the stream. Returns NULL unless `*state` becomes
 * METADATA_READ. A file that is not JSON or lacks the member `key` is reported as corrupt. */
static json_object *load(const OvniMetadataLoader *loader, const char *name, const char *key,
                         OvniMetadataState *state)
{
    ReadContext *context = loader->trace->context;
    g_autofree char *directory = g_path_get_dirname(loader->location.path);
    g_autofree char *path = g_build_filename(directory, name, NULL);
    size_t length;
    g_autofree char *text = source_load(path, JSON_MAX, &length, context->files, context->diag);
    *state = text ? METADATA_CORRUPT : METADATA_MISSING;
    if (!text)
        return NULL;
    const char *fault;
    g_autoptr(json_object) root = parse(text, length, &fault);
    if (json_object_object_get_ex(root, key, NULL)) {
        *state = METADATA_READ;
        return g_steal_pointer(&root);
    }
    g_autofree char *cause = root          ? g_strdup_printf("it has no member \"%s\"", key)
                             : length == 0 ? g_strdup("the file is empty")
                             : strlen(text) < length
                                 ? g_strdup("the file holds zero bytes instead of text")
                                 : g_strdup_printf("not valid JSON (%s)", fault);
    diag_add(context->diag, DIAG_DAMAGE,
             &(Location){.path = path, .order = loader->location.order, .offset = NO_OFFSET},
             "%s; the stream is read without this metadata", cause);
    return NULL;
}

static void load_cpus(const OvniMetadataLoader *loader, const json_object *list)
{
    GArray *cpus = loader->file->process->loom->cpus;
    for (size_t i = 0; list && i < json_object_array_length(list); i++) {
        const json_object *cpu = json_object_array_get_idx(list, i);
        int index = number(cpu, "index", CPUS_MAX);
        int id = number(cpu, "phyid", index);
        if (index >= CPUS_MAX) {
            diag_add(loader->trace->context->diag, DIAG_WARNING, &loader->location,
                     "its metadata has a CPU without an index below %d, which is left out",
                     CPUS_MAX);
            continue;
        }
        while (cpus->len <= (guint)index)
            g_array_append_vals(cpus, &(int){NO_CPU}, 1);
        int *known = &g_array_index(cpus, int, index);
        if (*known == NO_CPU)
            *known = id;
        else if (*known != id)
            DISAGREE(loader, "a CPU");
    }
}

static void load_process(const OvniMetadataLoader *loader, const json_object *object,
                         const char *cpus)
{
    OvniProcess *process = loader->file->process;
    int app = number(object, "app_id", process->app);
    int rank = number(object, "rank", process->rank);
    process->app = process->app ? process->app : app;
    process->rank = process->rank != NO_RANK ? process->rank : rank;
    process->rank_count = number(object, "nranks", process->rank_count);
    if (app != process->app || rank != process->rank)
        DISAGREE(loader, "the application or rank");
    load_cpus(loader, member(object, cpus, json_type_array));
}

static void load_requirements(const OvniMetadataLoader *loader, const json_object *required)
{
    for (OvniModelId id = 0; id < MODELS; id++) {
        const char *needed = string(required, models[id].name);
        if (!needed || !model_exists(id, loader->file->version))
            continue;
        loader->trace->models |= 1U << id;
        if (g_ascii_strtoull(needed, NULL, 10) > models[id].major)
            diag_add(loader->trace->context->diag, DIAG_WARNING, &loader->location,
                     "it needs version %s of the %s model, and is read as version %u", needed,
                     models[id].name, models[id].major);
    }
}

static void load_mark(const OvniMetadataLoader *loader, OvniMark *mark,
                      const json_object *definition)
{
    const char *raw = string(definition, "title");
    g_autofree char *title = raw ? text_clean(raw) : NULL;
    bool stacked = g_strcmp0(string(definition, "chan_type"), "stack") == 0;
    if (!mark->defined)
        *mark = (OvniMark){.title = g_strdup(title),
                           .defined = true,
                           .stacked = stacked,
                           .labels =
                               g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, g_free)};
    bool agrees = g_strcmp0(title, mark->title) == 0 && stacked == mark->stacked;
    json_object *labels = member(definition, "labels", json_type_object);
    json_object_iter label;
    if (labels) {
        json_object_object_foreachC(labels, label)
        {
            gint64 value;
            if (!json_object_is_type(label.val, json_type_string) ||
                !g_ascii_string_to_signed(label.key, 10, G_MININT64, G_MAXINT64, &value, NULL))
                continue;
            g_autofree char *name = text_clean(json_object_get_string(label.val));
            const char *known = g_hash_table_lookup(mark->labels, &value);
            agrees &= !known || strcmp(known, name) == 0;
            if (!known)
                g_hash_table_insert(mark->labels, memory_copy(&value, sizeof value),
                                    g_steal_pointer(&name));
        }
    }
    if (!agrees)
        DISAGREE(loader, "a mark");
}

/* Marks and counters are the members "0", "1" and so on. */
static const json_object *numbered(const json_object *object, unsigned index)
{
    char name[NUMBER_ROOM + TEXT_SLACK];
    *put_unsigned(name, index) = '\0';
    return member(object, name, json_type_object);
}

static void load_nosv(const OvniMetadataLoader *loader, const json_object *nosv)
{
    OvniTrace *trace = loader->trace;
    const json_object *able = member(nosv, "can_breakdown", json_type_boolean);
    const Input **first_stream = able ? &trace->no_breakdown : &trace->doubtful_breakdown;
    if (!*first_stream && !json_object_get_boolean(able))
        *first_stream = loader->file->stream.source.input;
    const json_object *counters = member(nosv, "hwc", json_type_object);
    const char *name;
    while (trace->counters->len < COUNTERS_MAX &&
           (name = string(numbered(counters, trace->counters->len), "name")))
        g_ptr_array_add(trace->counters, text_clean(name));
}

static void load_thread(const OvniMetadataLoader *loader, const json_object *root)
{
    OvniTrace *trace = loader->trace;
    const json_object *ovni = member(root, "ovni", json_type_object);
    const char *library = string(member(ovni, "lib", json_type_object), "version");
    if (library && !trace->library)
        trace->library = text_clean(library);
    if (library && loader->file->version == OVNI_VERSION_1_5 && strverscmp(library, "1.7") >= 0)
        loader->file->version = OVNI_VERSION_1_7;
    loader->file->finished = number(ovni, "finished", 0) == 1;
    const json_object *required = member(ovni, "require", json_type_object);
    trace->models_unstated |= !required;
    load_requirements(loader, required);
    const json_object *marks = member(ovni, "mark", json_type_object);
    for (unsigned type = 0; marks && type < MARK_TYPES; type++)
        if (numbered(marks, type))
            load_mark(loader, &trace->marks[type], numbered(marks, type));
    load_nosv(loader, member(root, "nosv", json_type_object));
}

/* What follows `prefix` in the last part of the path that starts so, or "". */
static const char *path_suffix(char **parts, const char *prefix)
{
    const char *rest = "";
    for (; *parts; parts++)
        rest = g_str_has_prefix(*parts, prefix) ? *parts + strlen(prefix) : rest;
    return rest;
}

static int path_number(char **parts, const char *prefix)
{
    return (int)MIN(g_ascii_strtoull(path_suffix(parts, prefix), NULL, 10), G_MAXINT);
}

/* For a stream whose name starts with "thread.", as before 1.11. */
static OvniVersion version_by_name(const OvniThreadFile *file, const char *name)
{
    if (strstr(name, ".obs"))
        return file->metadata == METADATA_MISSING ? OVNI_VERSION_1_1 : OVNI_VERSION_1_5;
    return file->stream.has_header ? OVNI_VERSION_1_0
           : file->stream.headless ? OVNI_VERSION_2021
                                   : OVNI_VERSION_UNKNOWN;
}

/* The first stream of a process loads its metadata.json. */
static void load_old_process(const OvniMetadataLoader *loader)
{
    OvniThreadFile *file = loader->file;
    OvniProcess *process = file->process;
    if (process->files->len == 0) {
        g_autoptr(json_object) root = load(loader, "metadata.json", "app_id", &process->metadata);
        process->metadata_version = number(root, "version", 0);
        load_process(loader, root, "cpus");
    }
    if (file->version == OVNI_VERSION_1_1 && process->metadata_version > 1)
        file->version = OVNI_VERSION_1_5;
}

bool metadata_load(OvniTrace *trace, OvniThreadFile *file)
{
    const Input *input = file->stream.source.input;
    OvniMetadataLoader loader = {
        .trace = trace, .file = file, .location = input_location(input, NO_OFFSET)};
    g_autofree char *whole = path_normalize(input->path, NULL);
    g_auto(GStrv) parts = g_strsplit(whole, "/", 0);
    const char *name = strrchr(whole, '/') + 1;
    file->tid = path_number(parts, "thread.");
    bool old = g_str_has_prefix(name, "thread.");
    g_autofree char *own =
        old ? g_strdup_printf("thread.%d.json", file->tid) : g_strdup("stream.json");
    g_autoptr(json_object) root = load(&loader, own, "ovni", &file->metadata);
    file->version = old                                            ? version_by_name(file, name)
                    : root || g_str_has_prefix(name, "stream.obs") ? OVNI_VERSION_1_11
                    : file->stream.headless                        ? OVNI_VERSION_2021
                                                                   : OVNI_VERSION_UNKNOWN;
    if (number(root, "version", 0) > VERSION_LATEST)
        diag_add(trace->context->diag, DIAG_WARNING, &loader.location,
                 "its metadata has version %d, and is read as version %d",
                 number(root, "version", 0), VERSION_LATEST);

    const json_object *ovni = member(root, "ovni", json_type_object);
    if (string(ovni, "part") && strcmp(string(ovni, "part"), "thread") != 0)
        return false;
    const char *loom = string(ovni, "loom");
    file->tid = number(ovni, "tid", file->tid);
    file->process = ovni_trace_process(trace, loom ? loom : path_suffix(parts, "loom."),
                                       number(ovni, "pid", path_number(parts, "proc.")), input);
    load_thread(&loader, root);
    load_process(&loader, ovni, "loom_cpus");
    if (old)
        load_old_process(&loader);
    return true;
}
