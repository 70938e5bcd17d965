/* Each shard's records go through a Trimmer of its own. It drops what lies outside the selection,
 * and remembers what each track holds at the window's edges. When all shards have ended, those
 * "edge records" are added to the sorter.
 *
 * A window in per cent, or a pattern for rows whose names change, cannot be applied while reading.
 * The records are then stored first, and filtered in a second round. */
#include "pass/trim.h"

#include "model/emitter.h"
#include "model/row_filter.h"
#include "model/stack.h"
#include "model/window.h"
#include "util/lock.h"
#include "util/memory.h"

typedef struct Trim Trim;

/* What one shard's records have shown of a track so far. */
typedef struct {
    Track *track;
    bool wanted;
    Stack open; /* a record stack */
} TrimTrack;

/* There is one for each RunWriter. */
typedef struct {
    Trim *trim;
    const RunWriter *run_writer; /* NULL if another process fills it */
    Window window;
    int64_t past;            /* states and levels up to this time are replaced by edge records */
    Map by_track;            /* TrimTracks */
    Map verdicts;            /* by container id */
    GPtrArray *track_states; /* in order of first appearance, which does not depend on threads */
    GByteArray *edges;       /* the edge records */
} Trimmer;

typedef enum { VERDICT_UNKNOWN, VERDICT_DROP, VERDICT_KEEP } Verdict;

struct Trim {
    Pass pass;
    pthread_mutex_t mutex;
    const T2pOptions *options;
    Schema *schema;
    Sorter *records;
    Comm *comm;
    const char *trace_name;
    /* What the current round applies: */
    T2pOptions choice; /* of rows */
    Window window;
    GPtrArray *trimmers; /* by RunWriter; NULL for one without records */
};

static void track_state_free(void *data)
{
    TrimTrack *track_state = data;
    record_stack_clear(&track_state->open);
    g_free(track_state);
}

static void trimmer_free(void *data)
{
    Trimmer *trimmer = data;
    if (!trimmer)
        return;
    map_clear(&trimmer->by_track, NULL);
    map_clear(&trimmer->verdicts, NULL);
    g_ptr_array_unref(trimmer->track_states);
    g_byte_array_unref(trimmer->edges);
    g_free(trimmer);
}

static Trimmer *trim_get_trimmer(Trim *trim, size_t index, const RunWriter *run_writer)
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
        trim->trimmers->pdata[index] = memory_copy(&trimmer, sizeof trimmer);
    }
    return trim->trimmers->pdata[index];
}

/* Takes the lock, because other shards may be adding to the schema. */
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

static bool trimmer_keeps_container(Trimmer *trimmer, uint32_t id)
{
    Verdict verdict = GPOINTER_TO_UINT(map_get(&trimmer->verdicts, id));
    if (verdict == VERDICT_UNKNOWN) {
        Schema *schema = trimmer->trim->schema;
        const Container *container = schema_item(schema, schema->containers, id);
        verdict = row_filter_keeps(&trimmer->trim->choice, container) ? VERDICT_KEEP : VERDICT_DROP;
        map_add(&trimmer->verdicts, id, GUINT_TO_POINTER(verdict));
    }
    return verdict == VERDICT_KEEP;
}

static bool trim_link(Trimmer *trimmer, Record *record)
{
    const Window *window = &trimmer->window;
    int64_t first = MIN(record->key, record->number);
    int64_t last = MAX(record->key, record->number);
    LinkData link = record_link(record);
    if (first >= window->end || (first < window->start && last <= window->start) ||
        !trimmer_keeps_container(trimmer, record->value) ||
        !trimmer_keeps_container(trimmer, (uint32_t)link.peer))
        return false;
    trimmer_track_state(trimmer, record); /* keeps its track, even on a row that is left out */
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
        Record *record = record_stack_at(stack, i);
        record->key = window->start - window->shift;
        record->number = i + 1 < stack->depth ? record->key : until - window->shift;
        record->flag = i > 0 && record_stack_at(stack, i - 1)->value & VALUE_TASK;
        trimmer_add_edge(trimmer, record);
    }
}

static void close_states(Trimmer *trimmer, const Stack *stack)
{
    for (uint32_t i = stack->depth; i-- > 0;) {
        Record pop = *record_stack_at(stack, i);
        pop.key = pop.number = trimmer->window.end - trimmer->window.shift;
        pop.kind = RECORD_POP;
        pop.words = 0;
        pop.flag = (pop.value & VALUE_TASK) != 0;
        pop.value = i > 0 ? record_stack_at(stack, i - 1)->value : 0;
        trimmer_add_edge(trimmer, &pop);
    }
}

/* The changes of a track follow each other without a gap, so exactly one spans each edge. */
static bool trim_state(Trimmer *trimmer, Stack *stack, Record *record)
{
    const Window *window = &trimmer->window;
    bool inside = record->key > trimmer->past;
    int64_t until = MIN(record->number, window->end);
    record_stack_apply(stack, record);
    if (!inside && until > window->start)
        open_states(trimmer, stack, until);
    if (until == window->end)
        close_states(trimmer, stack);
    record->number = until - window->shift;
    return inside;
}

/* Before the window, keeps the sum of a counter's changes, or else its latest record. The records
 * come in any order. */
