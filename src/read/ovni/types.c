#include "read/ovni/types.h"

#include "model/colour.h"
#include "read/common/type_table.h"
#include "read/ovni/hash.h"
#include "util/lock.h"
#include "util/text_pool.h"

enum {
    MARK_NUMBERS = 100, /* ovniemu's */
    COUNTER_NUMBERS = 200,
    TIMELINE_NUMBERS = 7000 /* the timeline's Paraver types are this plus the channel's number */
};

/* Shades of one colour for each activity, so that a row can be read without its legend. */
static uint32_t colour_of(Activity activity, const char *name)
{
    static const uint32_t colours[ACTIVITY_COUNT] = {
        [ACTIVITY_IDLE] = 0xd8d8d8,        [ACTIVITY_RUNTIME] = 0xa07850,
        [ACTIVITY_SCHEDULING] = 0xe08830,  [ACTIVITY_SYNCHRONISING] = 0xd02828,
        [ACTIVITY_WAITING] = 0x902838,     [ACTIVITY_POLLING] = 0xe0a898,
        [ACTIVITY_SENDING] = 0xe060a0,     [ACTIVITY_RECEIVING] = 0xb04878,
        [ACTIVITY_MOVING_DATA] = 0x505050,
    };
    if (activity == ACTIVITY_TASK)
        return colour_of_name(name);
    uint32_t percent = 80 + 8 * (uint32_t)(name_hash(name, strlen(name)) % 5);
    uint32_t colour = 0;
    for (int shift = 0; shift <= 16; shift += 8)
        colour |= (colours[activity] >> shift & 0xff) * percent / 100 << shift;
    return colour;
}

static Value state_value(const Type *type, const char *name, Activity activity)
{
    return (Value){
        .type = type, .name = name, .colour = colour_of(activity, name), .activity = activity};
}

static ValueId add_state(const OvniTypes *types, const Type *type, const char *name,
                         Activity activity)
{
    Value state = state_value(type, name, activity);
    return types->timeline ? schema_value(types->schema, &state) : 0;
}

/* A CPU's row leaves out the runtime's many short states, and goes on showing the task or the
 * wait in which they occur. */
static OvniDisplayValues add_display_values(const OvniTypes *types, const char *name,
                                            Activity activity)
{
    bool brief = activity == ACTIVITY_RUNTIME || activity == ACTIVITY_SCHEDULING;
    return (OvniDisplayValues){.thread = add_state(types, types->thread_states, name, activity),
                               .cpu =
                                   brief ? 0 : add_state(types, types->cpu_states, name, activity)};
}

void ovni_types_label(const OvniTypes *types, const Type *type, int64_t number, const char *name,
                      uint32_t colour)
{
    if (types->channels)
        schema_value(types->schema,
                     &(Value){.type = type, .name = name, .colour = colour, .number = number});
}

static void label_breakdown(OvniTypes *types, OvniModelId model, uint32_t number, const char *name,
                            Activity activity)
{
    OvniBreakdownTypes *view_types = &types->breakdowns[model];
    if (!view_types->row)
        return;
    ovni_types_label(types, view_types->channel, number, name, colour_of(activity, name));
    Value state = state_value(view_types->state, name, activity);
    if (types->timeline && !value_cache_get(&view_types->states, number))
        value_cache_add(&view_types->states, number, types->schema, &state);
}

static const Type *add_channel_type(const OvniTypes *types, const OvniChannel *channel, bool on_cpu,
                                    const Type *labels)
{
    const char *row_set = on_cpu ? "cpu" : "thread";
    const char *whose = channel->number >= MARK_NUMBERS           ? ""
                        : on_cpu || channel->when == WHEN_RUNNING ? " of the RUNNING thread"
                        : channel->when == WHEN_ACTIVE            ? " of the ACTIVE thread"
                                                                  : "";
    g_autofree char *alias = g_strdup_printf("ovni_%s_%u", row_set, channel->number);
    g_autofree char *name =
        g_strconcat(channel->title, channel == &fixed_channels[CHANNEL_RUNNING] ? "" : whose, NULL);
    g_autofree char *view =
        g_strjoin("/", row_set, models[channel->model].name, channel->view, NULL);
    return schema_type(types->schema,
                       &(Type){.kind = TYPE_CHANNEL,
                               .parent = on_cpu ? types->cpu_type : types->thread_type,
                               .alias = alias,
                               .name = name,
                               .paraver_type = channel->number,
                               .format = EVENT_DECIMAL,
                               .labels = labels,
                               .view = view,
                               .is_amount = (channel->flags & IS_AMOUNT) != 0});
}

