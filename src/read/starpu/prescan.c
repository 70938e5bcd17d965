#include "read/starpu/prescan.h"

#include "read/starpu/messages.h"

/* mpi_sync_clocks logs its own time for a barrier. That time is used only if it is closer than this
 * to the time of the record, in nanoseconds. */
#define BARRIER_TIME_MAX ((int64_t)3600 * 1000000000)

typedef struct {
    StarpuPrescan *prescan;
    Diagnostics *diag;
    MessageLog *logs; /* by input, or NULL if the messages are not needed */
    bool stop_early;  /* stop once the usual layouts are known */
} StarpuScanWork;

static void recording_free(void *data)
{
    StarpuRecording *recording = data;
    fxt_file_clear(&recording->file);
    text_pool_free(recording->names);
    g_free(recording);
}

void starpu_prescan_free(StarpuPrescan *prescan)
{
    g_ptr_array_unref(prescan->files);
    g_ptr_array_unref(prescan->recordings);
    g_free(prescan);
}

int64_t barrier_time(const StarpuEventFormats *formats, const FxtEvent *event)
{
    int64_t exact = (int64_t)fxt_word(event, formats->barrier_time);
    bool usable = exact > 0 && event->word_size == 8 && ABS(exact - event->time) < BARRIER_TIME_MAX;
    return usable ? exact : event->time;
}

static void recording_read_rank(StarpuRecording *recording, const StarpuEventFormats *formats,
                                const FxtEvent *event)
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
    recording->barriers[recording->barrier_count++] = barrier_time(formats, event);
}

static void scan_records(const StarpuScanWork *scan, StarpuRecording *recording, FxtCursor *cursor,
                         StarpuMessageLog *messages)
{
    StarpuLayouts *layouts = &recording->layouts;
    StarpuEventFormats formats;
    starpu_formats_init(&formats, layouts);
    bool suffice = false;
    int64_t last = recording->file.last;
    for (const FxtEvent *event = &cursor->event; fxt_next(cursor);) {
        last = MAX(last, event->time);
        if (G_LIKELY(suffice && event->code < CODE_MPI_START && event->code != CODE_COPY_START))
            continue;
        recording->file.first = MIN(recording->file.first, event->time);
        if (layouts_observe(layouts, event))
            starpu_formats_init(&formats, layouts);
        recording->windowed |= event->code == FXT_KEY_CHANGE;
        if (event->code == CODE_MPI_START || event->code == CODE_MPI_BARRIER)
            recording_read_rank(recording, &formats, event);
        messages->rank = recording->file.number;
        if (messages->log && recording->has_rank)
            starpu_messages_add(messages, &formats, cursor, event->time);
        if (suffice || !layouts_suffice(layouts))
            continue;
        suffice = true;
        if (scan->stop_early && !formats.revision.prefetch_is_ambiguous)
            break;
    }
    recording->file.last = last;
    recording->damaged = cursor->damaged;
}

