#include "read/shark/vocabulary.h"

#include "read/common/type_table.h"
#include "util/text.h"

enum { IDLE_COLOUR = 0xd9d9d9, TIMER_COLOUR = 0x404040, IRQ_COLOUR = 0x8c510a, FIRST_LAYOUT = 40 };

static const struct {
    const char *alias, *name;
    uint32_t colour;
    Activity activity;
} states[SHARK_STATE_COUNT] = {
    [SHARK_RUNNING] = {"kR", "running", 0x2ca02c, ACTIVITY_TASK},
    [SHARK_READY] = {"kY", "ready", 0xffe08a, ACTIVITY_WAITING},
    [SHARK_WAITING] = {"kW", "waiting", 0xf2f2f2, ACTIVITY_IDLE},
    [SHARK_SUSPENDED] = {"kB", "blocked", 0x9ecae1, ACTIVITY_WAITING},
    [SHARK_ON_MUTEX] = {"kM", "blocked on a mutex", 0x7b3294, ACTIVITY_SYNCHRONISING},
    [SHARK_ON_SEMAPHORE] = {"kP", "blocked on a semaphore", 0x4292c6, ACTIVITY_SYNCHRONISING},
    [SHARK_IDLING] = {"kI", "idling", IDLE_COLOUR, ACTIVITY_IDLE},
    [SHARK_RUNNING_LATE] = {"kL", "running late", 0xe00000, ACTIVITY_TASK},
    [SHARK_READY_LATE] = {"kK", "ready and late", 0xff9e9e, ACTIVITY_WAITING},
    [SHARK_UNSURE] = {"kQ", "ready or blocked", 0xcfd6b5, ACTIVITY_WAITING},
    [SHARK_UNSURE_LATE] = {"kV", "ready or blocked (late)", 0xd9a8b8, ACTIVITY_WAITING},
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
    [FIELDS_BOTH] = {{.name = "Par1", .format = FIELD_UNSIGNED, .paraver_type = 4100},
                     {.name = "Par2", .format = FIELD_UNSIGNED, .paraver_type = 4101}},
    [FIELDS_ADDRESS] =
        {{.name = "Par1", .format = FIELD_UNSIGNED, .paraver_type = 4100},
         {.name = "Address", .format = FIELD_HEX, .digits = 1, .paraver_type = 4102}},
    [FIELDS_RESPONSE] = {{.name = "ResponseTime",
                          .format = FIELD_SIGNED,
                          .digits = MS_DECIMALS,
                          .paraver_type = 4103}},
    [FIELDS_MUTEX] = {{.name = "Mutex", .format = FIELD_HEX, .digits = 1, .paraver_type = 4104}},
    [FIELDS_SEMAPHORE] = {{.name = "Semaphore", .format = FIELD_UNSIGNED, .paraver_type = 4105}},
    [FIELDS_DONOR] = {{.name = "FromContext", .format = FIELD_UNSIGNED, .paraver_type = 4106}},
    [FIELDS_NUMBER] = {{.name = "Number", .format = FIELD_UNSIGNED, .paraver_type = 4107}},
    [FIELDS_RATE] = {{.name = "CyclesPerMs", .format = FIELD_UNSIGNED, .paraver_type = 4108}},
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

enum {
    SYSTEM,
    CPU,
    TASK,
    CPU_STATE,
    TASK_STATE,
    FIRST_GROUP,
    TYPE_ROWS = FIRST_GROUP + GROUP_COUNT
};

static const TypeRow type_rows[TYPE_ROWS] = {
    [SYSTEM] = {.parent = NO_PARENT,
                .type = {.kind = TYPE_CONTAINER,
                         .alias = "kSys",
                         .name = "S.Ha.R.K. system",
                         .is_process = true}},
    [CPU] = {.parent = SYSTEM,
             .type = {.kind = TYPE_CONTAINER,
                      .alias = "kCpu",
                      .name = "S.Ha.R.K. CPU",
                      .order = 4000,
                      .row_set = "cpu"}},
    [TASK] = {.parent = SYSTEM,
              .type = {.kind = TYPE_CONTAINER,
                       .alias = "kTask",
                       .name = "S.Ha.R.K. task",
                       .order = 4001}},
    [CPU_STATE] =
        {.parent = CPU,
         .type = {.kind = TYPE_STATE, .alias = "kC", .name = "CPU runs", .paraver_type = 4000}},
    [TASK_STATE] =
        {.parent = TASK,
         .type = {.kind = TYPE_STATE, .alias = "kS", .name = "Task state", .paraver_type = 4001}},
    [FIRST_GROUP + GROUP_JOB] = {.parent = TASK,
                                 .type = {.kind = TYPE_EVENT,
                                          .alias = "kJ",
                                          .name = "Job event",
                                          .paraver_type = 4010,
                                          .tallied = true}},
    [FIRST_GROUP + GROUP_SYNC] = {.parent = TASK,
                                  .type = {.kind = TYPE_EVENT,
                                           .alias = "kX",
                                           .name = "Synchronisation event",
                                           .paraver_type = 4011}},
    [FIRST_GROUP + GROUP_USER] = {.parent = TASK,
                                  .type = {.kind = TYPE_EVENT,
                                           .alias = "kU",
                                           .name = "Application event",
                                           .paraver_type = 4012}},
    [FIRST_GROUP + GROUP_CPU] =
        {.parent = CPU,
         .type = {.kind = TYPE_EVENT, .alias = "kE", .name = "Kernel event", .paraver_type = 4013}},
};

static void define_types(SharkVocabulary *vocabulary, Schema *schema)
{
    const Type *declared[TYPE_ROWS];
    type_table_declare(schema, type_rows, TYPE_ROWS, declared);
    vocabulary->system = declared[SYSTEM];
    vocabulary->cpu = declared[CPU];
    vocabulary->task = declared[TASK];
    vocabulary->cpu_state = declared[CPU_STATE];
    vocabulary->task_state = declared[TASK_STATE];
    for (SharkGroup group = 0; group < GROUP_COUNT; group++)
        vocabulary->groups[group] = declared[FIRST_GROUP + group];
}

void shark_vocabulary_init(SharkVocabulary *vocabulary, Schema *schema)
{
    *vocabulary = (SharkVocabulary){.schema = schema};
    define_types(vocabulary, schema);
    for (uint32_t i = 0; i < FIELDS_NONE; i++)
        vocabulary->layouts[i] =
            schema_layout(schema, &(Layout){.kind = RECORD_EVENT,
                                            .paje_event = FIRST_LAYOUT + i,
                                            .fields = fields[i],
                                            .count = fields[i][1].name ? 2 : 1});
    for (size_t i = SHARK_RUNNING; i < SHARK_STATE_COUNT; i++)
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
