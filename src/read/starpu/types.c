#include "read/starpu/types.h"

#include "read/common/type_table.h"

enum { FIRST_CONTEXT_NUMBER = 10000, CONTEXT_NUMBERS = 1000000000 };

/* The members of a TypeRow, for each kind of type. */
#define TYPE_ROW(type_kind, in, short_name, long_name) \
    .parent = (in), .type.kind = (type_kind), .type.alias = (short_name), .type.name = (long_name)
#define CONTAINER(in, alias, name, position) \
    TYPE_ROW(TYPE_CONTAINER, in, alias, name), .type.order = (position)
#define STATES(in, alias, name, number) \
    TYPE_ROW(TYPE_STATE, in, alias, name), .type.paraver_type = (number)
#define COUNTER(in, alias, name, number, digits) \
    TYPE_ROW(TYPE_COUNTER, in, alias, name), .type.paraver_type = (number), \
                                             .type.decimals = (digits)
#define EVENT(in, alias, name, number, shown_as) \
    TYPE_ROW(TYPE_EVENT, in, alias, name), .type.paraver_type = (number), .type.format = (shown_as)
#define MEMORY_EVENT(alias, name, number) EVENT(CONTAINER_MANAGER, alias, name, number, EVENT_HEX)
#define LINK(in, alias, name, position, joins, key) \
    TYPE_ROW(TYPE_LINK, in, alias, name), .type.order = (position), .type.key_prefix = (key), \
                                          .ends = (joins)

