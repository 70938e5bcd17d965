/* Merges the streams of a loom by time, and dispatches each event. */
#include "read/ovni/breakdown.h"
#include "read/ovni/slots.h"
#include "util/heap.h"
#include "util/text.h"

enum { PROGRESS_STEP = 1 << 16 };

/* The late or the in-order events of one thread, as an input of the merge. */
typedef struct {
    OvniCursor cursor;
    OvniThread *thread;
} OvniMergeInput;

const Location *ovni_interpreter_location(OvniInterpreter *interpreter)
{
    interpreter->location = input_location(interpreter->cursor->stream->source.input,
                                           interpreter->cursor->blocks.limit
                                               ? (int64_t)ovni_cursor_offset(interpreter->cursor)
                                               : NO_OFFSET);
    return &interpreter->location;
}

static void apply_unknown(OvniInterpreter *interpreter, OvniThread *thread)
{
    const uint8_t *letters = interpreter->cursor->at + 1;
    const Type *type = interpreter->types->unknown_events;
    WARN_RULE(interpreter, "no model known here has it; it is shown as a point event");
    ValueId value = value_cache_get(&interpreter->unknown_events, rules_key(letters));
    if (!value) {
        g_autofree char *raw = g_strndup((const char *)letters, 3);
        g_autofree char *name = text_clean(raw);
        value = value_cache_add(&interpreter->unknown_events, rules_key(letters),
                                interpreter->emitter->schema, &(Value){.type = type, .name = name});
    }
    emitter_event(interpreter->emitter,
                  schema_lazy_track(interpreter->emitter->schema, &thread->unknown_events,
                                    thread->container, type),
                  interpreter->now, value, NULL);
}

static void apply_mark(OvniInterpreter *interpreter, OvniThread *thread, OvniAction action,
                       OvniPayload payload)
{
    int64_t value = payload_long(payload, 0);
    uint32_t type = payload_word(payload, 2);
    unsigned channel = type < MARK_TYPES ? interpreter->types->mark_channels[type] : 0;
    if (!channel || value == 0) {
        WARN_RULE(interpreter, "a mark needs a type below %d and a value other than 0", MARK_TYPES);
        return;
    }
    const OvniMark *mark = interpreter->channel_info[channel].mark;
    if (!mark->defined)
        WARN_LOOM_RULE(interpreter, "no thread defines mark %u", type);
    else if (mark->stacked == (action == ACTION_SET))
        WARN_RULE(interpreter, "mark %u is %s stack", type, mark->stacked ? "a" : "no");
    if (action == ACTION_PUSH)
        slot_push(interpreter, thread, channel, value, (OvniDisplayValues){0});
    else if (action == ACTION_POP)
        slot_pop(interpreter, thread, channel, value);
    else
        slot_write(interpreter, thread, channel, value);
    if (interpreter->types->timeline)
        timeline_show_mark(interpreter, thread, channel);
}

static void apply_counters(OvniInterpreter *interpreter, OvniThread *thread, OvniPayload payload)
{
    const OvniTypes *types = interpreter->types;
    unsigned count = types->channel_count - types->first_counter;
    if (payload.size != (size_t)8 * count)
        WARN_RULE(interpreter, "it has %zu bytes for %u counters", payload.size, count);
    for (unsigned i = 0; i < MIN(count, payload.size / 8); i++) {
        slot_write(interpreter, thread, types->first_counter + i, payload_long(payload, i));
        if (types->timeline)
            timeline_show_count(interpreter, thread, types->first_counter + i);
    }
    thread->counted = interpreter->now;
}

/* Applies any event that does not push or pop a constant. */
__attribute__((noinline)) static void apply_other(OvniInterpreter *interpreter, OvniThread *thread,
                                                  const OvniRule *rule)
{
    OvniPayload payload = ovni_cursor_payload(interpreter->cursor);
    if (payload.size < rule->min) {
        WARN_RULE(interpreter, "its payload has %zu bytes instead of %u; it is left out",
                  payload.size, rule->min);
        return;
    }
    int32_t cpu = (int32_t)payload_word(payload, 0);
    switch (rule->action) {
    case ACTION_UNKNOWN:
        apply_unknown(interpreter, thread);
        break;
    case ACTION_SET:
        if (thread->slots[rule->channel].top == rule->argument)
            WARN_RULE(interpreter, "the thread is in that state already");
        slot_write(interpreter, thread, rule->channel, rule->argument);
        break;
    case ACTION_NONE:
    case ACTION_UNSORTED:
        break;
    case ACTION_EXECUTE:
        thread_execute(interpreter, thread, cpu);
        break;
    case ACTION_BECOME:
        thread_become(interpreter, thread, rule->argument);
        break;
    case ACTION_MOVE:
        thread_move(interpreter, thread, cpu);
        break;
    case ACTION_MOVE_OTHER:
        thread_move_other(interpreter, thread, cpu, payload_word(payload, 1));
        break;
    case ACTION_MARK:
        apply_mark(interpreter, thread, rule->argument, payload);
        break;
    case ACTION_COUNTERS:
        apply_counters(interpreter, thread, payload);
        break;
    default:
        task_apply(interpreter, thread, rule, payload);
    }
}

/* Called when the kernel or the tracer has stopped the thread, or has let it continue. */
static void apply_interruption(OvniInterpreter *interpreter, OvniThread *thread, unsigned channel)
{
    if (channel == CHANNEL_KERNEL)
        thread->state_mask =
            (thread->state_mask & WHEN_ANY) | (thread->slots[CHANNEL_KERNEL].top ? WHEN_OUT : 0);
    else if (interpreter->types->flushes)
        timeline_show_flush(interpreter, thread);
}