static OvniChannelInfo *add_channel(OvniTypes *types, unsigned id, const OvniChannel *channel)
{
    OvniChannelInfo *info = &types->channel_info[id];
    *info = (OvniChannelInfo){.when = types->channels ? channel->when : 0,
                              .flags = channel->flags,
                              .on_thread = add_channel_type(types, channel, false, NULL)};
    if (channel->flags & SHOWN_ON_CPU)
        info->on_cpu = add_channel_type(types, channel, true, info->on_thread);
    if (types->channels && info->on_cpu && id != CHANNEL_RUNNING)
        g_array_append_val(types->in_use, id);
    const OvniTaskModel *task_model =
        channel->model < TASK_MODELS ? &ovni_task_models[channel->model] : NULL;
    for (const OvniChannelValue *meaning = channel->values; meaning && meaning->label; meaning++) {
        ovni_types_label(types, info->on_thread, meaning->value, meaning->label,
                         colour_of(meaning->activity, meaning->label));
        if (task_model && (id == task_model->subsystem || id == task_model->idle))
            label_breakdown(types, channel->model, meaning->value, meaning->label,
                            meaning->activity);
    }
    return info;
}

static const Type *add_drawn_type(const OvniTypes *types, TypeKind kind, const OvniChannel *channel)
{
    g_autofree char *alias = g_strdup_printf("ovni%u", channel->number);
    if (!types->timeline)
        return NULL;
    return schema_type(types->schema, &(Type){.kind = kind,
                                              .parent = types->thread_type,
                                              .alias = alias,
                                              .name = channel->title,
                                              .paraver_type = TIMELINE_NUMBERS + channel->number});
}

/* A mark without labels is a number, and is drawn as a counter. */
static void add_mark(OvniTypes *types, unsigned type)
{
    const OvniMark *mark = &types->trace->marks[type];
    g_autofree char *view = g_strdup_printf("mark-%u", type);
    OvniChannel channel = {.model = MODEL_OVNI,
                           .number = MARK_NUMBERS + type,
                           .view = view,
                           .title = mark->title,
                           .when = WHEN_ACTIVE,
                           .flags = SHOWN_ON_CPU | REPEATS};
    types->mark_channels[type] = types->channel_count;
    OvniChannelInfo *info = add_channel(types, types->channel_count++, &channel);
    bool labelled = mark->labels && g_hash_table_size(mark->labels) > 0;
    info->mark = mark;
    info->drawn = add_drawn_type(types, labelled ? TYPE_STATE : TYPE_COUNTER, &channel);
    if (!labelled)
        return;
    GHashTableIter labels;
    g_hash_table_iter_init(&labels, mark->labels);
    for (void *value, *name; g_hash_table_iter_next(&labels, &value, &name);)
        ovni_types_label(types, info->on_thread, *(int64_t *)value, name, colour_of_name(name));
}

static void add_counter(OvniTypes *types, guint index)
{
    GPtrArray *names = types->trace->counters;
    const char *name = names->pdata[index];
    /* The name becomes part of a file's path, so it must be unique and a plain identifier. */
    guint first;
    g_ptr_array_find_with_equal_func(names, name, g_str_equal, &first);
    bool plain = first == index && strlen(name) <= 64 && g_ascii_isalpha(*name) &&
                 !name[strspn(name, G_CSET_A_2_Z G_CSET_a_2_z G_CSET_DIGITS "_")];
    g_autofree char *view =
        plain ? g_strconcat("hwc-", name, NULL) : g_strdup_printf("hwc-%u", index);
    OvniChannel channel = {.model = MODEL_NOSV,
                           .number = COUNTER_NUMBERS + index,
                           .view = view,
                           .title = name,
                           .when = WHEN_ACTIVE,
                           .flags = SHOWN_ON_CPU | IS_AMOUNT};
    add_channel(types, types->channel_count++, &channel)->drawn =
        add_drawn_type(types, TYPE_COUNTER, &channel);
}

static bool breakdown_is_possible(const OvniTrace *trace, OvniModelId model)
{
    const Input *input = trace->no_breakdown ? trace->no_breakdown : trace->doubtful_breakdown;
    if (!(trace->models & 1U << model))
        return false;
    if (model != MODEL_NOSV || !input)
        return true;
    Location location = input_location(input, NO_OFFSET);
    diag_add(trace->context->diag, DIAG_NOTICE, &location, "%s",
             trace->no_breakdown
                 ? "nOS-V did not record the events for a breakdown, so there is none; set "
                   "ovni.level to 3"
                 : "nOS-V does not say that it recorded all the events for the breakdown");
    return !trace->no_breakdown;
}

