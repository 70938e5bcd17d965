#include "read/shark/types.h"

#include "read/common/type_table.h"
#include "util/text.h"

enum { IDLE_COLOUR = 0xd9d9d9, TIMER_COLOUR = 0x404040, IRQ_COLOUR = 0x8c510a, FIRST_LAYOUT = 40 };

static const struct {
    const char *alias, *name;
    uint32_t colour;
    Activity activity;
} states[SHARK_STATE_COUNT] = {
    [SHARK_RUNNING] = {.alias = "kR",
                       .name = "running",
                       .colour = 0x2ca02c,
                       .activity = ACTIVITY_TASK},
    [SHARK_READY] = {.alias = "kY",
                     .name = "ready",
                     .colour = 0xffe08a,
                     .activity = ACTIVITY_WAITING},
    [SHARK_WAITING] = {.alias = "kW",
                       .name = "waiting",
                       .colour = 0xf2f2f2,
                       .activity = ACTIVITY_IDLE},
    [SHARK_SUSPENDED] = {.alias = "kB",
                         .name = "blocked",
                         .colour = 0x9ecae1,
                         .activity = ACTIVITY_WAITING},
    [SHARK_ON_MUTEX] = {.alias = "kM",
                        .name = "blocked on a mutex",
                        .colour = 0x7b3294,
                        .activity = ACTIVITY_SYNCHRONISING},
    [SHARK_ON_SEMAPHORE] = {.alias = "kP",
                            .name = "blocked on a semaphore",
                            .colour = 0x4292c6,
                            .activity = ACTIVITY_SYNCHRONISING},
    [SHARK_IDLING] = {.alias = "kI",
                      .name = "idling",
                      .colour = IDLE_COLOUR,
                      .activity = ACTIVITY_IDLE},
    [SHARK_RUNNING_LATE] = {.alias = "kL",
                            .name = "running late",
                            .colour = 0xe00000,
                            .activity = ACTIVITY_TASK},
    [SHARK_READY_LATE] = {.alias = "kK",
                          .name = "ready and late",
                          .colour = 0xff9e9e,
                          .activity = ACTIVITY_WAITING},
    [SHARK_UNSURE] = {.alias = "kQ",
                      .name = "ready or blocked",
                      .colour = 0xcfd6b5,
                      .activity = ACTIVITY_WAITING},
    [SHARK_UNSURE_LATE] = {.alias = "kV",
                           .name = "ready or blocked (late)",
                           .colour = 0xd9a8b8,
                           .activity = ACTIVITY_WAITING},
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
} SharkFieldsId;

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

_Static_assert(FIELDS_NONE == G_N_ELEMENTS(((SharkTypes *)NULL)->layouts), "one for each");

