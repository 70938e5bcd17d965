#include "read/starpu/survey.h"

#include "driver/shards.h"
#include "read/starpu/messages.h"

/* mpi_sync_clocks' own time of a barrier lies closer to the record's than this, in ns. */
#define BARRIER_TIME_MAX ((int64_t)3600 * 1000000000)

typedef struct {
    Survey *survey;
    Diagnostics *diag;
    RunWriter **run_writers; /* for messages, or NULL if they are not needed */
    bool stop_early;         /* once the usual layouts are known */
} Scan;

static void recording_free(void *data)
{
    Recording *recording = data;
    fxt_file_clear(&recording->file);
    text_pool_free(recording->names);
    g_free(recording);
}

void survey_free(Survey *survey)
{
    g_ptr_array_unref(survey->recordings);
    g_free(survey);
}

int64_t barrier_time(const Dialect *dialect, const FxtEvent *event)
{
    int64_t exact = (int64_t)fxt_word(event, dialect->barrier_time);
    bool usable = exact > 0 && event->word_size == 8 && ABS(exact - event->time) < BARRIER_TIME_MAX;
    return usable ? exact : event->time;
}

static void recording_read_rank(Recording *recording, const Dialect *dialect, const FxtEvent *event)
{
    if (!recording->has_rank && fxt_int(event, 0) >= 0) {
        recording->has_rank = true;
        recording->file.number = fxt_int(event, 0);
        recording->world_size = fxt_int(event, 1);
    }
    if (event->code != CODE_MPI_BARRIER || recording->barrier_count == 2)
        return;
    if (!recording->has_key)
        recording->key = fxt_word(event, 2);
    recording->has_key = true;
    recording->barriers[recording->barrier_count++] = barrier_time(dialect, event);
}

static void scan_records(const Scan *scan, Recording *recording, FxtCursor *cursor, MessageLog *log)
{
    Layouts *layouts = &recording->layouts;
    Dialect dialect;
    dialect_init(&dialect, layouts);
    bool suffice = false;
    int64_t last = recording->file.last;
    for (const FxtEvent *event = &cursor->event; fxt_next(cursor);) {
        last = MAX(last, event->time);
        if (G_LIKELY(suffice && event->code < CODE_MPI_START && event->code != CODE_COPY_START))
            continue;
        recording->file.first = MIN(recording->file.first, event->time);
        if (layouts_observe(layouts, event))
            dialect_init(&dialect, layouts);
        recording->windowed |= event->code == FXT_KEY_CHANGE;
        if (event->code == CODE_MPI_START || event->code == CODE_MPI_BARRIER)
            recording_read_rank(recording, &dialect, event);
        log->rank = recording->file.number;
        if (log->run_writer && recording->has_rank)
            message_log_add(log, &dialect, cursor, event->time);
        if (suffice || !layouts_suffice(layouts))
            continue;
        suffice = true;
        if (scan->stop_early && !dialect.revision.prefetch_is_ambiguous)
            break;
    }
    recording->file.last = last;
    recording->damaged = cursor->damaged;
}

static void scan_file(void *data, size_t index)
{
    const Scan *scan = data;
    Recording *recording = scan->survey->recordings->pdata[index];
    FxtCursor cursor;
    recording->fault = fxt_open_first(&cursor, &recording->file, scan->diag);
    MessageLog log;
    message_log_init(&log, scan->run_writers ? scan->run_writers[index] : NULL, MESSAGE_BRIEF,
                     (uint32_t)index, recording->file.first);
    if (!recording->fault)
        scan_records(scan, recording, &cursor, &log);
    if (log.run_writer)
        message_log_close(&log);
    fxt_close(&cursor);
}

static void serialize_scan(void *data, size_t index, Serializer *serializer)
{
    Recording *recording = ((const Scan *)data)->survey->recordings->pdata[index];
    Recording found = *recording;
    SERIALIZE(serializer, found);
    found.fault = g_intern_string(serialize_string(serializer, found.fault));
    const char *system = serialize_string(serializer, found.file.system);
    const char *host = serialize_string(serializer, found.file.host);
    if (!serializer->unpacking)
        return;
    found.file.input = recording->file.input;
    found.file.thread_pool = recording->file.thread_pool;
    found.file.system = g_strdup(system);
    found.file.host = g_strdup(host);
    found.names = recording->names;
    *recording = found;
}

static uint64_t cost_of_file(void *data, size_t index)
{
    return ((const FxtFile *)((const Scan *)data)->survey->recordings->pdata[index])->input->size;
}

/* A file without records is left out, as long as there are others. */
static void drop_faulty(Survey *survey, Diagnostics *diag)
{
    GPtrArray *recordings = survey->recordings;
    for (guint i = recordings->len; i-- > 0;) {
        const Recording *recording = recordings->pdata[i];
        const Input *input = recording->file.input;
        if (!recording->fault)
            continue;
        if (recordings->len == 1) {
            diag_fail(diag, T2P_ERROR_FAILED, "%s: %s", input->path, recording->fault);
            return;
        }
        Location location = input_location(input, NO_OFFSET);
        diag_add(diag, DIAG_DAMAGE, &location, "%s; it is left out", recording->fault);
        g_ptr_array_remove_index(recordings, i);
    }
}

