#include "pass/trim.h"

#include "model/emitter.h"
#include "model/row_filter.h"
#include "model/stack.h"
#include "model/window.h"
#include "util/lock.h"

/* A track as one lane has shown it so far. */
typedef struct {
    Track *track;
    bool wanted;
    Stack open;
} TrimTrack;

/* One for each lane. */
typedef struct {
    Trim *trim;
    const RunWriter *run_writer; /* NULL if another process has it */
    Window window;
    int64_t past;       /* states and levels up to here are summed up at the window's start */
    Map by_track, ends; /* ends: the containers that links have named, by id, to their Verdict */
    GPtrArray *track_states; /* in the order in which they came, which no thread's timing changes */
    GByteArray *edges;       /* the records that open and close states at the window's edges */
} Trimmer;

typedef enum { VERDICT_UNKNOWN, VERDICT_DROP, VERDICT_KEEP } Verdict;

struct Trim {
    pthread_mutex_t mutex;
    const T2pOptions *options;
    Schema *schema;
    Sorter *records;
    Comm *comm;
    /* Of this pass. What cannot be told while reading takes a second, over what was stored. */
    T2pOptions choice; /* of rows */
    Window window;
    GPtrArray *trimmers; /* by lane; NULL for one without records */
};

static void track_state_free(void *data)
{
    TrimTrack *track_state = data;
    stack_clear(&track_state->open);
    g_free(track_state);
}

static void trimmer_free(void *data)
{
    Trimmer *trimmer = data;
    if (!trimmer)
        return;
    map_clear(&trimmer->by_track, NULL);
    map_clear(&trimmer->ends, NULL);
    g_ptr_array_unref(trimmer->track_states);
    g_byte_array_unref(trimmer->edges);
    g_free(trimmer);
}

static Trimmer *trim_run_writer(Trim *trim, size_t index, const RunWriter *run_writer)
{
    LOCK(&trim->mutex);
    g_ptr_array_set_size(trim->trimmers, (gint)MAX(trim->trimmers->len, index + 1));
    if (!trim->trimmers->pdata[index]) {
        Trimmer trimmer = {.trim = trim,
                           .run_writer = run_writer,
                           .window = trim->window,
                           .past = trim->window.start ? trim->window.start : -1,
                           .track_states = g_ptr_array_new_with_free_func(track_state_free),
                           .edges = g_byte_array_new()};
        trim->trimmers->pdata[index] = g_memdup2(&trimmer, sizeof trimmer);
    }
    return trim->trimmers->pdata[index];
}

/* Other lanes may be adding to the schema. */
static void *schema_item(Schema *schema, const GPtrArray *items, uint32_t id)
{
    LOCK(&schema->mutex);
    return items->pdata[id];
}

static TrimTrack *trimmer_add_track_state(Trimmer *trimmer, uint32_t id)
{
    Schema *schema = trimmer->trim->schema;
    TrimTrack *track_state = g_new0(TrimTrack, 1);
    track_state->track = schema_item(schema, schema->tracks, id);
    track_state->wanted = row_filter_keeps(&trimmer->trim->choice, track_state->track->container);
    map_add(&trimmer->by_track, id, track_state);
    g_ptr_array_add(trimmer->track_states, track_state);
    return track_state;
}

static inline TrimTrack *trimmer_track_state(Trimmer *trimmer, const Record *record)
{
    TrimTrack *track_state = map_get(&trimmer->by_track, record->track);
    return G_LIKELY(track_state) ? track_state : trimmer_add_track_state(trimmer, record->track);
}

static bool trimmer_wants_end(Trimmer *trimmer, uint32_t id)
{
    Verdict verdict = GPOINTER_TO_UINT(map_get(&trimmer->ends, id));
    if (verdict == VERDICT_UNKNOWN) {
        Schema *schema = trimmer->trim->schema;
        const Container *container = schema_item(schema, schema->containers, id);
        verdict = row_filter_keeps(&trimmer->trim->choice, container) ? VERDICT_KEEP : VERDICT_DROP;
        map_add(&trimmer->ends, id, GUINT_TO_POINTER(verdict));
    }
    return verdict == VERDICT_KEEP;
}

static bool trim_link(Trimmer *trimmer, Record *record)
{
    const Window *window = &trimmer->window;
    int64_t first = MIN(record->key, record->number);
    int64_t last = MAX(record->key, record->number);
    LinkData link;
    memcpy(&link, record->data, sizeof link);
    if (first >= window->end || (first < window->start && last <= window->start) ||
        !trimmer_wants_end(trimmer, record->value) ||
        !trimmer_wants_end(trimmer, (uint32_t)link.peer))
        return false;
    trimmer_track_state(trimmer, record); /* so that its track is kept, whoever holds it */
    record->key = CLAMP(record->key, window->start, window->end);
    record->number = CLAMP(record->number, window->start, window->end) - window->shift;
    return true;
}

