/* ovni traces: see docs/ovni.md. */
#include "read/reader.h"

#include "driver/shards.h"
#include "read/ovni/breakdown.h"
#include "read/ovni/dump.h"

/* What the buffers of all streams may take, and the bounds for one. */
enum { BUFFERS = 16 << 20, BUFFER_MIN = 2 << 10, BUFFER_MAX = 128 << 10 };

static bool is_in(const uint8_t *head, size_t length, const char *text)
{
    return memmem(head, length, text, strlen(text)) != NULL;
}

static bool is_stream(const uint8_t *head, size_t length)
{
    return obs_has_header(head, length, false) || obs_has_header(head, length, true) ||
           obs_is_headless(head, length);
}

/* The earliest metadata has no version. */
static bool is_metadata(const uint8_t *head, size_t length)
{
    if (is_in(head, MIN(length, 32), "\"version\""))
        return is_in(head, length, "\"ovni\"") || is_in(head, length, "\"app_id\"");
    return is_in(head, MIN(length, 32), "\"app_id\"") &&
           (is_in(head, length, "\"nranks\"") || is_in(head, length, "\"phyid\""));
}

/* Metadata is found by its place beside a stream. It is recognised so that a missing stream shows,
 * and so that no output replaces it. */
static bool recognises(const uint8_t *head, size_t length)
{
    return is_stream(head, length) || (length > 0 && *head == '{' && is_metadata(head, length));
}

#ifdef HAVE_JSON_C
static void describe(const System *system)
{
    static const char *const eras[] = {[ERA_UNKNOWN] = "of an unknown release, read as 1.14",
                                       [ERA_2021] = "from before its first release",
                                       [ERA_1_0] = "1.0",
                                       [ERA_1_1] = "1.1 to 1.4",
                                       [ERA_1_5] = "1.5 to 1.10",
                                       [ERA_1_7] = "1.7 to 1.10",
                                       [ERA_1_11] = "1.11 or later"};
    Diagnostics *diag = system->conversion->diag;
    g_autoptr(GString) names = g_string_new(NULL);
    for (ModelId id = 0; id < MODELS; id++)
        if (system->models & 1U << id)
            g_string_append_printf(names, "%s%s", names->len ? ", " : "", models[id].name);
    Era era = system->era_known ? system->era : ERA_UNKNOWN;
    diag_add_info(diag, "Format", "ovni %s", system->library ? system->library : eras[era]);
    diag_add_info(diag, "Models", "%s", names->str);
    diag_add_info(diag, "Looms", "%u", system->looms->len);
    diag_add_info(diag, "Streams", "%u", system->files->len);
    StalledRun run = {
        .location = input_location(((const Loom *)system->looms->pdata[0])->input, NO_OFFSET),
        .duration = system->duration,
        .buffers = system->files->len,
        .advice = "record fewer events, or set OVNI_TMPDIR to a fast local directory"};
    stalls_report(&system->flushes, &run, diag);
}

static void replay_loom(void *data, size_t index)
{
    Replay *replay = (Replay *)data + index;
    const System *system = replay->catalogue->system;
    size_t at_once = MIN(thread_pool_size(system->conversion->thread_pool), system->looms->len);
    replay_run(replay, CLAMP(BUFFERS / at_once / replay->thread_count, BUFFER_MIN, BUFFER_MAX));
}

static void read_trace(T2pConversion *conversion, const GPtrArray *inputs)
{
    g_autoptr(System) system = system_new(conversion, inputs);
    if (!system)
        return;
    describe(system);
    g_autoptr(Catalogue) catalogue = catalogue_new(system);
    g_autofree Replay *replays = g_new(Replay, system->looms->len);
    Breakdowns *breakdowns = breakdowns_new(catalogue);
    g_autofree unsigned *owners = g_new(unsigned, system->looms->len);
    int64_t cpu_rows = 0;
    for (guint i = 0; i < system->looms->len; i++) {
        replay_init(&replays[i], catalogue, i, &cpu_rows);
        if (breakdowns)
            breakdowns_attach(breakdowns, &replays[i]);
        owners[i] = replays[i].loom->owner;
        if (owners[i] != conversion->comm->rank)
            replay_clear(&replays[i]);
    }
    diag_step(conversion->diag, "reading", diag_count_events(conversion->diag, 0));
    shards_run_assigned(conversion,
                        &(Shards){.count = system->looms->len, .data = replays, .run = replay_loom},
                        owners);
    Location location = input_location(inputs->pdata[0], NO_OFFSET);
    for (ModelId model = 0; model < TASK_MODELS; model++)
        catalogue_check_numbers(catalogue, model, &location);
    if (breakdowns)
        breakdowns_finish(breakdowns);
}

static void dump_trace(T2pConversion *conversion, const GPtrArray *inputs, Dump *dump)
{
    System *system = system_new(conversion, inputs);
    if (!system)
        return;
    dump_keep(dump, system, (GDestroyNotify)system_free);
    diag_step(conversion->diag, "reading", diag_count_events(conversion->diag, 0));
    ovni_dump(system, dump);
}

#endif

#define THREAD_NAME "(loom\\.[^/]+/)?(proc\\.[0-9]+/)?thread\\.[0-9]+"

const Reader ovni_reader = {
    .name = "ovni",
    .description = "ovni traces, from 2021 to 1.14",
    .recognises = recognises,
    .names = {.members = THREAD_NAME "(\\.obs|/stream\\.obs)?",
              .side_files = THREAD_NAME "(\\.json|/stream\\.json)|proc\\.[0-9]+/metadata\\.json",
              .identify = true,
              .resynchronises = true},
#ifdef HAVE_JSON_C
    .read = read_trace,
    .dump = dump_trace,
    .distributed = true,
#else
    .lacks = "json-c",
#endif
};