static int rank_compare(const void *a, const void *b)
{
    int left = (*(const Recording *const *)a)->file.number;
    int right = (*(const Recording *const *)b)->file.number;
    return (left > right) - (left < right);
}

/* Files without a rank take the lowest numbers that are free. */
static void number_recordings(Survey *survey, Diagnostics *diag)
{
    GPtrArray *recordings = survey->recordings;
    g_autoptr(GHashTable) taken = g_hash_table_new(g_int_hash, g_int_equal);
    for (guint i = 0; i < recordings->len; i++) {
        Recording *recording = recordings->pdata[i];
        if (!recording->has_rank)
            continue;
        const Recording *rival = g_hash_table_lookup(taken, &recording->file.number);
        if (rival)
            diag_fail(diag, T2P_ERROR_FAILED, "%s and %s are both rank %d; give only one of them",
                      rival->file.input->path, recording->file.input->path, rival->file.number);
        g_hash_table_insert(taken, &recording->file.number, recording);
    }
    int next = 0;
    for (guint i = 0; i < recordings->len; i++) {
        Recording *recording = recordings->pdata[i];
        while (g_hash_table_contains(taken, &next))
            next++;
        if (!recording->has_rank)
            recording->file.number = next++;
    }
    g_ptr_array_sort(recordings, rank_compare);

    const Recording *highest = recordings->pdata[recordings->len - 1];
    int width = g_snprintf(NULL, 0, "%d", highest->file.number);
    for (guint i = 0; i < recordings->len && recordings->len > 1; i++) {
        FxtFile *file = recordings->pdata[i];
        g_snprintf(file->prefix, sizeof file->prefix, "%0*d_", width, file->number);
    }
}

static void check_all_ranks(const Survey *survey, Diagnostics *diag)
{
    const GPtrArray *recordings = survey->recordings;
    const Recording *first = recordings->pdata[0];
    if (first->world_size <= (int)recordings->len)
        return;
    int missing = 0;
    while (missing < (int)recordings->len &&
           ((const FxtFile *)recordings->pdata[missing])->number == missing)
        missing++;
    Location location = input_location(first->file.input, NO_OFFSET);
    diag_add(diag, DIAG_WARNING, &location,
             "the run had %d ranks, of which %u %s given; add the others, starting with rank %d, "
             "to see all messages",
             first->world_size, recordings->len, recordings->len == 1 ? "is" : "are", missing);
}

Survey *survey_new(T2pConversion *conversion, const GPtrArray *inputs, bool every_layout)
{
    Diagnostics *diag = conversion->diag;
    g_autoptr(Survey) survey = g_new0(Survey, 1);
    survey->recordings = g_ptr_array_new_with_free_func(recording_free);
    g_autoptr(Sorter) endpoints = sorter_new(conversion->thread_pool, conversion->store, diag);
    sorter_share(endpoints, conversion->comm);
    g_autofree RunWriter **run_writers = g_new(RunWriter *, inputs->len);
    g_autofree Recording **by_shard = g_new(Recording *, inputs->len);
    for (guint i = 0; i < inputs->len; i++) {
        by_shard[i] = g_new(Recording, 1);
        *by_shard[i] =
            (Recording){.file = {.input = inputs->pdata[i], .thread_pool = conversion->thread_pool},
                        .names = text_pool_new()};
        g_ptr_array_add(survey->recordings, by_shard[i]);
        run_writers[i] = sorter_add_run_writer(endpoints);
    }

    T2pClock mode = conversion->options->clock;
    diag_step(diag, "scanning", inputs_size(inputs));
    Scan scan = {.survey = survey,
                 .diag = diag,
                 .run_writers = mode == T2P_CLOCK_AUTO && inputs->len > 1 ? run_writers : NULL,
                 .stop_early = inputs->len == 1 && !every_layout};
    shards_run(conversion, &(Shards){.count = inputs->len,
                                     .data = &scan,
                                     .cost = cost_of_file,
                                     .run = scan_file,
                                     .serialize = serialize_scan});
    drop_faulty(survey, diag);
    Layouts layouts = recordings_check_one_run(survey->recordings, diag);
    survey->is_starpu = layouts.is_starpu;
    dialect_init(&survey->dialect, &layouts);
    number_recordings(survey, diag);
    check_all_ranks(survey, diag);
    if (!diag_check(diag))
        return NULL;
    for (guint i = 0; i < survey->recordings->len; i++)
        ((Recording *)survey->recordings->pdata[i])->shard = i;
    return survey_align(survey, conversion, endpoints, by_shard) ? g_steal_pointer(&survey) : NULL;
}
