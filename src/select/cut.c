#include "select/cut.h"

#include "base/lock.h"
#include "model/machine.h"
#include "select/rows.h"
#include "select/stack.h"
#include "select/window.h"

/* A track as one lane has shown it so far. */
typedef struct {
    Track *track;
    bool wanted;
    Stack open;
} Strand;

/* One for each lane. */
typedef struct {
    Cut *cut;
    const Lane *lane; /* NULL if another process has it */
    Window window;
    int64_t past;       /* states and levels up to here are summed up at the window's start */
    Map by_track, ends; /* ends: the containers that links have named, by id, to their Verdict */
    GPtrArray *strands; /* in the order in which they came, which no thread's timing changes */
    GByteArray *edges;  /* the records that open and close states at the window's edges */
} Cutter;

typedef enum { VERDICT_UNKNOWN, VERDICT_DROP, VERDICT_KEEP } Verdict;

struct Cut {
    pthread_mutex_t mutex;
    const T2pOptions *options;
    Schema *schema;
    Sorter *records;
    Team *team;
    /* Of this pass. What cannot be told while reading takes a second, over what was stored. */
    T2pOptions choice; /* of rows */
    Window window;
    GPtrArray *cutters; /* by lane; NULL for one without records */
};

static void strand_free(void *data)
{
    Strand *strand = data;
    stack_clear(&strand->open);
    g_free(strand);
}

static void cutter_free(void *data)
{
    Cutter *cutter = data;
    if (!cutter)
        return;
    map_clear(&cutter->by_track, NULL);
    map_clear(&cutter->ends, NULL);
    g_ptr_array_unref(cutter->strands);
    g_byte_array_unref(cutter->edges);
    g_free(cutter);
}

static Cutter *cut_lane(Cut *cut, size_t index, const Lane *lane)
{
    LOCK(&cut->mutex);
    g_ptr_array_set_size(cut->cutters, (gint)MAX(cut->cutters->len, index + 1));
    if (!cut->cutters->pdata[index]) {
        Cutter cutter = {cut,
                         lane,
                         cut->window,
                         cut->window.start ? cut->window.start : -1,
                         .strands = g_ptr_array_new_with_free_func(strand_free),
                         .edges = g_byte_array_new()};
        cut->cutters->pdata[index] = g_memdup2(&cutter, sizeof cutter);
    }
    return cut->cutters->pdata[index];
}

/* Other lanes may be adding to the schema. */
static void *schema_item(Schema *schema, const GPtrArray *items, uint32_t id)
{
    LOCK(&schema->mutex);
    return items->pdata[id];
}

static Strand *cutter_add_strand(Cutter *cutter, uint32_t id)
{
    Schema *schema = cutter->cut->schema;
    Strand *strand = g_new0(Strand, 1);
    strand->track = schema_item(schema, schema->tracks, id);
    strand->wanted = rows_want(&cutter->cut->choice, strand->track->container);
    map_add(&cutter->by_track, id, strand);
    g_ptr_array_add(cutter->strands, strand);
    return strand;
}

static inline Strand *cutter_strand(Cutter *cutter, const Record *record)
{
    Strand *strand = map_get(&cutter->by_track, record->track);
    return G_LIKELY(strand) ? strand : cutter_add_strand(cutter, record->track);
}

static bool cutter_wants_end(Cutter *cutter, uint32_t id)
{
    Verdict verdict = GPOINTER_TO_UINT(map_get(&cutter->ends, id));
    if (verdict == VERDICT_UNKNOWN) {
        Schema *schema = cutter->cut->schema;
        const Container *container = schema_item(schema, schema->containers, id);
        verdict = rows_want(&cutter->cut->choice, container) ? VERDICT_KEEP : VERDICT_DROP;
        map_add(&cutter->ends, id, GUINT_TO_POINTER(verdict));
    }
    return verdict == VERDICT_KEEP;
}