static void hold(Stack *held, const Record *record)
{
    Record *last = held->depth ? record_stack_at(held, 0) : NULL;
    if (last && record->kind == RECORD_ADD)
        last->number = (int64_t)((uint64_t)last->number + (uint64_t)record->number);
    else if (!last || record->key >= last->key)
        record_stack_apply(held, record);
}

/* Tasks on other rows, and before the window, still matter to the tasks that depend on them. */
static bool trim_task(Trimmer *trimmer, Record *record)
{
    TaskData task = record_task(record);
    record->key = MAX(record->key, trimmer->window.start);
    bool runs = task.step == TASK_STARTED || task.step == TASK_ENDED;
    return !runs || trimmer_keeps_container(trimmer, task.container);
}

/* Returns whether to keep the record, which it may have clipped. */
static inline bool trim_record(Trimmer *trimmer, Record *record)
{
    if (record_is_link(record))
        return trim_link(trimmer, record);
    if (record->key >= trimmer->window.end || record->kind == RECORD_NONE)
        return false;
    if (record->kind == RECORD_TASK)
        return trim_task(trimmer, record);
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

static void trim_block(Pass *pass, RunWriter *run_writer)
{
    Trimmer *trimmer = trim_get_trimmer((Trim *)pass, run_writer->index, run_writer);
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

/* Adds to the edge records the value that each counter and channel holds. A RECORD_NONE marks each
 * track of links that is still in use. Nothing else about the shard is needed afterwards. */
static void trimmer_add_held_values(Trimmer *trimmer)
{
    TrimTrack **track_states = (TrimTrack **)trimmer->track_states->pdata;
    for (guint i = 0; i < trimmer->track_states->len; i++)
        if (track_states[i]->track->type->kind != TYPE_STATE && track_states[i]->open.depth > 0)
            trimmer_add_edge(trimmer, record_stack_at(&track_states[i]->open, 0));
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
                g_byte_array_set_size(trim_get_trimmer(trim, i, NULL)->edges, size)->data, size);
    }
}

/* Appends one shard's edge records to `run_writer`, unless that is NULL. Several shards may have
 * values for one counter or channel, so those are first combined in `holders`. */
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

/* Collective. The edge records of all shards get a RunWriter, which the root process fills. */
static void trim_end_round(Trim *trim)
{
    sorter_set_filter(trim->records, NULL, NULL);
    for (guint i = 0; i < trim->trimmers->len; i++)
        if (trim->trimmers->pdata[i])
            trimmer_add_held_values(trim->trimmers->pdata[i]);
    comm_allgather(trim->comm, serialize_edges, trim);

    RunWriter *run_writer = sorter_add_run_writer(trim->records);
    Map by_track = {0};
    g_autoptr(GPtrArray) holders = g_ptr_array_new_with_free_func(track_state_free);
    for (guint i = 0; i < trim->trimmers->len; i++)
        if (trim->trimmers->pdata[i])
            trimmer_finish(trim->trimmers->pdata[i], comm_is_root(trim->comm) ? run_writer : NULL,
                           &by_track, holders);
    for (guint i = 0; i < holders->len; i++)
        run_writer_copy(run_writer,
                        record_stack_at(&((const TrimTrack *)holders->pdata[i])->open, 0))
            ->key = trim->window.start - trim->window.shift;
    map_clear(&by_track, NULL);
    run_writer_close(run_writer);
    g_ptr_array_set_size(trim->trimmers, 0);
}

static void trim_end_reading(Pass *pass)
{
    Trim *trim = (Trim *)pass;
    const char *path = trim->trace_name;
    const T2pOptions *options = trim->options;
    Schema *schema = trim->schema;
    bool again = window_is_late(options) || trim->choice.rows != options->rows;
    if (again)
        trim_end_round(trim);
    if (row_filter_is_set(options))
        row_filter_prune(options, schema, path);
    Window window = window_of(options, schema->duration, path, schema->diag);
    if (diag_failed(schema->diag))
        return;
    if (again) {
        trim->choice = *options;
        trim->window = window_is_late(options) ? window : WINDOW_ALL;
        pass_set_filter(pass, trim->records);
        sorter_refilter(trim->records);
    }
    trim_end_round(trim);
    schema->start = window.start - window.shift;
    schema->duration = MIN(schema->duration, window.end) - window.shift;
}

static void trim_free(Pass *pass)
{
    g_ptr_array_unref(((Trim *)pass)->trimmers);
    g_free(pass);
}

Pass *trim_new(const TrimSetup *setup)
{
    static const PassClass class = {
        .filter_block = trim_block, .end_reading = trim_end_reading, .free = trim_free};
    const T2pOptions *options = setup->options;
    if (!row_filter_is_set(options) && !window_is_wanted(options))
        return NULL;
    Trim *trim = g_new(Trim, 1);
    *trim = (Trim){.pass = pass_of_class(&class),
                   .mutex = PTHREAD_MUTEX_INITIALIZER,
                   .options = options,
                   .schema = setup->schema,
                   .records = setup->records,
                   .comm = setup->comm,
                   .trace_name = setup->trace_name,
                   .choice = *options,
                   .window = window_early(options),
                   .trimmers = g_ptr_array_new_with_free_func(trimmer_free)};
    if (setup->names_change)
        trim->choice.rows = NULL;
    if (row_filter_is_set(&trim->choice) || !window_is_all(&trim->window))
        pass_set_filter(&trim->pass, trim->records);
    return &trim->pass;
}