static void trimmer_add_edge(Trimmer *trimmer, const Record *record)
{
    g_byte_array_append(trimmer->edges, (const guint8 *)record, (guint)record_size(record));
}

static void open_states(Trimmer *trimmer, const Stack *stack, int64_t until)
{
    const Window *window = &trimmer->window;
    for (uint32_t i = 0; i < stack->depth; i++) {
        Record *record = stack->frames[i].record;
        record->key = window->start - window->shift;
        record->number = i + 1 < stack->depth ? record->key : until - window->shift;
        record->ends_task = i > 0 && stack->frames[i - 1].record->value & VALUE_TASK;
        trimmer_add_edge(trimmer, record);
    }
}

static void close_states(Trimmer *trimmer, const Stack *stack)
{
    for (uint32_t i = stack->depth; i-- > 0;) {
        Record pop = *stack->frames[i].record;
        pop.key = pop.number = trimmer->window.end - trimmer->window.shift;
        pop.kind = RECORD_POP;
        pop.words = 0;
        pop.ends_task = (pop.value & VALUE_TASK) != 0;
        pop.value = i > 0 ? stack->frames[i - 1].record->value : 0;
        trimmer_add_edge(trimmer, &pop);
    }
}

/* The changes of a track follow each other without a gap, so exactly one spans each edge. */
static bool trim_state(Trimmer *trimmer, Stack *stack, Record *record)
{
    const Window *window = &trimmer->window;
    bool inside = record->key > trimmer->past;
    int64_t until = MIN(record->number, window->end);
    stack_apply(stack, record);
    if (!inside && until > window->start)
        open_states(trimmer, stack, until);
    if (until == window->end)
        close_states(trimmer, stack);
    record->number = until - window->shift;
    return inside;
}

/* Keeps the sum of a counter's changes, or else the latest record. They come in any order. */
static void hold(Stack *held, const Record *record)
{
    Record *last = held->depth ? held->frames->record : NULL;
    if (last && record->kind == RECORD_ADD)
        last->number = (int64_t)((uint64_t)last->number + (uint64_t)record->number);
    else if (!last || record->key >= last->key)
        stack_apply(held, record);
}

static inline bool trim_record(Trimmer *trimmer, Record *record)
{
    if (record->kind == RECORD_LINK_START || record->kind == RECORD_LINK_END)
        return trim_link(trimmer, record);
    if (record->key >= trimmer->window.end || record->kind == RECORD_NONE)
        return false;
    TrimTrack *track_state = trimmer_track_state(trimmer, record);
    if (!track_state->wanted || window_is_all(&trimmer->window))
        return track_state->wanted;
    if (record_is_state(record))
        return trim_state(trimmer, &track_state->open, record);
    if (record->kind == RECORD_EVENT || track_state->track->type->is_amount)
        return record->key >= trimmer->window.start;
    if (record->key > trimmer->past)
        return true;
    hold(&track_state->open, record);
    return false;
}

static void trim_block(void *data, RunWriter *run_writer)
{
    Trimmer *trimmer = trim_run_writer(data, run_writer->index, run_writer);
    const Record *end = (const Record *)run_writer->next;
    char *kept = run_writer->start;
    for (Record *record = (Record *)run_writer->start, *next; record < end; record = next) {
        next = record_next(record);
        if (trim_record(trimmer, record)) {
            record->key -= trimmer->window.shift;
            kept = record_move(kept, record);
        }
    }
    run_writer->next = kept;
}

Trim *trim_new(const T2pOptions *options, Schema *schema, Sorter *records, Comm *comm,
               bool names_change)
{
    if (!row_filter_is_set(options) && !window_is_wanted(options))
        return NULL;
    Trim *trim = g_new(Trim, 1);
    *trim = (Trim){.mutex = PTHREAD_MUTEX_INITIALIZER,
                   .options = options,
                   .schema = schema,
                   .records = records,
                   .comm = comm,
                   .choice = *options,
                   .window = window_early(options),
                   .trimmers = g_ptr_array_new_with_free_func(trimmer_free)};
    if (names_change)
        trim->choice.rows = NULL;
    if (row_filter_is_set(&trim->choice) || !window_is_all(&trim->window))
        sorter_set_filter(records, trim_block, trim);
    return trim;
}