/* Users' Paraver views select by these numbers, so they must not change. */
static const TypeRow type_rows[TYPE_ID_COUNT] = {
    [CONTAINER_ROOT] = {CONTAINER(NO_PARENT, "MPIP", "MPI Program", 9)},
    [CONTAINER_PROGRAM] = {CONTAINER(CONTAINER_ROOT, "P", "Program", 8), .type.is_process = true},
    [CONTAINER_NODE] = {CONTAINER(CONTAINER_PROGRAM, "Mn", "Memory Node", 5)},
    [CONTAINER_THREAD] = {CONTAINER(CONTAINER_NODE, "T", "Thread", 2)},
    [CONTAINER_USER] = {CONTAINER(CONTAINER_PROGRAM, "UT", "User Thread", 3)},
    [CONTAINER_MANAGER] = {CONTAINER(CONTAINER_NODE, "Mm", "Memory Manager", 6)},
    [CONTAINER_WORKER] = {CONTAINER(CONTAINER_THREAD, "W", "Worker", 1)},
    [CONTAINER_MPI] = {CONTAINER(CONTAINER_PROGRAM, "MPICt", "MPI Communication Thread", 4)},
    [CONTAINER_SCHEDULER] = {CONTAINER(CONTAINER_PROGRAM, "Sc", "Scheduler State", 7)},

    [STATES_WORKER] = {STATES(CONTAINER_WORKER, "WS", "Worker State", 1001)},
    [STATES_THREAD] = {STATES(CONTAINER_THREAD, "S", "Thread State", 1002)},
    [STATES_USER] = {STATES(CONTAINER_USER, "US", "User Thread State", 1003)},
    [STATES_MPI] = {STATES(CONTAINER_MPI, "CtS", "Communication Thread State", 1004)},
    [STATES_MEMORY] = {STATES(CONTAINER_MANAGER, "MS", "Memory Node State", 1005)},

    [COUNTER_SUBMITTED] = {COUNTER(CONTAINER_SCHEDULER, "nsubmitted",
                                   "Number of Submitted Uncompleted Tasks", 2001, 0)},
    [COUNTER_READY] = {COUNTER(CONTAINER_SCHEDULER, "nready", "Number of Ready Tasks", 2002, 0)},
    [COUNTER_TOTAL_FLOPS] = {COUNTER(CONTAINER_SCHEDULER, "gft", "Total GFlop/s", 2003, 6)},
    [COUNTER_FLOPS] = {COUNTER(CONTAINER_WORKER, "gf", "GFlop/s", 2004, 6)},
    [COUNTER_USED] = {COUNTER(CONTAINER_MANAGER, "use", "Used (MB)", 2005, 6)},
    [COUNTER_NODE_IN] = {COUNTER(CONTAINER_MANAGER, "bwi_mm", "Bandwidth In (MB/s)", 2006, 6)},
    [COUNTER_NODE_OUT] = {COUNTER(CONTAINER_MANAGER, "bwo_mm", "Bandwidth Out (MB/s)", 2007, 6)},
    [COUNTER_MPI_IN] = {COUNTER(CONTAINER_MPI, "bwi_mpi", "Bandwidth In (MB/s)", 2008, 6)},
    [COUNTER_MPI_OUT] = {COUNTER(CONTAINER_MPI, "bwo_mpi", "Bandwidth Out (MB/s)", 2009, 6)},

    [EVENT_PROGRAM] = {EVENT(CONTAINER_PROGRAM, "prog_event", "program event type", 3001,
                             EVENT_NAMED)},
    [EVENT_PUSH] = {EVENT(CONTAINER_PROGRAM, "pu", "Task Push", 3002, EVENT_DECIMAL)},
    [EVENT_POP] = {EVENT(CONTAINER_PROGRAM, "po", "Task Pop", 3003, EVENT_DECIMAL)},
    [EVENT_REGISTER] = {EVENT(CONTAINER_PROGRAM, "register", "data registration", 3004, EVENT_HEX)},
    [EVENT_UNREGISTER] = {EVENT(CONTAINER_PROGRAM, "unregister", "data unregistration", 3005,
                                EVENT_HEX)},
    [EVENT_CHECKPOINT_BEGIN] = {EVENT(CONTAINER_PROGRAM, "checkpoint_begin", "Checkpoint Begin",
                                      3006, EVENT_DECIMAL)},
    [EVENT_CHECKPOINT_END] = {EVENT(CONTAINER_PROGRAM, "checkpoint_end", "Checkpoint End", 3007,
                                    EVENT_DECIMAL)},
    [EVENT_UNKNOWN] = {EVENT(CONTAINER_PROGRAM, "fxt_event", "unknown FxT code", 3008, EVENT_HEX)},
    [EVENT_OF_DRIVER] = {EVENT(CONTAINER_THREAD, "user_event", "user event type", 3010,
                               EVENT_DECIMAL)},
    [EVENT_TEXT_OF_DRIVER] = {EVENT(CONTAINER_THREAD, "thread_event", "thread event type", 3011,
                                    EVENT_NAMED)},
    [EVENT_OF_USER] = {EVENT(CONTAINER_USER, "user_user_event", "user event type", 3012,
                             EVENT_DECIMAL)},
    [EVENT_TEXT_OF_USER] = {EVENT(CONTAINER_USER, "user_thread_event", "thread event type", 3013,
                                  EVENT_NAMED)},
    [EVENT_OF_MPI] = {EVENT(CONTAINER_MPI, "mpi_user_event", "user event type", 3014,
                            EVENT_DECIMAL)},
    [EVENT_TEXT_OF_MPI] = {EVENT(CONTAINER_MPI, "mpi_thread_event", "thread event type", 3015,
                                 EVENT_NAMED)},
    [EVENT_INVALID] = {MEMORY_EVENT("SI", "data state invalid", 3020)},
    [EVENT_SHARED] = {MEMORY_EVENT("SS", "data state shared", 3021)},
    [EVENT_OWNER] = {MEMORY_EVENT("SO", "data state owner", 3022)},
    [EVENT_WONT_USE] = {MEMORY_EVENT("WU", "data wont use", 3023)},
    [EVENT_REQUEST] = {MEMORY_EVENT("rc", "Request Created", 3024)},
    [EVENT_ALLOCATE] = {MEMORY_EVENT("Al", "Allocating Start", 3025)},
    [EVENT_ALLOCATE_END] = {MEMORY_EVENT("AlE", "Allocating End", 3026)},
    [EVENT_REUSE] = {MEMORY_EVENT("Alr", "Allocating Async Start", 3027)},
    [EVENT_REUSE_END] = {MEMORY_EVENT("AlrE", "Allocating Async End", 3028)},
    [EVENT_FREE] = {MEMORY_EVENT("Fe", "Free Start", 3029)},
    [EVENT_FREE_END] = {MEMORY_EVENT("FeE", "Free End", 3030)},
    [EVENT_WRITE_BACK] = {MEMORY_EVENT("Wb", "WritingBack Start", 3031)},
    [EVENT_WRITE_BACK_END] = {MEMORY_EVENT("WbE", "WritingBack End", 3032)},
    [EVENT_COPY] = {MEMORY_EVENT("DCo", "DriverCopy Start", 3033)},
    [EVENT_COPY_END] = {MEMORY_EVENT("DCoE", "DriverCopy End", 3034)},
    [EVENT_ASYNC_COPY] = {MEMORY_EVENT("DCoA", "DriverCopyAsync Start", 3035)},
    [EVENT_ASYNC_COPY_END] = {MEMORY_EVENT("DCoAE", "DriverCopyAsync End", 3036)},

    [LINK_MPI] = {LINK(CONTAINER_ROOT, "MPIL", "MPI communication", 1, CONTAINER_MPI, "mpicom_")},
    [LINK_FETCH] = {LINK(CONTAINER_PROGRAM, "F", "Intra-node data Fetch", 2, CONTAINER_MANAGER,
                         "com_")},
    [LINK_TASK_PREFETCH] = {LINK(CONTAINER_PROGRAM, "TF", "Intra-node data TaskPreFetch", 3,
                                 CONTAINER_MANAGER, "com_")},
    [LINK_PREFETCH] = {LINK(CONTAINER_PROGRAM, "PF", "Intra-node data PreFetch", 4,
                            CONTAINER_MANAGER, "com_")},
    [LINK_IDLE_FETCH] = {LINK(CONTAINER_PROGRAM, "IF", "Intra-node data IdleFetch", 5,
                              CONTAINER_MANAGER, "com_")},
    [LINK_STEAL] = {LINK(CONTAINER_PROGRAM, "WSL", "Work steal", 6, CONTAINER_WORKER, "steal_")},
};

