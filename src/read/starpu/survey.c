#include "read/starpu/survey.h"

#include "read/starpu/messages.h"

/* mpi_sync_clocks' own time of a barrier lies closer to the record's than this, in ns. */
#define BARRIER_TIME_MAX ((int64_t)3600 * 1000000000)

typedef struct {
    Survey *survey;
    Diagnostics *diag;
    MessageLog *logs; /* by input, or NULL if the messages are not needed */
    bool stop_early;  /* once the usual layouts are known */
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
    g_ptr_array_unref(survey->files);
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

static void scan_records(const Scan *scan, Recording *recording, FxtCursor *cursor,
                         StarpuMessageLog *messages)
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
        messages->rank = recording->file.number;
        if (messages->log && recording->has_rank)
            starpu_messages_add(messages, &dialect, cursor, event->time);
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
    MessageLog *log = scan->logs ? &scan->logs[index] : NULL;
    StarpuMessageLog messages;
    starpu_messages_init(&messages, log, 0);
    if (log)
        log->origin = recording->file.first;
    if (!recording->fault)
        scan_records(scan, recording, &cursor, &messages);
    if (log) {
        starpu_messages_flush(&messages);
        run_writer_close(log->run_writer);
    }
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
        FxtFile *file = &((Recording *)recordings->pdata[i])->file;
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
           ((const Recording *)recordings->pdata[missing])->file.number == missing)
        missing++;
    Location location = input_location(first->file.input, NO_OFFSET);
    diag_add(diag, DIAG_WARNING, &location,
             "the run had %d ranks, of which %u %s given; add the others, starting with rank %d, "
             "to see all messages",
             first->world_size, recordings->len, recordings->len == 1 ? "is" : "are", missing);
}

static void scan_inputs(Survey *survey, ReadContext *context, const GPtrArray *inputs,
                        Sorter *messages, bool every_layout)
{
    g_autofree MessageLog *logs = g_new(MessageLog, inputs->len);
    g_autofree WorkItem *items = g_new(WorkItem, inputs->len);
    for (guint i = 0; i < inputs->len; i++) {
        const Input *input = inputs->pdata[i];
        Recording *recording = g_new(Recording, 1);
        *recording = (Recording){.file = {.input = input, .thread_pool = context->thread_pool},
                                 .input_index = i,
                                 .names = text_pool_new()};
        g_ptr_array_add(survey->recordings, recording);
        logs[i] = messages_add_log(messages, i);
        items[i] = (WorkItem){.cost = input->size};
    }
    bool fits_clocks = context->options->clock == T2P_CLOCK_AUTO && inputs->len > 1;
    Scan scan = {.survey = survey,
                 .diag = context->diag,
                 .logs = fits_clocks ? logs : NULL,
                 .stop_early = inputs->len == 1 && !every_layout};
    diag_step(context->diag, "scanning", inputs_size(inputs));
    read_prescan(context, &(Work){.items = items,
                                  .count = inputs->len,
                                  .data = &scan,
                                  .run = scan_file,
                                  .serialize = serialize_scan});
}

Survey *survey_new(ReadContext *context, const GPtrArray *inputs, bool every_layout)
{
    Diagnostics *diag = context->diag;
    g_autoptr(Survey) survey = g_new0(Survey, 1);
    survey->recordings = g_ptr_array_new_with_free_func(recording_free);
    survey->files = g_ptr_array_new();
    g_autoptr(Sorter) messages = messages_new(context);
    scan_inputs(survey, context, inputs, messages, every_layout);
    drop_faulty(survey, diag);
    Layouts layouts = recordings_check_one_run(survey->recordings, diag);
    survey->is_starpu = layouts.is_starpu;
    dialect_init(&survey->dialect, &layouts);
    number_recordings(survey, diag);
    check_all_ranks(survey, diag);
    if (!diag_check(diag))
        return NULL;
    for (guint i = 0; i < survey->recordings->len; i++) {
        Recording *recording = survey->recordings->pdata[i];
        recording->shard = i;
        g_ptr_array_add(survey->files, &recording->file);
    }
    survey_align(survey, context, messages, inputs->len);
    return diag_failed(diag) ? NULL : g_steal_pointer(&survey);
}