void trim_free(Trim *trim)
{
    g_ptr_array_unref(trim->trimmers);
    g_free(trim);
}

/* Adds to the edges what each counter and channel holds, and a withdrawn record for each track of
 * links. They are then all that is left to know of the lane. */
static void trimmer_sum_up(Trimmer *trimmer)
{
    TrimTrack **track_states = (TrimTrack **)trimmer->track_states->pdata;
    for (guint i = 0; i < trimmer->track_states->len; i++)
        if (track_states[i]->track->type->kind != TYPE_STATE && track_states[i]->open.depth > 0)
            trimmer_add_edge(trimmer, track_states[i]->open.frames->record);
    run_writer_remap(trimmer->run_writer, trimmer->edges->data, trimmer->edges->len);
    for (guint i = 0; i < trimmer->track_states->len; i++)
        if (track_states[i]->track->type->kind == TYPE_LINK)
            trimmer_add_edge(trimmer,
                             &(Record){.track = track_states[i]->track->id & RECORD_ID_MASK});
}

static void serialize_edges(void *data, Serializer *serializer)
{
    Trim *trim = data;
    size_t run_writers = serialize_number(serializer, trim->trimmers->len);
    for (size_t i = 0; i < run_writers; i++) {
        const Trimmer *own = serializer->unpacking ? NULL : trim->trimmers->pdata[i];
        guint size =
            (guint)serialize_number(serializer, own && own->run_writer ? own->edges->len : 0);
        if (size > 0)
            serialize_bytes(
                serializer,
                g_byte_array_set_size(trim_run_writer(trim, i, NULL)->edges, size)->data, size);
    }
}

/* A counter or a channel may have records in several lanes, which one of `holders` gathers. */
static void trimmer_finish(const Trimmer *trimmer, RunWriter *run_writer, Map *by_track,
                           GPtrArray *holders)
{
    for (guint offset = 0; offset < trimmer->edges->len;) {
        const Record *record = (const Record *)(trimmer->edges->data + offset);
        offset += (guint)record_size(record);
        if (record->kind == RECORD_NONE) {
            row_filter_restore_track(trimmer->trim->schema->tracks->pdata[record->track]);
        } else if (run_writer && record_is_state(record)) {
            run_writer_copy(run_writer, record);
        } else if (run_writer) {
            if (!map_get(by_track, record->track)) {
                g_ptr_array_add(holders, g_new0(TrimTrack, 1));
                map_add(by_track, record->track, holders->pdata[holders->len - 1]);
            }
            hold(&((TrimTrack *)map_get(by_track, record->track))->open, record);
        }
    }
}

/* The edges of all lanes get a lane of their own, which the first process writes. */
static void trim_end_pass(Trim *trim)
{
    sorter_set_filter(trim->records, NULL, NULL);
    for (guint i = 0; i < trim->trimmers->len; i++)
        if (trim->trimmers->pdata[i])
            trimmer_sum_up(trim->trimmers->pdata[i]);
    comm_allgather(trim->comm, serialize_edges, trim);

    RunWriter *run_writer = sorter_add_run_writer(trim->records);
    Map by_track = {0};
    g_autoptr(GPtrArray) holders = g_ptr_array_new_with_free_func(track_state_free);
    for (guint i = 0; i < trim->trimmers->len; i++)
        if (trim->trimmers->pdata[i])
            trimmer_finish(trim->trimmers->pdata[i], comm_is_root(trim->comm) ? run_writer : NULL,
                           &by_track, holders);
    for (guint i = 0; i < holders->len; i++)
        run_writer_copy(run_writer, ((const TrimTrack *)holders->pdata[i])->open.frames->record)
            ->key = trim->window.start - trim->window.shift;
    map_clear(&by_track, NULL);
    run_writer_close(run_writer);
    g_ptr_array_set_size(trim->trimmers, 0);
}

void trim_finish(Trim *trim, const char *path)
{
    const T2pOptions *options = trim->options;
    Schema *schema = trim->schema;
    bool again = window_is_late(options) || trim->choice.rows != options->rows;
    if (again)
        trim_end_pass(trim);
    if (row_filter_is_set(options))
        row_filter_prune(options, schema, path);
    Window window = window_of(options, schema->duration, path, schema->diag);
    if (diag_failed(schema->diag))
        return;
    if (again) {
        trim->choice = *options;
        trim->window = window_is_late(options) ? window : WINDOW_ALL;
        sorter_set_filter(trim->records, trim_block, trim);
        sorter_refilter(trim->records);
    }
    trim_end_pass(trim);
    schema->start = window.start - window.shift;
    schema->duration = MIN(schema->duration, window.end) - window.shift;
}