static void add_breakdown(OvniTypes *types, OvniModelId model)
{
    const OvniTaskModel *task_model = &ovni_task_models[model];
    OvniBreakdownTypes *view_types = &types->breakdowns[model];
    g_autofree char *row = g_strdup_printf("ovniB%u", task_model->breakdown);
    g_autofree char *channel = g_strconcat(row, "c", NULL);
    g_autofree char *state = g_strconcat(row, "s", NULL);
    g_autofree char *view = g_strconcat("cpu/", models[model].name, "/breakdown", NULL);
    view_types->row = schema_type(types->schema, &(Type){.kind = TYPE_CONTAINER,
                                                         .parent = types->root->type,
                                                         .alias = row,
                                                         .name = task_model->breakdown_row_set,
                                                         .row_set = task_model->breakdown_row_set,
                                                         .keeps_row = true});
    view_types->channel = schema_type(types->schema, &(Type){.kind = TYPE_CHANNEL,
                                                             .parent = view_types->row,
                                                             .alias = channel,
                                                             .name = task_model->breakdown_title,
                                                             .paraver_type = task_model->breakdown,
                                                             .format = EVENT_DECIMAL,
                                                             .view = view});
    view_types->state = schema_type(
        types->schema, &(Type){.kind = TYPE_STATE,
                               .parent = view_types->row,
                               .alias = state,
                               .name = "Breakdown",
                               .paraver_type = TIMELINE_NUMBERS + task_model->breakdown});
}

/* `flat` puts all rows in one Paraver task, as ovniemu does and its users' scripts expect. */
static void add_fixed_types(OvniTypes *types, bool flat)
{
    enum { ROOT, LOOM, PROCESS, THREAD, CPU, THREAD_STATE, CPU_STATE, UNKNOWN_EVENT, COUNT };
    const TypeRow rows[COUNT] = {
        [ROOT] = {.parent = NO_PARENT,
                  .type = {.kind = TYPE_CONTAINER, .alias = "ovniR", .name = "ovni trace"}},
        [LOOM] = {.parent = ROOT,
                  .type = {.kind = TYPE_CONTAINER, .alias = "ovniL", .name = "Loom"}},
        [PROCESS] = {.parent = LOOM,
                     .type = {.kind = TYPE_CONTAINER,
                              .alias = "ovniP",
                              .name = "ovni process",
                              .is_process = !flat}},
        [THREAD] = {.parent = PROCESS,
                    .type = {.kind = TYPE_CONTAINER,
                             .alias = "ovniT",
                             .name = "ovni thread",
                             .keeps_row = true}},
        [CPU] = {.parent = LOOM,
                 .type = {.kind = TYPE_CONTAINER,
                          .alias = "ovniC",
                          .name = "ovni CPU",
                          .row_set = "cpu",
                          .keeps_row = true}},
        [THREAD_STATE] = {.parent = THREAD,
                          .type = {.kind = TYPE_STATE,
                                   .alias = "oT",
                                   .name = "Thread activity",
                                   .paraver_type = TIMELINE_NUMBERS}},
        [CPU_STATE] = {.parent = CPU,
                       .type = {.kind = TYPE_STATE,
                                .alias = "oC",
                                .name = "CPU activity",
                                .paraver_type = TIMELINE_NUMBERS + 1}},
        [UNKNOWN_EVENT] = {.parent = THREAD,
                           .type = {.kind = TYPE_EVENT,
                                    .alias = "oE",
                                    .name = "Unknown ovni event",
                                    .paraver_type = TIMELINE_NUMBERS + 2}},
    };
    const Type *declared[COUNT];
    type_table_declare(types->schema, rows, COUNT, declared);
    types->root = schema_container(
        types->schema, &(Container){.type = declared[ROOT], .alias = "ovni", .name = "ovni"});
    types->loom_type = declared[LOOM];
    types->process_type = declared[PROCESS];
    types->thread_type = declared[THREAD];
    types->cpu_type = declared[CPU];
    types->thread_states = declared[THREAD_STATE];
    types->cpu_states = declared[CPU_STATE];
    types->unknown_events = declared[UNKNOWN_EVENT];
}

static void add_fixed_states(OvniTypes *types)
{
    const OvniTrace *trace = types->trace;
    for (unsigned i = 0; i < trace->rules->count; i++) {
        const OvniRule *rule = &trace->rules->all[i];
        if (rule->action == ACTION_PUSH && types->channel_info[rule->channel].flags & DRAWN)
            types->rules[i] =
                add_display_values(types, rule->meaning->label, rule->meaning->activity);
    }
    const OvniChannelValue *states = fixed_channels[CHANNEL_STATE].values;
    for (OvniThreadState state = 0; state < THREAD_STATES; state++)
        if (WHEN_ALIVE & 1 << state)
            types->states[state] =
                add_display_values(types, states[state].label, states[state].activity);
    types->runtime = add_state(types, types->cpu_states, "Runtime", ACTIVITY_RUNTIME);
    types->idle = add_state(types, types->cpu_states, "Idle", ACTIVITY_IDLE);
    if (trace->damaged)
        types->lost = add_display_values(types, "Unknown (events lost)", ACTIVITY_IDLE);
    types->paused_task = (OvniDisplayValues){
        .thread = add_state(types, types->thread_states, "Task: Paused", ACTIVITY_RUNTIME),
        .cpu = types->runtime};
}

