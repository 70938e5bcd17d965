/* Everything about a trace but its records: a tree of containers, and on each container tracks of
 * states, events, counters or links.
 *
 * Readers may add to the schema at any time and from any thread. Adding takes a lock, so they keep
 * the pointers that they get back, which stay valid until the schema is freed. Ids depend on the
 * timing of threads, so they must never reach an output: writers use the order that
 * schema_freeze() gives. All names must be clean text (see put_clean), and are copied.
 *
 * Members marked as hints carry the alias or number that another tool uses, so that scripts and
 * views keep working. A hint may be left out. The writer then chooses one, as it does when two
 * hints clash. */
#ifndef MODEL_SCHEMA_H
#define MODEL_SCHEMA_H

#include <pthread.h>

#include "model/fields.h"
#include "util/arena.h"
#include "util/diagnostics.h"

typedef enum {
    TYPE_CONTAINER,
    TYPE_STATE,
    TYPE_EVENT,
    TYPE_COUNTER,
    TYPE_LINK,
    /* A channel holds a number or a name until its next record. Channels are detail that a timeline
     * cannot draw, such as a task's id or the caller at each depth. Only some outputs show them. */
    TYPE_CHANNEL
} TypeKind;

typedef enum { EVENT_NAMED, EVENT_DECIMAL, EVENT_HEX } EventFormat;

/* A type of container or of track. Its kind, parent, alias and name identify it. */
typedef struct Type Type;
// NOLINTNEXTLINE(clang-analyzer-optin.performance.Padding): types are few, so group by meaning
struct Type {
    TypeKind kind;
    const Type *parent; /* the type of the containers that hold it; NULL at the top of the tree */
    const char *name;
    /* Types of one kind are sorted by this, then by `paraver_type`, then by alias and name. The
     * order of container types is that of a process's rows. A container's first state type is the
     * one that tells what the container is doing. */
    uint32_t order;

    bool is_process;    /* containers */
    EventFormat format; /* events and channels */
    bool tallied;       /* events: --stats counts them by row, and sums their first field */
    unsigned decimals;  /* counters hold their level times 10 to this power */
    const Type *from_type, *to_type; /* links: the types of the containers at the two ends */
    const Type *labels; /* channels: the type whose Values name this one's, if not its own */
    bool is_amount;     /* channels: a value belongs to the time since the one before it */

    /* Hints for Paje: */
    const char *alias;      /* a word without blanks or quotes */
    const char *key_prefix; /* links: what goes before the number of a key */
    /* Hints for Paraver: */
    uint32_t paraver_type; /* tracks: the event type */
    const char *row_set;   /* containers: puts them in a trace of their own, such as "cpu" */
    bool keeps_row;        /* containers: one that has no records still counts as a row */
    const char *view;      /* channels: the path of their view, if not their alias */

    uint32_t id;
};

/* What a state means, in terms that all runtimes share. */
typedef enum {
    ACTIVITY_IDLE,
    ACTIVITY_TASK, /* useful work */
    ACTIVITY_RUNTIME,
    ACTIVITY_SCHEDULING,
    ACTIVITY_SYNCHRONISING,
    ACTIVITY_WAITING,
    ACTIVITY_POLLING,
    ACTIVITY_SENDING,
    ACTIVITY_RECEIVING,
    ACTIVITY_MOVING_DATA,
    ACTIVITY_COUNT
} Activity;

/* A value's index, plus VALUE_TASK if its activity is ACTIVITY_TASK. 0 is no value. */
typedef uint32_t ValueId;
enum { VALUE_TASK = 1 << 23, VALUE_INDEX = VALUE_TASK - 1 };

/* A state, or the name of an event. Its type, alias, name and number identify it. */
typedef struct {
    const Type *type;
    const char *alias; /* a hint for Paje, of up to three letters */
    const char *name;
    uint32_t colour; /* 0xRRGGBB */
    Activity activity;
    unsigned shard; /* if shards disagree on the colour, the one with the lowest number wins */
    uint32_t index;
    int64_t number; /* the number that it labels, if its type is a channel of numbers */
} Value;

typedef struct Track Track;

/* A node of the tree: a host, a process, a thread, a CPU. A container with tracks is a row.
 *
 * Siblings are sorted by `order`. Those with equal orders keep the order in which they were added,
 * so they must be added by one shard, or before the shards run. A shard may change the containers
 * that it has added, but no others except through schema_rename(). */
typedef struct Container Container;
struct Container {
    const Type *type;
    Container *parent;
    const char *alias; /* a hint for Paje */
    const char *name;
    int64_t order;
    const char *host;      /* of a process, or NULL */
    const char *id_prefix; /* goes before FIELD_ID numbers; by default the parent's */
    uint32_t cpu;          /* the CPU of the host that it runs on, counted from 1; 0 if unknown */
    int64_t tid;           /* of a thread, as the traced system knows it */
    bool has_tid;
    bool is_worker; /* it does the application's work, unlike a runtime's helper or a memory node */

