#include "read/shark/vocabulary.h"

#include "util/text.h"

enum { IDLE_COLOUR = 0xd9d9d9, TIMER_COLOUR = 0x404040, IRQ_COLOUR = 0x8c510a, FIRST_LAYOUT = 40 };

static const struct {
    const char *alias, *name;
    uint32_t colour;
    Activity activity;
} states[TASK_STATE_COUNT] = {
    [TASK_RUNNING] = {"kR", "running", 0x2ca02c, ACTIVITY_TASK},
    [TASK_READY] = {"kY", "ready", 0xffe08a, ACTIVITY_WAITING},
    [TASK_WAITING] = {"kW", "waiting", 0xf2f2f2, ACTIVITY_IDLE},
    [TASK_SUSPENDED] = {"kB", "blocked", 0x9ecae1, ACTIVITY_WAITING},
    [TASK_ON_MUTEX] = {"kM", "blocked on a mutex", 0x7b3294, ACTIVITY_SYNCHRONISING},
    [TASK_ON_SEMAPHORE] = {"kP", "blocked on a semaphore", 0x4292c6, ACTIVITY_SYNCHRONISING},
    [TASK_IDLING] = {"kI", "idling", IDLE_COLOUR, ACTIVITY_IDLE},
    [TASK_RUNNING_LATE] = {"kL", "running late", 0xe00000, ACTIVITY_TASK},
    [TASK_READY_LATE] = {"kK", "ready and late", 0xff9e9e, ACTIVITY_WAITING},
    [TASK_UNSURE] = {"kQ", "ready or blocked", 0xcfd6b5, ACTIVITY_WAITING},
    [TASK_UNSURE_LATE] = {"kV", "ready or blocked (late)", 0xd9a8b8, ACTIVITY_WAITING},
};

typedef enum {
    FIELDS_BOTH,
    FIELDS_ADDRESS,
    FIELDS_RESPONSE,
    FIELDS_MUTEX,
    FIELDS_SEMAPHORE,
    FIELDS_DONOR,
    FIELDS_NUMBER,
    FIELDS_RATE,
    FIELDS_NONE
} FieldsId;

static const Field fields[FIELDS_NONE][2] = {
    [FIELDS_BOTH] = {{"Par1", FIELD_UNSIGNED, 0, 4100}, {"Par2", FIELD_UNSIGNED, 0, 4101}},
    [FIELDS_ADDRESS] = {{"Par1", FIELD_UNSIGNED, 0, 4100}, {"Address", FIELD_HEX, 1, 4102}},
    [FIELDS_RESPONSE] = {{"ResponseTime", FIELD_SIGNED, MS_DECIMALS, 4103}},
    [FIELDS_MUTEX] = {{"Mutex", FIELD_HEX, 1, 4104}},
    [FIELDS_SEMAPHORE] = {{"Semaphore", FIELD_UNSIGNED, 0, 4105}},
    [FIELDS_DONOR] = {{"FromContext", FIELD_UNSIGNED, 0, 4106}},
    [FIELDS_NUMBER] = {{"Number", FIELD_UNSIGNED, 0, 4107}},
    [FIELDS_RATE] = {{"CyclesPerMs", FIELD_UNSIGNED, 0, 4108}},
};

_Static_assert(FIELDS_NONE == G_N_ELEMENTS(((SharkVocabulary *)NULL)->layouts), "one for each");

/* Any other code has the kernel's name and both parameters. */
static const struct {
    const char *name;
    SharkGroup group;
    FieldsId fields;
} marks[SHARK_CODES] = {
    [SHARK_ACTIVATE] = {"activation", GROUP_JOB, FIELDS_NONE},
    [SHARK_RELEASE] = {"release", GROUP_JOB, FIELDS_NONE},
    [SHARK_END_CYCLE] = {"end of cycle", GROUP_JOB, FIELDS_RESPONSE},
    [SHARK_MISS] = {"deadline miss", GROUP_JOB, FIELDS_NONE},
    [SHARK_OVERRUN] = {"WCET violation", GROUP_JOB, FIELDS_NONE},
    [SHARK_DISABLE] = {"disable", GROUP_JOB, FIELDS_NONE},
    [SHARK_END] = {"end of task", GROUP_JOB, FIELDS_NONE},
    [SHARK_LOCK] = {"mutex lock", GROUP_SYNC, FIELDS_MUTEX},
    [SHARK_UNLOCK] = {"mutex unlock", GROUP_SYNC, FIELDS_MUTEX},
    [SHARK_WAIT] = {"semaphore wait", GROUP_SYNC, FIELDS_SEMAPHORE},
    [SHARK_POST] = {"semaphore post", GROUP_SYNC, FIELDS_SEMAPHORE},
    [SHARK_INHERIT] = {"inheritance", GROUP_SYNC, FIELDS_DONOR},
    [SHARK_IPOINT] = {"ipoint", GROUP_USER, FIELDS_NUMBER},
    [SHARK_START] = {"trace_start", GROUP_CPU, FIELDS_RATE},
    [SHARK_RATE] = {"cycles_per_msec", GROUP_CPU, FIELDS_RATE},
    [SHARK_STOP] = {"trace_stop", GROUP_CPU, FIELDS_NONE},
};