/* Kinds of row, as bits in the order of STATES_*. */
enum { WORKER = 1, THREAD = 2, USER = 4, MPI = 8, MEMORY = 16, DRIVER = 3, ANY = 15 };

typedef struct {
    const char *alias, *name;
    uint32_t colour;
    Activity activity;
    unsigned rows;
    /* The rows on which starpu_fxt_tool gives only the alias: in Paje, and in trace.rec. */
    unsigned unnamed, unnamed_in_rec;
} StarpuStateEntry;

static const StarpuStateEntry states[STATE_COUNT] = {
    [STATE_IDLE] = {"I", "Idle", 0xe61a00, ACTIVITY_IDLE, DRIVER, 0, 0},
    [STATE_INITIALIZING] = {"In", "Initializing", 0x00b3ff, ACTIVITY_RUNTIME, DRIVER, 0, 0},
    [STATE_DEINITIALIZING] = {"D", "Deinitializing", 0x001ab3, ACTIVITY_RUNTIME, DRIVER, 0, 0},
    [STATE_FETCHING] = {"Fi", "FetchingInput", 0xff1aff, ACTIVITY_MOVING_DATA, DRIVER, 0, 0},
    [STATE_PUSHING] = {"Po", "PushingOutput", 0x1affff, ACTIVITY_MOVING_DATA, DRIVER, 0, 0},
    [STATE_OVERHEAD] = {"B", "Overhead", 0x802e00, ACTIVITY_RUNTIME, DRIVER, 0, 0},
    [STATE_PARALLEL_SYNC] = {"Ps", "Parallel sync", 0x802eff, ACTIVITY_SYNCHRONISING, DRIVER, 0, 0},
    [STATE_EXECUTING] = {"E", "Executing", 0x009980, ACTIVITY_RUNTIME, DRIVER, 0, 0},
    [STATE_PROGRESSING] = {"P", "Progressing", 0x1a4d1a, ACTIVITY_RUNTIME, DRIVER, 0, 0},
    [STATE_UNPARTITIONING] = {"U", "Unpartitioning", 0x0000ff, ACTIVITY_MOVING_DATA, DRIVER, 0, 0},
    [STATE_SLEEPING] = {"Sl", "Sleeping", 0xe61a00, ACTIVITY_IDLE, DRIVER | MPI, 0, 0},
    [STATE_SCHEDULING] = {"Sc", "Scheduling", 0xb35c00, ACTIVITY_SCHEDULING, ANY, MPI, MPI},
    [STATE_CALLBACK] = {"C", "Callback", 0x004dcc, ACTIVITY_RUNTIME, ANY, 0, MPI},
    [STATE_HYPERVISOR] = {"H", "Hypervisor", 0x802e00, ACTIVITY_SCHEDULING, ANY, USER | MPI,
                          USER | MPI},
    [STATE_BUILDING] = {"Bu", "Building task", 0x802e00, ACTIVITY_RUNTIME, ANY, 0, 0},
    [STATE_SUBMITTING] = {"Su", "Submitting task", 0x4d1700, ACTIVITY_RUNTIME, ANY, 0, 0},
    [STATE_THROTTLING] = {"Th", "Throttling task submission", 0xcc9999, ACTIVITY_WAITING, ANY, 0,
                          0},
    [STATE_MPI_DECODING] = {"MD", "Decoding task for MPI", 0x802e33, ACTIVITY_RUNTIME, ANY,
                            WORKER | MPI, MPI},
    [STATE_MPI_PREPARING] = {"MPr", "Preparing task for MPI", 0x662433, ACTIVITY_RUNTIME, ANY,
                             WORKER | MPI, MPI},
    [STATE_MPI_FINISHING] = {"MPo", "Post-processing task for MPI", 0x4d1733, ACTIVITY_RUNTIME, ANY,
                             WORKER | MPI, MPI},
    [STATE_WAITING] = {"W", "Waiting task", 0xe61a00, ACTIVITY_WAITING, ANY, DRIVER | MPI, MPI},
    [STATE_WAITING_ALL] = {"WA", "Waiting all tasks", 0xe61a00, ACTIVITY_WAITING, ANY, DRIVER | MPI,
                           MPI},

    [STATE_PROCESSING] = {"P", "Processing", 0x404040, ACTIVITY_RUNTIME, MPI, 0, 0},
    [STATE_POLLING] = {"Pl", "Polling", 0xff8000, ACTIVITY_POLLING, MPI, 0, MPI},
    [STATE_DRIVER_RUN] = {"Dr", "DriverRun", 0x1a1aff, ACTIVITY_RUNTIME, MPI, 0, MPI},
    [STATE_USER_TESTING] = {"UT", "UserTesting", 0x331a99, ACTIVITY_POLLING, MPI, 0, 0},
    [STATE_USER_WAITING] = {"UW", "UserWaiting", 0x661a4d, ACTIVITY_WAITING, MPI, 0, 0},
    [STATE_SEND_SUBMITTED] = {"SdS", "SendSubmitted", 0xff1aff, ACTIVITY_SENDING, MPI, 0, 0},
    [STATE_RECEIVE_SUBMITTED] = {"RvS", "ReceiveSubmitted", 0x1affff, ACTIVITY_RECEIVING, MPI, 0,
                                 0},
    [STATE_SEND_COMPLETED] = {"SdC", "SendCompleted", 0xff80ff, ACTIVITY_SENDING, MPI, 0, 0},
    [STATE_RECEIVE_COMPLETED] = {"RvC", "ReceiveCompleted", 0x80ffff, ACTIVITY_RECEIVING, MPI, 0,
                                 0},
    [STATE_TESTING_DETACHED] = {"TD", "Testing Detached", 0x000099, ACTIVITY_POLLING, MPI, 0, MPI},
    [STATE_MPI_TEST] = {"MT", "MPI Test", 0x0000cc, ACTIVITY_POLLING, MPI, 0, MPI},
    [STATE_DETACHED_TESTING] = {"DT", "DetachedTesting", 0x000099, ACTIVITY_POLLING, MPI, MPI, MPI},

    [STATE_ALLOCATING] = {"A", "Allocating", 0x661a00, ACTIVITY_RUNTIME, MEMORY, 0, 0},
    [STATE_REUSING] = {"Ar", "AllocatingReuse", 0x1a1acc, ACTIVITY_RUNTIME, MEMORY, 0, 0},
    [STATE_FREEING] = {"F", "Freeing", 0x994d00, ACTIVITY_RUNTIME, MEMORY, 0, 0},
    [STATE_WRITING_BACK] = {"W", "WritingBack", 0x000080, ACTIVITY_MOVING_DATA, MEMORY, 0, 0},
    [STATE_WRITING_BACK_ASYNC] = {"Wa", "WritingBackAsync", 0x000066, ACTIVITY_MOVING_DATA, MEMORY,
                                  0, 0},
    [STATE_RECLAIMING] = {"R", "Reclaiming", 0x001a99, ACTIVITY_RUNTIME, MEMORY, 0, 0},
    [STATE_COPYING] = {"Co", "DriverCopy", 0x4d801a, ACTIVITY_MOVING_DATA, MEMORY, 0, 0},
    [STATE_COPYING_ASYNC] = {"CoA", "DriverCopyAsync", 0x1a4d1a, ACTIVITY_MOVING_DATA, MEMORY, 0,
                             0},
};