    /* Set by the model: */
    bool linked;  /* a link starts or ends here */
    bool renamed; /* by schema_rename() */
    bool hidden;  /* it is left out when the schema is frozen, with all that it holds */
    uint32_t id;
    GPtrArray *children;
    Track *latest_track; /* the start of the list of all its tracks */
    GPtrArray *tracks; /* once frozen: the tracks that have records, in the order of their types */
};

/* The records of one type on one container. Only one shard may write a given state track. */
struct Track {
    /* Private to the emitter that writes the track: */
    Record *open; /* the latest change, while its end can still be filled in */
    int64_t since;
    ValueId top;
    uint32_t depth;
    uint32_t id;
    bool used, in_block, ran_tasks;
    Record *held; /* a copy of the latest change, once its block has been stored without it */
    ValueId *below;
    uint32_t capacity;

    const Type *type;
    Container *container;
    Track *previous; /* in the container's list */
};

typedef struct {
    pthread_mutex_t mutex;
    Diagnostics *diag;
    GPtrArray *types, *containers, *values, *tracks, *layouts; /* by id or index */
    GHashTable *known_types, *known_values, *known_layouts;
    Arena arena;
    int64_t start, duration; /* the outputs show the time from `start` to `duration` */
    bool selected; /* the records will be trimmed or thinned, so none may stand for two tracks */
    /* Once frozen: */
    GPtrArray *sorted_types;      /* by kind; parents before their children */
    GPtrArray *sorted_containers; /* depth first */
    GPtrArray *sorted_values;     /* the runtime's states, then tasks, then events; by name */
    GPtrArray *sorted_layouts;
} Schema;

Schema *schema_new(Diagnostics *diag);
void schema_free(Schema *schema);

/* These four return the item that exists already, if there is one. */
const Type *schema_type(Schema *schema, const Type *wanted);
ValueId schema_value(Schema *schema, const Value *wanted);
const Layout *schema_layout(Schema *schema, const Layout *wanted);
Track *schema_track(Schema *schema, Container *container, const Type *type);

/* Always adds a new container. Its type's parent must be its parent's type. */
Container *schema_container(Schema *schema, const Container *wanted);

/* A reader that calls this must set Reader.renames. */
void schema_rename(Schema *schema, Container *container, const char *name);

/* Makes the trace last at least until `end`. */
void schema_extend(Schema *schema, int64_t end);

/* Sorts the schema into an order that depends on the trace alone. A pass that has added tracks
 * freezes it again. */
void schema_freeze(Schema *schema);

/* The orders of `sorted_types` and `sorted_layouts`. */
int type_compare(const Type *a, const Type *b);
int layout_compare(const Layout *a, const Layout *b);

/* Returns `*cached`, after filling it from schema_track() on the first call. A track that is never
 * needed is never made. */
static inline Track *schema_lazy_track(Schema *schema, Track **cached, Container *container,
                                       const Type *type)
{
    if (G_UNLIKELY(!*cached))
        *cached = schema_track(schema, container, type);
    return *cached;
}

static inline void container_set_tid(Container *container, int64_t tid)
{
    container->tid = tid;
    container->has_tid = true;
}

static inline bool activity_is_busy(Activity activity)
{
    return activity != ACTIVITY_IDLE && activity != ACTIVITY_WAITING &&
           activity != ACTIVITY_SYNCHRONISING && activity != ACTIVITY_POLLING;
}

/* The functions below are for passes and writers, which run when no reader adds to the schema. */

/* The layout of the record's fields, or NULL if it has none. */
static inline const Layout *record_layout(const Schema *schema, const Record *record)
{
    if (G_LIKELY(record->words == 0) || record->words == record_fields_start(record))
        return NULL;
    return schema->layouts->pdata[record->data[record_fields_start(record)]];
}

/* The same, and fills in the values of the fields. */
static inline const Layout *record_fields(const Schema *schema, const Record *record,
                                          FieldValue values[FIELDS_MAX])
{
    const Layout *layout = record_layout(schema, record);
    if (layout)
        fields_unpack(layout, record->data + record_fields_start(record), values);
    return layout;
}

/* Room for the names and values of the record's fields as text, if escaping at most doubles them
 * and each field has up to 16 bytes of punctuation. */
static inline size_t record_fields_room(const Schema *schema, const Record *record)
{
    const Layout *layout = record_layout(schema, record);
    if (!layout)
        return 0;
    return 2 * (layout->name_bytes + record_size(record)) +
           layout->count * (FIELD_NUMBER_ROOM + 16);
}

#endif