/* A code that is not listed here gets the kernel's name for it, and both parameters as fields. */
static const struct {
    const char *name;
    SharkGroup group;
    SharkFieldsId fields;
} events[SHARK_CODES] = {
    [SHARK_ACTIVATE] = {.name = "activation", .group = GROUP_JOB, .fields = FIELDS_NONE},
    [SHARK_RELEASE] = {.name = "release", .group = GROUP_JOB, .fields = FIELDS_NONE},
    [SHARK_END_CYCLE] = {.name = "end of cycle", .group = GROUP_JOB, .fields = FIELDS_RESPONSE},
    [SHARK_MISS] = {.name = "deadline miss", .group = GROUP_JOB, .fields = FIELDS_NONE},
    [SHARK_OVERRUN] = {.name = "WCET violation", .group = GROUP_JOB, .fields = FIELDS_NONE},
    [SHARK_DISABLE] = {.name = "disable", .group = GROUP_JOB, .fields = FIELDS_NONE},
    [SHARK_END] = {.name = "end of task", .group = GROUP_JOB, .fields = FIELDS_NONE},
    [SHARK_LOCK] = {.name = "mutex lock", .group = GROUP_SYNC, .fields = FIELDS_MUTEX},
    [SHARK_UNLOCK] = {.name = "mutex unlock", .group = GROUP_SYNC, .fields = FIELDS_MUTEX},
    [SHARK_WAIT] = {.name = "semaphore wait", .group = GROUP_SYNC, .fields = FIELDS_SEMAPHORE},
    [SHARK_POST] = {.name = "semaphore post", .group = GROUP_SYNC, .fields = FIELDS_SEMAPHORE},
    [SHARK_INHERIT] = {.name = "inheritance", .group = GROUP_SYNC, .fields = FIELDS_DONOR},
    [SHARK_IPOINT] = {.name = "ipoint", .group = GROUP_USER, .fields = FIELDS_NUMBER},
    [SHARK_START] = {.name = "trace_start", .group = GROUP_CPU, .fields = FIELDS_RATE},
    [SHARK_RATE] = {.name = "cycles_per_msec", .group = GROUP_CPU, .fields = FIELDS_RATE},
    [SHARK_STOP] = {.name = "trace_stop", .group = GROUP_CPU, .fields = FIELDS_NONE},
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

static void define_types(SharkTypes *types, Schema *schema)
{
    const Type *declared[TYPE_ROWS];
    type_table_declare(schema, type_rows, TYPE_ROWS, declared);
    types->system = declared[SYSTEM];
    types->cpu = declared[CPU];
    types->task = declared[TASK];
    types->cpu_state = declared[CPU_STATE];
    types->task_state = declared[TASK_STATE];
    for (SharkGroup group = 0; group < GROUP_COUNT; group++)
        types->groups[group] = declared[FIRST_GROUP + group];
}

void shark_types_init(SharkTypes *types, Schema *schema)
{
    *types = (SharkTypes){.schema = schema};
    define_types(types, schema);
    for (uint32_t i = 0; i < FIELDS_NONE; i++)
        types->layouts[i] = schema_layout(schema, &(Layout){.kind = RECORD_EVENT,
                                                            .paje_event = FIRST_LAYOUT + i,
                                                            .fields = fields[i],
                                                            .count = fields[i][1].name ? 2 : 1});
    for (size_t i = SHARK_RUNNING; i < SHARK_STATE_COUNT; i++)
        types->states[i] = schema_value(schema, &(Value){.type = types->task_state,
                                                         .alias = states[i].alias,
                                                         .name = states[i].name,
                                                         .colour = states[i].colour,
                                                         .activity = states[i].activity});
    types->timer = schema_value(schema, &(Value){.type = types->cpu_state,
                                                 .alias = "kT",
                                                 .name = "timer",
                                                 .colour = TIMER_COLOUR,
                                                 .activity = ACTIVITY_RUNTIME});
}

ValueId shark_irq_value(SharkTypes *types, unsigned irq)
{
    ValueId *value = &types->irqs[MIN(irq, SHARK_IRQS)];
    if (!*value) {
        g_autofree char *name = irq < SHARK_IRQS ? g_strdup_printf("IRQ %u", irq) : g_strdup("IRQ");
        *value = schema_value(types->schema, &(Value){.type = types->cpu_state,
                                                      .name = name,
                                                      .colour = IRQ_COLOUR,
                                                      .activity = ACTIVITY_RUNTIME});
    }
    return *value;
}

/* Tasks are few and numbered consecutively, so a short list of colours tells them apart better than
 * a hash would. */
ValueId shark_task_value(const SharkTypes *types, const char *name, uint32_t number, bool idle)
{
    static const uint32_t colours[] = {0x7f7f3f, 0x5254a3, 0x1f77b4, 0xff9f1c, 0x2ca02c, 0xe377c2,
                                       0x17becf, 0x9467bd, 0xdbdb3d, 0x98df8a, 0xaec7e8};
    uint32_t colour = idle ? IDLE_COLOUR : colours[number % G_N_ELEMENTS(colours)];
    return schema_value(types->schema, &(Value){.type = types->cpu_state,
                                                .name = name,
                                                .colour = colour,
                                                .activity = idle ? ACTIVITY_IDLE : ACTIVITY_TASK});
}

void shark_define_event(SharkTypes *types, uint8_t code, bool on_task)
{
    const SharkCodeInfo *info = &shark_codes[code];
    g_autofree char *number = g_strdup_printf("0x%02x", code);
    const char *name = events[code].name;
    SharkGroup group = events[code].group;
    SharkFieldsId id = events[code].fields;
    if (!name) {
        name = info->name ? info->name : number;
        group = GROUP_USER;
        id = info->par2 && *info->par2 == '@' ? FIELDS_ADDRESS : FIELDS_BOTH;
    }
    if (!on_task)
        group = GROUP_CPU;
    types->events[on_task][code] = (SharkEvent){
        .value = schema_value(types->schema, &(Value){.type = types->groups[group], .name = name}),
        .group = group,
        .layout = id == FIELDS_NONE ? NULL : types->layouts[id]};
}
