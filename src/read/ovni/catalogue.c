#include "read/ovni/catalogue.h"

#include "model/colour.h"
#include "read/ovni/hash.h"
#include "util/lock.h"
#include "util/text_pool.h"

enum {
    MARK_NUMBERS = 100, /* ovniemu's */
    COUNTER_NUMBERS = 200,
    TIMELINE_NUMBERS = 7000 /* ours, above which the marks and counters follow in the same way */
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

static ValueId add_state(const Catalogue *catalogue, const Type *type, const char *name,
                         Activity activity)
{
    if (!catalogue->timeline)
        return 0;
    return schema_value(catalogue->schema, &(Value){.type = type,
                                                    .alias = NULL,
                                                    .name = name,
                                                    .colour = colour_of(activity, name),
                                                    .activity = activity});
}

/* A CPU's row leaves out the runtime's many short errands, and shows whom they serve. */
static Look add_look(const Catalogue *catalogue, const char *name, Activity activity)
{
    bool future = activity == ACTIVITY_RUNTIME || activity == ACTIVITY_SCHEDULING;
    return (Look){.thread = add_state(catalogue, catalogue->thread_states, name, activity),
                  .cpu = future ? 0 : add_state(catalogue, catalogue->cpu_states, name, activity)};
}

void catalogue_label(const Catalogue *catalogue, const Type *type, int64_t number, const char *name,
                     uint32_t colour)
{
    if (catalogue->channels)
        schema_value(catalogue->schema,
                     &(Value){.type = type, .name = name, .colour = colour, .number = number});
}

static void label_breakdown(Catalogue *catalogue, ModelId model, uint32_t number, const char *name,
                            Activity activity)
{
    BreakdownTypes *types = &catalogue->breakdowns[model];
    if (!types->row)
        return;
    catalogue_label(catalogue, types->channel, number, name, colour_of(activity, name));
    if (catalogue->timeline && !map_get(&types->states, number))
        map_add(&types->states, number,
                GUINT_TO_POINTER(add_state(catalogue, types->state, name, activity)));
}

static const Type *add_channel_type(const Catalogue *catalogue, const Channel *channel, bool on_cpu,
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
    return schema_type(catalogue->schema,
                       &(Type){.kind = TYPE_CHANNEL,
                               .parent = on_cpu ? catalogue->cpu_type : catalogue->thread_type,
                               .alias = alias,
                               .name = name,
                               .number = channel->number,
                               .format = EVENT_DECIMAL,
                               .labels = labels,
                               .view = view,
                               .is_amount = (channel->flags & IS_AMOUNT) != 0});
}

static Shown *add_channel(Catalogue *catalogue, unsigned id, const Channel *channel)
{
    Shown *shown = &catalogue->shown[id];
    *shown = (Shown){.when = catalogue->channels ? channel->when : 0,
                     .flags = channel->flags,
                     .on_thread = add_channel_type(catalogue, channel, false, NULL)};
    if (channel->flags & SHOWN_ON_CPU)
        shown->on_cpu = add_channel_type(catalogue, channel, true, shown->on_thread);
    if (catalogue->channels && shown->on_cpu && id != CHANNEL_RUNNING)
        g_array_append_val(catalogue->in_use, id);
    const Tasking *tasking = channel->model < TASK_MODELS ? &taskings[channel->model] : NULL;
    for (const Meaning *meaning = channel->meanings; meaning && meaning->label; meaning++) {
        catalogue_label(catalogue, shown->on_thread, meaning->value, meaning->label,
                        colour_of(meaning->activity, meaning->label));
        if (tasking && (id == tasking->subsystem || id == tasking->idle))
            label_breakdown(catalogue, channel->model, meaning->value, meaning->label,
                            meaning->activity);
    }
    return shown;
}

static const Type *add_drawn_type(const Catalogue *catalogue, TypeKind kind, const Channel *channel)
{
    g_autofree char *alias = g_strdup_printf("ovni%u", channel->number);
    if (!catalogue->timeline)
        return NULL;
    return schema_type(catalogue->schema, &(Type){.kind = kind,
                                                  .parent = catalogue->thread_type,
                                                  .alias = alias,
                                                  .name = channel->title,
                                                  .number = TIMELINE_NUMBERS + channel->number});
}

/* A mark without labels is a number, and is drawn as a counter. */
static void add_mark(Catalogue *catalogue, unsigned type)
{
    const Mark *mark = &catalogue->system->marks[type];
    g_autofree char *view = g_strdup_printf("mark-%u", type);
    Channel channel = {.model = MODEL_OVNI,
                       .number = MARK_NUMBERS + type,
                       .view = view,
                       .title = mark->title,
                       .when = WHEN_ACTIVE,
                       .flags = SHOWN_ON_CPU | REPEATS};
    catalogue->mark_channels[type] = catalogue->channel_count;
    Shown *shown = add_channel(catalogue, catalogue->channel_count++, &channel);
    bool labelled = mark->labels && g_hash_table_size(mark->labels) > 0;
    shown->mark = mark;
    shown->drawn = add_drawn_type(catalogue, labelled ? TYPE_STATE : TYPE_COUNTER, &channel);
    if (!labelled)
        return;
    GHashTableIter labels;
    g_hash_table_iter_init(&labels, mark->labels);
    for (void *value, *name; g_hash_table_iter_next(&labels, &value, &name);)
        catalogue_label(catalogue, shown->on_thread, *(int64_t *)value, name, colour_of_name(name));
}

static void add_counter(Catalogue *catalogue, guint index)
{
    GPtrArray *names = catalogue->system->counters;
    const char *name = names->pdata[index];
    /* Only a plain name of its own may be part of a path. */
    guint first;
    g_ptr_array_find_with_equal_func(names, name, g_str_equal, &first);
    bool plain = first == index && strlen(name) <= 64 && g_ascii_isalpha(*name) &&
                 !name[strspn(name, G_CSET_A_2_Z G_CSET_a_2_z G_CSET_DIGITS "_")];
    g_autofree char *view =
        plain ? g_strconcat("hwc-", name, NULL) : g_strdup_printf("hwc-%u", index);
    Channel channel = {.model = MODEL_NOSV,
                       .number = COUNTER_NUMBERS + index,
                       .view = view,
                       .title = name,
                       .when = WHEN_ACTIVE,
                       .flags = SHOWN_ON_CPU | IS_AMOUNT};
    add_channel(catalogue, catalogue->channel_count++, &channel)->drawn =
        add_drawn_type(catalogue, TYPE_COUNTER, &channel);
}

static bool breakdown_is_possible(const System *system, ModelId model)
{
    const Input *witness = system->no_breakdown ? system->no_breakdown : system->doubtful_breakdown;
    if (!(system->models & 1U << model))
        return false;
    if (model != MODEL_NOSV || !witness)
        return true;
    Location location = input_location(witness, NO_OFFSET);
    diag_add(system->conversion->diag, DIAG_NOTICE, &location, "%s",
             system->no_breakdown
                 ? "nOS-V did not record the events for a breakdown, so there is none; set "
                   "ovni.level to 3"
                 : "nOS-V does not say that it recorded all the events for the breakdown");
    return !system->no_breakdown;
}

static void add_breakdown(Catalogue *catalogue, ModelId model)
{
    const Tasking *tasking = &taskings[model];
    BreakdownTypes *types = &catalogue->breakdowns[model];
    g_autofree char *row = g_strdup_printf("ovniB%u", tasking->breakdown);
    g_autofree char *channel = g_strconcat(row, "c", NULL);
    g_autofree char *state = g_strconcat(row, "s", NULL);
    g_autofree char *view = g_strconcat("cpu/", models[model].name, "/breakdown", NULL);
    types->row = schema_type(catalogue->schema, &(Type){.kind = TYPE_CONTAINER,
                                                        .parent = catalogue->root->type,
                                                        .alias = row,
                                                        .name = tasking->breakdown_row_set,
                                                        .row_set = tasking->breakdown_row_set,
                                                        .keeps_row = true});
    types->channel = schema_type(catalogue->schema, &(Type){.kind = TYPE_CHANNEL,
                                                            .parent = types->row,
                                                            .alias = channel,
                                                            .name = tasking->breakdown_title,
                                                            .number = tasking->breakdown,
                                                            .format = EVENT_DECIMAL,
                                                            .view = view});
    types->state =
        schema_type(catalogue->schema, &(Type){.kind = TYPE_STATE,
                                               .parent = types->row,
                                               .alias = state,
                                               .name = "Breakdown",
                                               .number = TIMELINE_NUMBERS + tasking->breakdown});
}

/* ovniemu has all rows in one Paraver task, on which the scripts that read its files rely. */
static void add_holders(Catalogue *catalogue, bool flat)
{
    Schema *schema = catalogue->schema;
    const Type *root = schema_type(
        schema,
        &(Type){.kind = TYPE_CONTAINER, .parent = NULL, .alias = "ovniR", .name = "ovni trace"});
    catalogue->root = schema_container(
        schema, &(Container){.type = root, .parent = NULL, .alias = "ovni", .name = "ovni"});
    const Type *loom = catalogue->loom_type = schema_type(
        schema, &(Type){.kind = TYPE_CONTAINER, .parent = root, .alias = "ovniL", .name = "Loom"});
    catalogue->process_type = schema_type(schema, &(Type){.kind = TYPE_CONTAINER,
                                                          .parent = loom,
                                                          .alias = "ovniP",
                                                          .name = "ovni process",
                                                          .is_process = !flat});
    const Type *thread = catalogue->thread_type =
        schema_type(schema, &(Type){.kind = TYPE_CONTAINER,
                                    .parent = catalogue->process_type,
                                    .alias = "ovniT",
                                    .name = "ovni thread",
                                    .keeps_row = true});
    catalogue->cpu_type = schema_type(schema, &(Type){.kind = TYPE_CONTAINER,
                                                      .parent = loom,
                                                      .alias = "ovniC",
                                                      .name = "ovni CPU",
                                                      .row_set = "cpu",
                                                      .keeps_row = true});
    catalogue->thread_states = schema_type(schema, &(Type){.kind = TYPE_STATE,
                                                           .parent = thread,
                                                           .alias = "oT",
                                                           .name = "Thread activity",
                                                           .number = TIMELINE_NUMBERS});
    catalogue->cpu_states = schema_type(schema, &(Type){.kind = TYPE_STATE,
                                                        .parent = catalogue->cpu_type,
                                                        .alias = "oC",
                                                        .name = "CPU activity",
                                                        .number = TIMELINE_NUMBERS + 1});
    catalogue->unknown_events = schema_type(schema, &(Type){.kind = TYPE_EVENT,
                                                            .parent = thread,
                                                            .alias = "oE",
                                                            .name = "Unknown ovni event",
                                                            .number = TIMELINE_NUMBERS + 2});
}

static void add_looks(Catalogue *catalogue)
{
    const System *system = catalogue->system;
    for (unsigned i = 0; i < system->rules->count; i++) {
        const Rule *rule = &system->rules->all[i];
        if (rule->action == ACTION_PUSH && catalogue->shown[rule->channel].flags & DRAWN)
            catalogue->rules[i] =
                add_look(catalogue, rule->meaning->label, rule->meaning->activity);
    }
    const Meaning *states = fixed_channels[CHANNEL_STATE].meanings;
    for (ThreadState state = 0; state < THREAD_STATES; state++)
        if (WHEN_ALIVE & 1 << state)
            catalogue->states[state] =
                add_look(catalogue, states[state].label, states[state].activity);
    catalogue->runtime = add_state(catalogue, catalogue->cpu_states, "Runtime", ACTIVITY_RUNTIME);
    catalogue->idle = add_state(catalogue, catalogue->cpu_states, "Idle", ACTIVITY_IDLE);
    if (system->damaged)
        catalogue->lost = add_look(catalogue, "Unknown (events lost)", ACTIVITY_IDLE);
    catalogue->paused_task = (Look){
        .thread = add_state(catalogue, catalogue->thread_states, "Task: Paused", ACTIVITY_RUNTIME),
        .cpu = catalogue->runtime};
}

/* Only a trace that has flushes gets the type, so that no other has an empty view of it. */
static void add_flushes(Catalogue *catalogue)
{
    const Channel *channel = &fixed_channels[CHANNEL_FLUSH];
    if (!catalogue->timeline || catalogue->system->flushes.count == 0)
        return;
    catalogue->flushes = add_drawn_type(catalogue, TYPE_STATE,
                                        &(Channel){.number = channel->number, .title = "Tracer"});
    catalogue->flushing = add_state(catalogue, catalogue->flushes, channel->meanings->label,
                                    channel->meanings->activity);
}

Catalogue *catalogue_new(const System *system)
{
    const T2pConversion *conversion = system->conversion;
    Catalogue *catalogue = g_new(Catalogue, 1);
    *catalogue =
        (Catalogue){.system = system,
                    .schema = conversion->schema,
                    .channels = conversion->channels,
                    .timeline = !conversion->options->like_ovniemu,
                    .shown = g_new0(Shown, FIXED_CHANNELS + MARK_TYPES + system->counters->len),
                    .channel_count = FIXED_CHANNELS,
                    .in_use = g_array_new(FALSE, FALSE, sizeof(unsigned)),
                    .mutex = PTHREAD_MUTEX_INITIALIZER};
    add_holders(catalogue, conversion->options->like_ovniemu);
    for (ModelId model = 0; model < TASK_MODELS; model++) {
        catalogue->task_types[model] =
            g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
        if (conversion->options->breakdown && breakdown_is_possible(system, model))
            add_breakdown(catalogue, model);
    }
    for (ChannelId id = CHANNEL_NONE + 1; id < FIXED_CHANNELS; id++)
        if (system->models & 1U << fixed_channels[id].model)
            add_channel(catalogue, id, &fixed_channels[id]);
    for (unsigned type = 0; type < MARK_TYPES; type++)
        if (system->marks[type].title)
            add_mark(catalogue, type);
    catalogue->first_counter = catalogue->channel_count;
    for (guint i = 0; system->models & 1U << MODEL_NOSV && i < system->counters->len; i++)
        add_counter(catalogue, i);
    add_looks(catalogue);
    add_flushes(catalogue);
    return catalogue;
}

void catalogue_free(Catalogue *catalogue)
{
    for (ModelId model = 0; model < TASK_MODELS; model++) {
        g_hash_table_unref(catalogue->task_types[model]);
        map_clear(&catalogue->breakdowns[model].states, NULL);
    }
    g_array_unref(catalogue->in_use);
    g_free(catalogue->shown);
    g_free(catalogue);
}

const TaskType *catalogue_task_type(Catalogue *catalogue, ModelId model, const char *label)
{
    LOCK(&catalogue->mutex);
    TaskType *type = g_hash_table_lookup(catalogue->task_types[model], label);
    if (type)
        return type;
    g_autofree char *name = text_clean(label);
    type = g_new(TaskType, 1);
    *type = (TaskType){.number = hash_of_label(label),
                       .look = add_look(catalogue, name, ACTIVITY_TASK)};
    g_hash_table_insert(catalogue->task_types[model], g_strdup(label), type);
    catalogue_label(catalogue, catalogue->shown[taskings[model].type].on_thread, type->number, name,
                    colour_of_name(name));
    label_breakdown(catalogue, model, type->number, name, ACTIVITY_TASK);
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

void catalogue_check_numbers(const Catalogue *catalogue, ModelId model, const Location *location)
{
    const GPtrArray *values = catalogue->schema->values;
    g_autoptr(GPtrArray) labels = g_ptr_array_new();
    for (guint i = 1; i < values->len; i++)
        if (((const Value *)values->pdata[i])->type ==
            catalogue->shown[taskings[model].type].on_thread)
            g_ptr_array_add(labels, values->pdata[i]);
    g_ptr_array_sort(labels, label_compare);
    for (guint i = 1; i < labels->len; i++) {
        const Value *label = labels->pdata[i];
        if (label->number == ((const Value *)labels->pdata[i - 1])->number)
            diag_add(catalogue->schema->diag, DIAG_WARNING, location,
                     "ovniemu's numbering gives the task type \"%s\" the number of another, %u",
                     label->name, (unsigned)label->number);
    }
}