static void scan_file(void *data, size_t index)
{
    const StarpuScanWork *scan = data;
    StarpuRecording *recording = scan->prescan->recordings->pdata[index];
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
    StarpuRecording *recording = ((const StarpuScanWork *)data)->prescan->recordings->pdata[index];
    StarpuRecording found = *recording;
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
static void drop_faulty(StarpuPrescan *prescan, Diagnostics *diag)
{
    GPtrArray *recordings = prescan->recordings;
    for (guint i = recordings->len; i-- > 0;) {
        const StarpuRecording *recording = recordings->pdata[i];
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
    int left = (*(const StarpuRecording *const *)a)->file.number;
    int right = (*(const StarpuRecording *const *)b)->file.number;
    return (left > right) - (left < right);
}

/* Files without a rank take the lowest numbers that are free. */
static void number_recordings(StarpuPrescan *prescan, Diagnostics *diag)
{
    GPtrArray *recordings = prescan->recordings;
    g_autoptr(GHashTable) taken = g_hash_table_new(g_int_hash, g_int_equal);
    for (guint i = 0; i < recordings->len; i++) {
        StarpuRecording *recording = recordings->pdata[i];
        if (!recording->has_rank)
            continue;
        const StarpuRecording *rival = g_hash_table_lookup(taken, &recording->file.number);
        if (rival)
            diag_fail(diag, T2P_ERROR_FAILED, "%s and %s are both rank %d; give only one of them",
                      rival->file.input->path, recording->file.input->path, rival->file.number);
        g_hash_table_insert(taken, &recording->file.number, recording);
    }
    int next = 0;
    for (guint i = 0; i < recordings->len; i++) {
        StarpuRecording *recording = recordings->pdata[i];
        while (g_hash_table_contains(taken, &next))
            next++;
        if (!recording->has_rank)
            recording->file.number = next++;
    }
    g_ptr_array_sort(recordings, rank_compare);

    const StarpuRecording *highest = recordings->pdata[recordings->len - 1];
    int width = g_snprintf(NULL, 0, "%d", highest->file.number);
    for (guint i = 0; i < recordings->len && recordings->len > 1; i++) {
        FxtFile *file = &((StarpuRecording *)recordings->pdata[i])->file;
        g_snprintf(file->prefix, sizeof file->prefix, "%0*d_", width, file->number);
    }
}

static void check_all_ranks(const StarpuPrescan *prescan, Diagnostics *diag)
{
    const GPtrArray *recordings = prescan->recordings;
    const StarpuRecording *first = recordings->pdata[0];
    if (first->world_size <= (int)recordings->len)
        return;
    int missing = 0;
    while (missing < (int)recordings->len &&
           ((const StarpuRecording *)recordings->pdata[missing])->file.number == missing)
        missing++;
    Location location = input_location(first->file.input, NO_OFFSET);
    diag_add(diag, DIAG_WARNING, &location,
             "the run had %d ranks, of which %u %s given; add the others, starting with rank %d, "
             "to see all messages",
             first->world_size, recordings->len, recordings->len == 1 ? "is" : "are", missing);
}

static void scan_inputs(StarpuPrescan *prescan, ReadContext *context, const GPtrArray *inputs,
                        Sorter *messages, bool every_layout)
{
    g_autofree MessageLog *logs = g_new(MessageLog, inputs->len);
    g_autofree WorkItem *items = g_new(WorkItem, inputs->len);
    for (guint i = 0; i < inputs->len; i++) {
        const Input *input = inputs->pdata[i];
        StarpuRecording *recording = g_new(StarpuRecording, 1);
        *recording =
            (StarpuRecording){.file = {.input = input, .thread_pool = context->thread_pool},
                              .input_index = i,
                              .names = text_pool_new()};
        g_ptr_array_add(prescan->recordings, recording);
        logs[i] = messages_add_log(messages, i);
        items[i] = (WorkItem){.cost = input->size};
    }
    bool fits_clocks = context->options->clock == T2P_CLOCK_AUTO && inputs->len > 1;
    StarpuScanWork scan = {.prescan = prescan,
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

StarpuPrescan *starpu_prescan_new(ReadContext *context, const GPtrArray *inputs, bool every_layout)
{
    Diagnostics *diag = context->diag;
    g_autoptr(StarpuPrescan) prescan = g_new0(StarpuPrescan, 1);
    prescan->recordings = g_ptr_array_new_with_free_func(recording_free);
    prescan->files = g_ptr_array_new();
    g_autoptr(Sorter) messages = messages_new(context);
    scan_inputs(prescan, context, inputs, messages, every_layout);
    drop_faulty(prescan, diag);
    StarpuLayouts layouts = recordings_check_one_run(prescan->recordings, diag);
    prescan->is_starpu = layouts.is_starpu;
    starpu_formats_init(&prescan->formats, &layouts);
    number_recordings(prescan, diag);
    check_all_ranks(prescan, diag);
    if (!diag_check(diag))
        return NULL;
    for (guint i = 0; i < prescan->recordings->len; i++) {
        StarpuRecording *recording = prescan->recordings->pdata[i];
        recording->shard = i;
        g_ptr_array_add(prescan->files, &recording->file);
    }
    starpu_align_clocks(prescan, context, messages, inputs->len);
    return diag_failed(diag) ? NULL : g_steal_pointer(&prescan);
}