static inline void apply(OvniInterpreter *interpreter, OvniThread *thread, const OvniRules *rules,
                         const uint8_t *event)
{
    const OvniRule *rule = rules_find(rules, event + 1);
    if (G_UNLIKELY(thread->state_mask & rule->forbidden))
        thread_repair(interpreter, thread, rule);
    if (rule->action == ACTION_PUSH)
        slot_push(interpreter, thread, rule->channel, rule->argument,
                  interpreter->types->rules[rule - rules->all]);
    else if (rule->action == ACTION_POP)
        slot_pop(interpreter, thread, rule->channel, rule->argument);
    else
        apply_other(interpreter, thread, rule);
    if (G_UNLIKELY(rule->channel == CHANNEL_KERNEL || rule->channel == CHANNEL_FLUSH))
        apply_interruption(interpreter, thread, rule->channel);
    if (interpreter->breakdowns && thread->shown_on && rule->model < TASK_MODELS)
        breakdown_update(interpreter, thread->shown_on, rule->model, rule->moves_subsystem);
}

/* Applies the input's events up to the clock `limit`. Returns false if it has no more. An input
 * that has not been read yet waits in the heap at the first clock of its stream, so that only
 * live threads hold buffers. */
static bool interpret_input(OvniInterpreter *interpreter, OvniMergeInput *input, int64_t limit,
                            uint64_t *applied)
{
    OvniCursor *cursor = &input->cursor;
    OvniThread *thread = input->thread;
    const OvniRules *rules = interpreter->types->trace->rules;
    int64_t shift = interpreter->loom->shift;
    interpreter->cursor = cursor;
    if (G_UNLIKELY(!cursor->blocks.bytes)) {
        interpreter->now = cursor->clock + shift;
        if (!ovni_cursor_next(cursor))
            return false;
        thread_begin(interpreter, thread);
        return true;
    }
    if (G_UNLIKELY(cursor->after_gap)) {
        interpreter->now = cursor->clock + shift;
        cursor->after_gap = false;
        thread_leave_gap(interpreter, thread);
    }
    do {
        interpreter->now = cursor->clock + shift;
        apply(interpreter, thread, rules, cursor->at);
        ++*applied;
        if (G_UNLIKELY(--thread->events_left == 0))
            thread_finish(interpreter, thread);
        if (!ovni_cursor_next(cursor))
            return false;
    } while (cursor->clock < limit && !cursor->after_gap);
    if (G_UNLIKELY(cursor->after_gap))
        thread_enter_gap(interpreter, thread);
    return true;
}

/* The clock from which no event can change the selected output, so that reading can stop. A
 * counter's value is drawn before the event that reports it, so a trace with counters is read to
 * its end. A breakdown needs every loom, whichever rows are selected. */
static int64_t stop_clock(const OvniInterpreter *interpreter)
{
    const OvniTrace *trace = interpreter->types->trace;
    const ReadContext *context = trace->context;
    bool kept = interpreter->breakdowns != NULL;
    for (size_t i = 0; i < interpreter->thread_count && !kept; i++)
        kept = read_keeps_row(context, interpreter->threads[i].container);
    for (guint i = 0; i <= interpreter->loom->cpus->len && !kept; i++)
        kept = read_keeps_row(context, interpreter->cpus[i].container);
    int64_t end = read_window(context).end;
    if (!kept)
        return 0;
    return end > trace->duration || trace->counters->len > 0 ? INT64_MAX
                                                             : end - interpreter->loom->shift;
}

static void merge(OvniInterpreter *interpreter, HeapEntry *heap, size_t count)
{
    int64_t horizon = stop_clock(interpreter);
    Diagnostics *diag = interpreter->emitter->schema->diag;
    uint64_t applied = 0;
    heap_build(heap, count);
    while (count > 0 && heap->key < horizon) {
        OvniMergeInput *input = heap->item;
        int64_t limit = MIN(heap_second(heap, count).key, heap->key + PROGRESS_STEP);
        if (interpret_input(interpreter, input, limit, &applied)) {
            heap_replace(heap, count, 0, (HeapEntry){.key = input->cursor.clock, .item = input});
        } else {
            ovni_cursor_clear(&input->cursor);
            heap_remove_first(heap, &count);
        }
        if (G_UNLIKELY(applied >= PROGRESS_STEP)) {
            diag_advance(diag, applied);
            applied = 0;
            if (diag_failed(diag))
                break;
        }
    }
}

void ovni_interpreter_run(OvniInterpreter *interpreter, Emitter *emitter, size_t buffer_size)
{
    g_autofree OvniMergeInput *inputs = g_new(OvniMergeInput, 2 * interpreter->thread_count);
    g_autofree HeapEntry *heap = g_new(HeapEntry, 2 * interpreter->thread_count);
    size_t count = 0;
    for (OvniThread *thread = interpreter->threads;
         thread < interpreter->threads + interpreter->thread_count; thread++) {
        const OvniStream *stream = &thread->file->stream;
        thread->events_left = stream->count;
        for (OvniStreamPart part = PART_IN_ORDER;
             stream->count > 0 && part <= (stream->has_late ? PART_LATE : PART_IN_ORDER); part++) {
            inputs[count].thread = thread;
            ovni_cursor_init(&inputs[count].cursor, stream, part, buffer_size);
            heap[count] = (HeapEntry){.key = stream->first, .item = &inputs[count]};
            count++;
        }
    }
    interpreter->location = input_location(interpreter->loom->input, NO_OFFSET);
    interpreter->emitter = emitter;
    emitter->location = &interpreter->location;
    merge(interpreter, heap, count);
    if (interpreter->changes)
        run_writer_close(interpreter->changes);
    for (size_t i = 0; i < count; i++)
        ovni_cursor_clear(&inputs[i].cursor);
}
