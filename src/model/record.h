/* What a Record means in the event model. Readers make records through an Emitter, and passes and
 * writers get them in time order, a Batch at a time.
 *
 * `key` is the time in nanoseconds since the start of the trace, and `track` is the id of a Track
 * in the schema. The meaning of the other members depends on `kind`. */
#ifndef MODEL_RECORD_H
#define MODEL_RECORD_H

#include <glib.h>

#include "sort/record.h"

typedef enum {
    /* The changes of a state track. `value` is the ValueId that is on top of the stack from `key`
     * until `number`, or 0 if the stack is empty. `flag` says that the state before was a task. */
    RECORD_SET = RECORD_RAW + 1, /* replaces the only state on the stack */
    RECORD_PUSH,
    RECORD_POP,
    /* A point event. It has a `value` if its type is EVENT_NAMED, and otherwise a `number`. */
    RECORD_EVENT,
    /* A counter takes the level `number`, or changes by `number`. Writers get only levels. */
    RECORD_LEVEL,
    RECORD_ADD,
    /* The two ends of a link. `value` is the id of the container at this end, and `number` is the
     * time of the other end. The data is a LinkData. */
    RECORD_LINK_START,
    RECORD_LINK_END,
    /* A channel takes the value `number`. If `value` is not 0, then the track whose id is
     * `value - 1` takes it too. */
    RECORD_CHANNEL,
    /* A step in the life of the task whose TaskId is `number`: see model/task.h. It belongs to no
     * track. Only a pass or a writer that asks for these records gets any. */
    RECORD_TASK,
    /* A send or a receive that waits to be matched: see read/common/messages.h. `value` is the id
     * of its container plus 1, or 0. It never reaches a pass or a writer. */
    RECORD_ENDPOINT
} RecordKind;

/* The data of both records of a link. In RECORD_LINK_START, the link's fields follow it. */
typedef struct {
    uint64_t peer; /* the id of the container at the other end */
    uint64_t size, key;
    int64_t tag;
} LinkData;

enum { LINK_WORDS = sizeof(LinkData) / sizeof(uint64_t) };

/* Consecutive records of the sorted trace. Some may be RECORD_NONE. */
typedef struct {
    size_t index; /* the batches of a process count from 0, and are started in that order */
    const Record **records;
    size_t count;
    GString *text; /* scratch space of the current thread */
    /* For each record, the depth of its track's stack before it. NULL unless pass/depths.h ran. */
    const uint32_t *depths;
    GPtrArray *allocations; /* see batch_allocate() */
} Batch;

static inline const Record *batch_record(const Batch *batch, size_t index)
{
    return records_at(batch->records, batch->count, index);
}

/* Memory that lasts until every pass and writer has seen the batch. */
static inline void *batch_allocate(Batch *batch, size_t size)
{
    void *memory = g_malloc(size);
    g_ptr_array_add(batch->allocations, memory);
    return memory;
}

static inline bool record_is_state(const Record *record)
{
    return record->kind >= RECORD_SET && record->kind <= RECORD_POP;
}

static inline bool record_is_link(const Record *record)
{
    return record->kind == RECORD_LINK_START || record->kind == RECORD_LINK_END;
}

/* Whether a state is on top from this record on. A pop may uncover nothing, or a state that ends at
 * the same instant. */
static inline bool record_is_interval(const Record *record)
{
    return record_is_state(record) &&
           (record->kind != RECORD_POP || (record->value && record->number > record->key));
}

static inline LinkData record_link(const Record *record)
{
    LinkData link;
    memcpy(&link, record->data, sizeof link);
    return link;
}

/* The index in `data` of the record's fields, which equals `words` if it has none. */
static inline size_t record_fields_start(const Record *record)
{
    if (record->kind <= RECORD_EVENT)
        return 0;
    return record->kind == RECORD_LINK_START ? LINK_WORDS : record->words;
}

#endif