/* A task on the track of a scheduling context has only these six fields. */
#define TASK_FIELDS \
    {.name = "Size", .format = FIELD_UNSIGNED, .paraver_type = 1101}, \
        {.name = "Params", .format = FIELD_TEXT}, \
        {.name = "Footprint", .format = FIELD_HEX, .digits = 8}, \
        {.name = "Tag", .format = FIELD_HEX, .digits = 16}, \
        {.name = "JobId", .format = FIELD_ID, .paraver_type = 1102}, \
    { \
        .name = "SubmitOrder", .format = FIELD_ID \
    }
#define WORK_FIELDS \
    {.name = "GFlop", .format = FIELD_SIGNED, .digits = 6, .paraver_type = 1104}, \
        {.name = "X", .format = FIELD_UNSIGNED}, {.name = "Y", .format = FIELD_UNSIGNED}, \
        {.name = "Iteration", .format = FIELD_SIGNED, .paraver_type = 1105}, \
    { \
        .name = "Subiteration", .format = FIELD_SIGNED, .paraver_type = 1106 \
    }
#define DATUM_FIELDS \
    {.name = "Handle", .format = FIELD_HEX, .digits = 1}, {.name = "HName", .format = FIELD_TEXT}, \
        {.name = "X", .format = FIELD_UNSIGNED}, \
    { \
        .name = "Y", .format = FIELD_UNSIGNED \
    }