/* The type is declared only if there are flushes, so that other traces get no empty view. */
static void add_flushes(OvniTypes *types)
{
    const OvniChannel *channel = &fixed_channels[CHANNEL_FLUSH];
    if (!types->timeline || !types->trace->has_flushes)
        return;
    types->flushes = add_drawn_type(types, TYPE_STATE,
                                    &(OvniChannel){.number = channel->number, .title = "Tracer"});
    types->flushing =
        add_state(types, types->flushes, channel->values->label, channel->values->activity);
}

OvniTypes *ovni_types_new(const OvniTrace *trace)
{
    const ReadContext *context = trace->context;
    OvniTypes *types = g_new(OvniTypes, 1);
    *types = (OvniTypes){
        .trace = trace,
        .schema = context->schema,
        .channels = context->wants_channels,
        .timeline = !context->options->like_ovniemu,
        .channel_info = g_new0(OvniChannelInfo, FIXED_CHANNELS + MARK_TYPES + trace->counters->len),
        .channel_count = FIXED_CHANNELS,
        .in_use = g_array_new(FALSE, FALSE, sizeof(unsigned)),
        .mutex = PTHREAD_MUTEX_INITIALIZER};
    add_fixed_types(types, context->options->like_ovniemu);
    for (OvniModelId model = 0; model < TASK_MODELS; model++) {
        types->task_types[model] = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
        if (context->options->breakdown && breakdown_is_possible(trace, model))
            add_breakdown(types, model);
    }
    for (OvniChannelId id = CHANNEL_NONE + 1; id < FIXED_CHANNELS; id++)
        if (trace->models & 1U << fixed_channels[id].model)
            add_channel(types, id, &fixed_channels[id]);
    for (unsigned type = 0; type < MARK_TYPES; type++)
        if (trace->marks[type].title)
            add_mark(types, type);
    types->first_counter = types->channel_count;
    for (guint i = 0; trace->models & 1U << MODEL_NOSV && i < trace->counters->len; i++)
        add_counter(types, i);
    add_fixed_states(types);
    add_flushes(types);
    return types;
}

void ovni_types_free(OvniTypes *types)
{
    for (OvniModelId model = 0; model < TASK_MODELS; model++) {
        g_hash_table_unref(types->task_types[model]);
        value_cache_clear(&types->breakdowns[model].states);
    }
    g_array_unref(types->in_use);
    g_free(types->channel_info);
    g_free(types);
}

const OvniTaskType *ovni_types_task_type(OvniTypes *types, OvniModelId model, const char *label)
{
    LOCK(&types->mutex);
    OvniTaskType *type = g_hash_table_lookup(types->task_types[model], label);
    if (type)
        return type;
    g_autofree char *name = text_clean(label);
    type = g_new(OvniTaskType, 1);
    *type = (OvniTaskType){.number = hash_of_label(label),
                           .display = add_display_values(types, name, ACTIVITY_TASK)};
    g_hash_table_insert(types->task_types[model], g_strdup(label), type);
    ovni_types_label(types, types->channel_info[ovni_task_models[model].type].on_thread,
                     type->number, name, colour_of_name(name));
    label_breakdown(types, model, type->number, name, ACTIVITY_TASK);
    return type;
}

static int label_compare(const void *a, const void *b)
{
    const Value *left = *(const Value *const *)a;
    const Value *right = *(const Value *const *)b;
    if (left->number != right->number)
        return left->number < right->number ? -1 : 1;
    return strcmp(left->name, right->name);
}

void ovni_types_check_numbers(const OvniTypes *types, OvniModelId model, const Location *location)
{
    const GPtrArray *values = types->schema->values;
    g_autoptr(GPtrArray) labels = g_ptr_array_new();
    for (guint i = 1; i < values->len; i++)
        if (((const Value *)values->pdata[i])->type ==
            types->channel_info[ovni_task_models[model].type].on_thread)
            g_ptr_array_add(labels, values->pdata[i]);
    g_ptr_array_sort(labels, label_compare);
    for (guint i = 1; i < labels->len; i++) {
        const Value *label = labels->pdata[i];
        if (label->number == ((const Value *)labels->pdata[i - 1])->number)
            diag_add(types->schema->diag, DIAG_WARNING, location,
                     "ovniemu's numbering gives the task type \"%s\" the number of another, %u",
                     label->name, (unsigned)label->number);
    }
}