static void define_types(SharkVocabulary *vocabulary, Schema *schema)
{
    const Type *system = vocabulary->system =
        schema_type(schema, &(Type){.kind = TYPE_CONTAINER,
                                    .parent = NULL,
                                    .alias = "kSys",
                                    .name = "S.Ha.R.K. system",
                                    .is_process = true});
    const Type *cpu = vocabulary->cpu = schema_type(schema, &(Type){.kind = TYPE_CONTAINER,
                                                                    .parent = system,
                                                                    .alias = "kCpu",
                                                                    .name = "S.Ha.R.K. CPU",
                                                                    .number = 4000,
                                                                    .row_set = "cpu"});
    const Type *task = vocabulary->task = schema_type(schema, &(Type){.kind = TYPE_CONTAINER,
                                                                      .parent = system,
                                                                      .alias = "kTask",
                                                                      .name = "S.Ha.R.K. task",
                                                                      .number = 4001});
    vocabulary->cpu_state = schema_type(
        schema,
        &(Type){
            .kind = TYPE_STATE, .parent = cpu, .alias = "kC", .name = "CPU runs", .number = 4000});
    vocabulary->task_state = schema_type(schema, &(Type){.kind = TYPE_STATE,
                                                         .parent = task,
                                                         .alias = "kS",
                                                         .name = "Task state",
                                                         .number = 4001});
    const Type **groups = vocabulary->groups;
    groups[GROUP_JOB] = schema_type(schema, &(Type){.kind = TYPE_EVENT,
                                                    .parent = task,
                                                    .alias = "kJ",
                                                    .name = "Job event",
                                                    .number = 4010,
                                                    .tallied = true});
    groups[GROUP_SYNC] = schema_type(schema, &(Type){.kind = TYPE_EVENT,
                                                     .parent = task,
                                                     .alias = "kX",
                                                     .name = "Synchronisation event",
                                                     .number = 4011});
    groups[GROUP_USER] = schema_type(schema, &(Type){.kind = TYPE_EVENT,
                                                     .parent = task,
                                                     .alias = "kU",
                                                     .name = "Application event",
                                                     .number = 4012});
    groups[GROUP_CPU] = schema_type(schema, &(Type){.kind = TYPE_EVENT,
                                                    .parent = cpu,
                                                    .alias = "kE",
                                                    .name = "Kernel event",
                                                    .number = 4013});
}

void shark_vocabulary_init(SharkVocabulary *vocabulary, Schema *schema)
{
    *vocabulary = (SharkVocabulary){.schema = schema};
    define_types(vocabulary, schema);
    for (uint32_t i = 0; i < FIELDS_NONE; i++)
        vocabulary->layouts[i] =
            schema_layout(schema, &(Layout){.kind = RECORD_EVENT,
                                            .number = FIRST_LAYOUT + i,
                                            .fields = fields[i],
                                            .count = fields[i][1].name ? 2 : 1});
    for (size_t i = TASK_RUNNING; i < TASK_STATE_COUNT; i++)
        vocabulary->states[i] = schema_value(schema, &(Value){.type = vocabulary->task_state,
                                                              .alias = states[i].alias,
                                                              .name = states[i].name,
                                                              .colour = states[i].colour,
                                                              .activity = states[i].activity});
    vocabulary->timer = schema_value(schema, &(Value){.type = vocabulary->cpu_state,
                                                      .alias = "kT",
                                                      .name = "timer",
                                                      .colour = TIMER_COLOUR,
                                                      .activity = ACTIVITY_RUNTIME});
}

ValueId shark_irq_value(SharkVocabulary *vocabulary, unsigned irq)
{
    ValueId *value = &vocabulary->irqs[MIN(irq, SHARK_IRQS)];
    if (!*value) {
        g_autofree char *name = irq < SHARK_IRQS ? g_strdup_printf("IRQ %u", irq) : g_strdup("IRQ");
        *value = schema_value(vocabulary->schema, &(Value){.type = vocabulary->cpu_state,
                                                           .alias = NULL,
                                                           .name = name,
                                                           .colour = IRQ_COLOUR,
                                                           .activity = ACTIVITY_RUNTIME});
    }
    return *value;
}

/* Tasks are few and numbered in turn, so a short list tells them apart better than a hash would. */
ValueId shark_task_value(const SharkVocabulary *vocabulary, const char *name, uint32_t number,
                         bool idle)
{
    static const uint32_t colours[] = {0x7f7f3f, 0x5254a3, 0x1f77b4, 0xff9f1c, 0x2ca02c, 0xe377c2,
                                       0x17becf, 0x9467bd, 0xdbdb3d, 0x98df8a, 0xaec7e8};
    uint32_t colour = idle ? IDLE_COLOUR : colours[number % G_N_ELEMENTS(colours)];
    return schema_value(vocabulary->schema,
                        &(Value){.type = vocabulary->cpu_state,
                                 .alias = NULL,
                                 .name = name,
                                 .colour = colour,
                                 .activity = idle ? ACTIVITY_IDLE : ACTIVITY_TASK});
}

void shark_define_mark(SharkVocabulary *vocabulary, uint8_t code, bool on_task)
{
    const SharkMeaning *meaning = &shark_meanings[code];
    g_autofree char *number = g_strdup_printf("0x%02x", code);
    const char *name = marks[code].name;
    SharkGroup group = marks[code].group;
    FieldsId id = marks[code].fields;
    if (!name) {
        name = meaning->name ? meaning->name : number;
        group = GROUP_USER;
        id = meaning->par2 && *meaning->par2 == '@' ? FIELDS_ADDRESS : FIELDS_BOTH;
    }
    if (!on_task)
        group = GROUP_CPU;
    vocabulary->marks[on_task][code] = (SharkMark){
        .value = schema_value(vocabulary->schema,
                              &(Value){.type = vocabulary->groups[group], .name = name}),
        .group = group,
        .layout = id == FIELDS_NONE ? NULL : vocabulary->layouts[id]};
}