static const Field task_fields[] = {
    TASK_FIELDS,
    {.name = "Priority", .format = FIELD_SIGNED, .paraver_type = 1103},
    WORK_FIELDS,
    {.name = "NumaNodes", .format = FIELD_TEXT}};
static const Field task_fields_1_3[] = {TASK_FIELDS, WORK_FIELDS};
static const Field context_fields[] = {TASK_FIELDS};
static const Field memory_fields[] = {
    {.name = "Handle", .format = FIELD_HEX, .digits = 1, .paraver_type = 3040},
    {.name = "Info", .format = FIELD_UNSIGNED},
    {.name = "Size", .format = FIELD_SIGNED},
    {.name = "Tid", .format = FIELD_TEXT}};
/* StarPU 1.3 has only the first of these fields. */
static const Field message_fields[] = {{.name = "MPITAG", .format = FIELD_SIGNED},
                                       {.name = "MPIType", .format = FIELD_TEXT},
                                       {.name = "Priority", .format = FIELD_SIGNED},
                                       DATUM_FIELDS};
static const Field transfer_fields[] = {DATUM_FIELDS};
static const Field checkpoint_fields[] = {
    {.name = "CheckpointInstance", .format = FIELD_UNSIGNED, .paraver_type = 3041},
    {.name = "CheckpointDomain", .format = FIELD_UNSIGNED, .paraver_type = 3042}};
static const Field executing_fields[] = {
    {.name = "JobId", .format = FIELD_UNSIGNED, .paraver_type = 1102}};