static bool cut_link(Cutter *cutter, Record *record)
{
    const Window *window = &cutter->window;
    int64_t first = MIN(record->key, record->number);
    int64_t last = MAX(record->key, record->number);
    LinkData link;
    memcpy(&link, record->data, sizeof link);
    if (first >= window->end || (first < window->start && last <= window->start) ||
        !cutter_wants_end(cutter, record->value) || !cutter_wants_end(cutter, (uint32_t)link.peer))
        return false;
    cutter_strand(cutter, record); /* so that its track is kept, whoever holds it */
    record->key = CLAMP(record->key, window->start, window->end);
    record->number = CLAMP(record->number, window->start, window->end) - window->shift;
    return true;
}

static void cutter_add_edge(Cutter *cutter, const Record *record)
{
    g_byte_array_append(cutter->edges, (const guint8 *)record, (guint)record_size(record));
}

static void open_states(Cutter *cutter, const Stack *stack, int64_t until)
{
    const Window *window = &cutter->window;
    for (uint32_t i = 0; i < stack->depth; i++) {
        Record *record = stack->frames[i].record;
        record->key = window->start - window->shift;
        record->number = i + 1 < stack->depth ? record->key : until - window->shift;
        record->ends_task = i > 0 && stack->frames[i - 1].record->value & VALUE_TASK;
        cutter_add_edge(cutter, record);
    }
}

static void close_states(Cutter *cutter, const Stack *stack)
{
    for (uint32_t i = stack->depth; i-- > 0;) {
        Record pop = *stack->frames[i].record;
        pop.key = pop.number = cutter->window.end - cutter->window.shift;
        pop.kind = RECORD_POP;
        pop.words = 0;
        pop.ends_task = (pop.value & VALUE_TASK) != 0;
        pop.value = i > 0 ? stack->frames[i - 1].record->value : 0;
        cutter_add_edge(cutter, &pop);
    }
}

