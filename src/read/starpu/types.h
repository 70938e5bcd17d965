/* The types, states and fields of a StarPU trace. Aliases, names, colours and the order of fields
 * are those of starpu_fxt_tool, which StarVZ and StarPU's scripts look for. The main thread
 * declares them before the shards run, and the shards only read them. The schema owns the types. */
#ifndef READ_STARPU_TYPES_H
#define READ_STARPU_TYPES_H

#include "model/schema.h"
#include "read/starpu/events.h"
#include "util/text_pool.h"

typedef enum {
    NO_TYPE,
    CONTAINER_ROOT,
    CONTAINER_PROGRAM,
    CONTAINER_NODE,
    CONTAINER_THREAD,
    CONTAINER_USER,
    CONTAINER_MANAGER,
    CONTAINER_WORKER,
    CONTAINER_MPI,
    CONTAINER_SCHEDULER,

    STATES_WORKER,
    STATES_THREAD,
    STATES_USER,
    STATES_MPI,
    STATES_MEMORY,

    COUNTER_SUBMITTED,
    COUNTER_READY,
    COUNTER_TOTAL_FLOPS,
    COUNTER_FLOPS,
    COUNTER_USED,
    COUNTER_NODE_IN,
    COUNTER_NODE_OUT,
    COUNTER_MPI_IN,
    COUNTER_MPI_OUT,

    EVENT_PROGRAM,
    EVENT_PUSH,
    EVENT_POP,
    EVENT_REGISTER,
    EVENT_UNREGISTER,
    EVENT_CHECKPOINT_BEGIN,
    EVENT_CHECKPOINT_END,
    EVENT_UNKNOWN,
    /* Each pair is a user's number, then a user's text. */
    EVENT_OF_DRIVER,
    EVENT_TEXT_OF_DRIVER,
    EVENT_OF_USER,
    EVENT_TEXT_OF_USER,
    EVENT_OF_MPI,
    EVENT_TEXT_OF_MPI,
    EVENT_INVALID,
    EVENT_SHARED,
    EVENT_OWNER,
    EVENT_WONT_USE,
    EVENT_REQUEST,
    EVENT_ALLOCATE,
    EVENT_ALLOCATE_END,
    EVENT_REUSE,
    EVENT_REUSE_END,
    EVENT_FREE,
    EVENT_FREE_END,
    EVENT_WRITE_BACK,
    EVENT_WRITE_BACK_END,
    EVENT_COPY,
    EVENT_COPY_END,
    EVENT_ASYNC_COPY,
    EVENT_ASYNC_COPY_END,

    LINK_MPI,
    LINK_FETCH,
    LINK_TASK_PREFETCH,
    LINK_PREFETCH,
    LINK_IDLE_FETCH,
    LINK_STEAL,
    TYPE_ID_COUNT
} StarpuTypeId;

enum { ROW_KINDS = STATES_MEMORY - STATES_WORKER + 1, RATE_UNIT = 1000000 /* 6 decimals */ };

typedef enum {
    NO_STATE,
    STATE_IDLE,
    STATE_INITIALIZING,
    STATE_DEINITIALIZING,
    STATE_FETCHING,
    STATE_PUSHING,
    STATE_OVERHEAD,
    STATE_PARALLEL_SYNC,
    STATE_EXECUTING,
    STATE_PROGRESSING,
    STATE_UNPARTITIONING,
    STATE_SLEEPING,
    STATE_SCHEDULING,
    STATE_CALLBACK,
    STATE_HYPERVISOR,
    STATE_BUILDING,
    STATE_SUBMITTING,
    STATE_THROTTLING,
    STATE_MPI_DECODING,
    STATE_MPI_PREPARING,
    STATE_MPI_FINISHING,
    STATE_WAITING,
    STATE_WAITING_ALL,

    STATE_PROCESSING,
    STATE_POLLING,
    STATE_DRIVER_RUN,
    STATE_USER_TESTING,
    STATE_USER_WAITING,
    STATE_SEND_SUBMITTED,
    STATE_RECEIVE_SUBMITTED,
    STATE_SEND_COMPLETED,
    STATE_RECEIVE_COMPLETED,
    STATE_TESTING_DETACHED,
    STATE_MPI_TEST,
    STATE_DETACHED_TESTING,

    STATE_ALLOCATING,
    STATE_REUSING,
    STATE_FREEING,
    STATE_WRITING_BACK,
    STATE_WRITING_BACK_ASYNC,
    STATE_RECLAIMING,
    STATE_COPYING,
    STATE_COPYING_ASYNC,
    STATE_COUNT
} StarpuState;

/* The states of one kind of row, and the headings of their records in trace.rec. */
typedef struct {
    ValueId values[STATE_COUNT];
    const Text *set[STATE_COUNT], *push[STATE_COUNT];
} StarpuStateSet;

typedef struct {
    const Type *by_id[TYPE_ID_COUNT];
    StarpuStateSet states[ROW_KINDS];
    const Text *pop, *task_ended, *thread_ended; /* further headings for trace.rec */
    /* Fields: */
    const Layout *task, *context_task, *memory_event, *message, *transfer, *checkpoint, *executing;
} StarpuTypes;

void starpu_types_init(StarpuTypes *types, Schema *schema, TextPool *pool, StarpuVersion version,
                       const T2pStarpuOptions *options);

/* The state type of a scheduling context. Any thread may call this. */
const Type *starpu_context_type(const StarpuTypes *types, Schema *schema, uint32_t context);

uint32_t context_colour(uint32_t context);

static inline const StarpuStateSet *starpu_states(const StarpuTypes *types, StarpuTypeId type)
{
    return &types->states[type - STATES_WORKER];
}

#endif