static const char *category(StarpuState state, unsigned row)
{
    if (row == MPI)
        return "MPI";
    if (row == USER)
        return state == STATE_CALLBACK || state == STATE_HYPERVISOR ? "UNK" : "User";
    return state == STATE_IDLE || state == STATE_SLEEPING ? "Other" : "Runtime";
}

static void define_states(StarpuTypes *types, Schema *schema, TextPool *pool, bool stand_in)
{
    for (unsigned kind = 0; kind < ROW_KINDS; kind++) {
        StarpuStateSet *set = &types->states[kind];
        unsigned row = 1U << kind;
        for (StarpuState state = STATE_IDLE; state < STATE_COUNT; state++) {
            const StarpuStateEntry *entry = &states[state];
            if (!(entry->rows & row))
                continue;
            const char *name = stand_in && entry->unnamed & row ? entry->alias : entry->name;
            set->values[state] =
                schema_value(schema, &(Value){.type = types->by_id[STATES_WORKER + kind],
                                              .alias = entry->alias,
                                              .name = name,
                                              .colour = entry->colour,
                                              .activity = entry->activity});
            name = entry->unnamed_in_rec & row ? entry->alias : entry->name;
            set->set[state] = state_heading(pool, "SetState", name, category(state, row));
            set->push[state] = state_heading(pool, "PushState", name, category(state, row));
        }
    }
    types->pop = state_heading(pool, "PopState", NULL, NULL);
    types->task_ended = state_heading(pool, "SetState", states[STATE_OVERHEAD].name, "Other");
    types->thread_ended = state_heading(pool, "SetState", "End", NULL);
}

#define LAYOUT(record_kind, number, list) \
    schema_layout(schema, &(Layout){.kind = (record_kind), \
                                    .paje_event = (number), \
                                    .fields = (list), \
                                    .count = G_N_ELEMENTS(list)})

static void define_layouts(StarpuTypes *types, Schema *schema, bool old)
{
    types->task =
        old ? LAYOUT(RECORD_SET, 20, task_fields_1_3) : LAYOUT(RECORD_SET, 20, task_fields);
    types->context_task = LAYOUT(RECORD_SET, 21, context_fields);
    types->memory_event = LAYOUT(RECORD_EVENT, 22, memory_fields);
    types->message =
        schema_layout(schema, &(Layout){.kind = RECORD_LINK_START,
                                        .paje_event = 23,
                                        .fields = message_fields,
                                        .count = old ? 1 : G_N_ELEMENTS(message_fields)});
    types->transfer = old ? NULL : LAYOUT(RECORD_LINK_START, 24, transfer_fields);
    types->checkpoint = LAYOUT(RECORD_EVENT, 25, checkpoint_fields);
    types->executing = LAYOUT(RECORD_SET, 26, executing_fields);
}

void starpu_types_init(StarpuTypes *types, Schema *schema, TextPool *pool, StarpuVersion version,
                       const T2pStarpuOptions *options)
{
    *types = (StarpuTypes){0};
    type_table_declare(schema, type_rows, TYPE_ID_COUNT, types->by_id);
    define_states(types, schema, pool, options->stand_in);
    define_layouts(types, schema, version == STARPU_1_3);
}

const Type *starpu_context_type(const StarpuTypes *types, Schema *schema, uint32_t context)
{
    g_autofree char *alias = g_strdup_printf("Ctx%u", context);
    g_autofree char *name = g_strdup_printf("InCtx%u", context);
    return schema_type(schema,
                       &(Type){.kind = TYPE_STATE,
                               .parent = types->by_id[CONTAINER_WORKER],
                               .alias = alias,
                               .name = name,
                               .paraver_type = FIRST_CONTEXT_NUMBER + context % CONTEXT_NUMBERS});
}

uint32_t context_colour(uint32_t context)
{
    static const uint32_t colours[] = {0x99cc30, 0xff63ff, 0x00ff00, 0xdede00, 0x00f2ff,
                                       0x000000, 0x000080, 0x696969, 0xff00ff, 0x0000ff};
    return colours[context % G_N_ELEMENTS(colours)];
}
