/* ovni traces: see docs/ovni.md. */
#include "read/reader.h"

#include "read/ovni/breakdown.h"
#include "read/ovni/dump.h"
#include "read/shards.h"

/* What the buffers of all streams may take, and the bounds for one. */
enum { BUFFERS = 16 << 20, BUFFER_LEAST = 2 << 10, BUFFER_MOST = 128 << 10 };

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
    Report *report = system->conversion->report;
    g_autoptr(GString) names = g_string_new(NULL);
    for (ModelId id = 0; id < MODELS; id++)
        if (system->models & 1U << id)
            g_string_append_printf(names, "%s%s", names->len ? ", " : "", models[id].name);
    Era era = system->era_known ? system->era : ERA_UNKNOWN;
    report_fact(report, "Format", "ovni %s", system->library ? system->library : eras[era]);
    report_fact(report, "Models", "%s", names->str);
    report_fact(report, "Looms", "%u", system->looms->len);
    report_fact(report, "Streams", "%u", system->files->len);
    StalledRun run = {
        .place = input_place(((const Loom *)system->looms->pdata[0])->input, NO_OFFSET),
        .duration = system->duration,
        .buffers = system->files->len,
        .advice = "record fewer events, or set OVNI_TMPDIR to a fast local directory"};
    stalls_report(&system->flushes, &run, report);
}

static void replay_loom(void *data, size_t index)
{
    Replay *replay = (Replay *)data + index;
    const System *system = replay->catalogue->system;
    size_t at_once = MIN(crew_size(system->conversion->crew), system->looms->len);
    replay_run(replay, CLAMP(BUFFERS / at_once / replay->thread_count, BUFFER_LEAST, BUFFER_MOST));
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
        if (owners[i] != conversion->team->rank)
            replay_clear(&replays[i]);
    }
    report_step(conversion->report, "reading", report_count_events(conversion->report, 0));
    shards_run_dealt(conversion, &(Shards){system->looms->len, replays, .run = replay_loom},
                     owners);
    Place place = input_place(inputs->pdata[0], NO_OFFSET);
    for (ModelId model = 0; model < TASK_MODELS; model++)
        catalogue_check_numbers(catalogue, model, &place);
    if (breakdowns)
        breakdowns_finish(breakdowns);
}

static void dump_trace(T2pConversion *conversion, const GPtrArray *inputs, Dump *dump)
{
    System *system = system_new(conversion, inputs);
    if (!system)
        return;
    dump_keep(dump, system, (GDestroyNotify)system_free);
    report_step(conversion->report, "reading", report_count_events(conversion->report, 0));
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
    .spreads = true,
#else
    .lacks = "json-c",
#endif
};