/* The changes of a track follow each other without a gap, so exactly one spans each edge. */
static bool cut_state(Cutter *cutter, Stack *stack, Record *record)
{
    const Window *window = &cutter->window;
    bool inside = record->key > cutter->past;
    int64_t until = MIN(record->number, window->end);
    stack_apply(stack, record);
    if (!inside && until > window->start)
        open_states(cutter, stack, until);
    if (until == window->end)
        close_states(cutter, stack);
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

static inline bool cut_record(Cutter *cutter, Record *record)
{
    if (record->kind == RECORD_LINK_START || record->kind == RECORD_LINK_END)
        return cut_link(cutter, record);
    if (record->key >= cutter->window.end || record->kind == RECORD_NONE)
        return false;
    Strand *strand = cutter_strand(cutter, record);
    if (!strand->wanted || window_is_all(&cutter->window))
        return strand->wanted;
    if (record_is_state(record))
        return cut_state(cutter, &strand->open, record);
    if (record->kind == RECORD_EVENT || strand->track->type->is_amount)
        return record->key >= cutter->window.start;
    if (record->key > cutter->past)
        return true;
    hold(&strand->open, record);
    return false;
}

static void cut_block(void *data, Lane *lane)
{
    Cutter *cutter = cut_lane(data, lane->index, lane);
    const Record *end = (const Record *)lane->next;
    char *kept = lane->start;
    for (Record *record = (Record *)lane->start, *next; record < end; record = next) {
        next = record_next(record);
        if (cut_record(cutter, record)) {
            record->key -= cutter->window.shift;
            kept = record_move(kept, record);
        }
    }
    lane->next = kept;
}

Cut *cut_new(const T2pOptions *options, Schema *schema, Sorter *records, Team *team,
             bool names_change)
{
    if (!rows_are_chosen(options) && !window_is_wanted(options))
        return NULL;
    Cut *cut = g_new(Cut, 1);
    *cut = (Cut){PTHREAD_MUTEX_INITIALIZER,
                 options,
                 schema,
                 records,
                 team,
                 *options,
                 window_early(options),
                 g_ptr_array_new_with_free_func(cutter_free)};
    if (names_change)
        cut->choice.rows = NULL;
    if (rows_are_chosen(&cut->choice) || !window_is_all(&cut->window))
        sorter_set_sieve(records, cut_block, cut);
    return cut;
}

void cut_free(Cut *cut)
{
    g_ptr_array_unref(cut->cutters);
    g_free(cut);
}

/* Adds to the edges what each counter and channel holds, and a withdrawn record for each track of
 * links. They are then all that is left to know of the lane. */
static void cutter_sum_up(Cutter *cutter)
{
    Strand **strands = (Strand **)cutter->strands->pdata;
    for (guint i = 0; i < cutter->strands->len; i++)
        if (strands[i]->track->type->kind != TYPE_STATE && strands[i]->open.depth > 0)
            cutter_add_edge(cutter, strands[i]->open.frames->record);
    lane_translate(cutter->lane, cutter->edges->data, cutter->edges->len);
    for (guint i = 0; i < cutter->strands->len; i++)
        if (strands[i]->track->type->kind == TYPE_LINK)
            cutter_add_edge(cutter, &(Record){.track = strands[i]->track->id & RECORD_ID_MASK});
}

static void convey_edges(void *data, Parcel *parcel)
{
    Cut *cut = data;
    size_t lanes = parcel_number(parcel, cut->cutters->len);
    for (size_t i = 0; i < lanes; i++) {
        const Cutter *own = parcel->arriving ? NULL : cut->cutters->pdata[i];
        guint size = (guint)parcel_number(parcel, own && own->lane ? own->edges->len : 0);
        if (size > 0)
            parcel_bytes(parcel, g_byte_array_set_size(cut_lane(cut, i, NULL)->edges, size)->data,
                         size);
    }
}

/* A counter or a channel may have records in several lanes, which one of `holders` gathers. */
static void cutter_finish(const Cutter *cutter, Lane *lane, Map *by_track, GPtrArray *holders)
{
    for (guint offset = 0; offset < cutter->edges->len;) {
        const Record *record = (const Record *)(cutter->edges->data + offset);
        offset += (guint)record_size(record);
        if (record->kind == RECORD_NONE) {
            rows_keep_track(cutter->cut->schema->tracks->pdata[record->track]);
        } else if (lane && record_is_state(record)) {
            lane_copy(lane, record);
        } else if (lane) {
            if (!map_get(by_track, record->track)) {
                g_ptr_array_add(holders, g_new0(Strand, 1));
                map_add(by_track, record->track, holders->pdata[holders->len - 1]);
            }
            hold(&((Strand *)map_get(by_track, record->track))->open, record);
        }
    }
}

/* The edges of all lanes get a lane of their own, which the first process writes. */
static void cut_end_pass(Cut *cut)
{
    sorter_set_sieve(cut->records, NULL, NULL);
    for (guint i = 0; i < cut->cutters->len; i++)
        if (cut->cutters->pdata[i])
            cutter_sum_up(cut->cutters->pdata[i]);
    team_share(cut->team, convey_edges, cut);

    Lane *lane = sorter_add_lane(cut->records);
    Map by_track = {0};
    g_autoptr(GPtrArray) holders = g_ptr_array_new_with_free_func(strand_free);
    for (guint i = 0; i < cut->cutters->len; i++)
        if (cut->cutters->pdata[i])
            cutter_finish(cut->cutters->pdata[i], team_is_first(cut->team) ? lane : NULL, &by_track,
                          holders);
    for (guint i = 0; i < holders->len; i++)
        lane_copy(lane, ((const Strand *)holders->pdata[i])->open.frames->record)->key =
            cut->window.start - cut->window.shift;
    map_clear(&by_track, NULL);
    lane_close(lane);
    g_ptr_array_set_size(cut->cutters, 0);
}

void cut_finish(Cut *cut, const char *path)
{
    const T2pOptions *options = cut->options;
    Schema *schema = cut->schema;
    bool again = window_is_late(options) || cut->choice.rows != options->rows;
    if (again)
        cut_end_pass(cut);
    if (rows_are_chosen(options))
        rows_prune(options, schema, path);
    Window window = window_of(options, schema->duration, path, schema->report);
    if (report_failed(schema->report))
        return;
    if (again) {
        cut->choice = *options;
        cut->window = window_is_late(options) ? window : WINDOW_ALL;
        sorter_set_sieve(cut->records, cut_block, cut);
        sorter_sift(cut->records);
    }
    cut_end_pass(cut);
    schema->start = window.start - window.shift;
    schema->duration = MIN(schema->duration, window.end) - window.shift;
}
