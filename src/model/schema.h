/* What a trace is made of, apart from its records: a tree of containers, and on each of them tracks
 * of states, events, counters or links.
 *
 * Readers add to the schema from any thread, and keep what they get back: adding takes a lock. Ids
 * therefore depend on timing, and must not reach an output. Writers use the order that
 * schema_freeze() gives. All names are clean text (see put_clean), and are copied. */
#ifndef MODEL_SCHEMA_H
#define MODEL_SCHEMA_H

#include <pthread.h>

#include "model/fields.h"
#include "util/arena.h"
#include "util/diagnostics.h"

/* A channel holds a number or a name until the next. Channels are detail beyond what a timeline can
 * draw, such as a task's id or the caller at each depth, and only some outputs show them. */
typedef enum {
    TYPE_CONTAINER,
    TYPE_STATE,
    TYPE_EVENT,
    TYPE_COUNTER,
    TYPE_LINK,
    TYPE_CHANNEL
} TypeKind;

typedef enum { EVENT_NAMED, EVENT_DECIMAL, EVENT_HEX } EventFormat;

typedef struct Type Type;
struct Type {
    TypeKind kind;
    const Type *parent; /* the type of the containers that hold it; NULL at the top */
    const char *alias;  /* a bare word, which identifies the type */
    const char *name;
    /* Orders the types of a kind. For a track's type it is also the number that Paraver shows, and
     * of a container's state types the lowest tells what the container is doing. For a container's
     * type it orders the rows of a process. */
    uint32_t number;
    bool is_process;        /* containers */
    const char *row_set;    /* containers: the set of rows that they are in, if not the main one */
    EventFormat format;     /* events and channels */
    const Type *labels;     /* channels: the type whose Values name theirs, if not their own */
    const char *view;       /* channels: the path of their view, if not their alias */
    bool is_amount;         /* channels: a value belongs to the time since the one before it */
    bool keeps_row;         /* containers: Paraver counts one as a row even if it is empty */
    bool tallied;           /* events: --stats counts them by row, and sums up their first field */
    unsigned decimals;      /* counters hold their level times 10 to this power */
    const Type *ends;       /* links: the type of the containers that they join */
    const char *key_prefix; /* links */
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
    const char *alias; /* up to three letters that another tool gave it, or NULL */
    const char *name;
    uint32_t colour; /* 0xRRGGBB */
    Activity activity;
    unsigned shard; /* where shards disagree on the colour, the lowest wins */
    uint32_t index;
    int64_t number; /* what it labels, if its type is a channel of numbers */
} Value;

typedef struct Container Container;
struct Container {
    const Type *type;
    Container *parent;
    const char *alias; /* a bare word */
    const char *name;
    int64_t order;         /* among its siblings, before the order in which they were added */
    const char *host;      /* of a process, or NULL */
    const char *id_prefix; /* goes before FIELD_ID numbers; by default the parent's */
    uint32_t cpu;          /* the CPU of the host that it runs on, counted from 1; 0 if unknown */
    int64_t tid;           /* of a thread, as the traced system knows it */
    bool has_tid;
    bool linked; /* a link starts or ends here */
    bool hidden; /* left out when the schema is frozen, with all that it holds */
    uint32_t id;
    GPtrArray *children;
    GPtrArray *tracks; /* once frozen: those in use, in the order of their types */
};

typedef struct {
    /* The state machine's, for the one shard that writes the track: */
    Record *open; /* the latest change, while it can still be told its end */
    int64_t since;
    ValueId top;
    uint32_t depth;
    uint32_t id;
    bool used, in_block, ran_tasks;
    Record *held; /* the latest change, once its block has been sealed without it */
    ValueId *below;
    uint32_t capacity;

    const Type *type;
    Container *container;
} Track;

typedef struct {
    pthread_mutex_t mutex;
    Diagnostics *diag;
    GPtrArray *types, *containers, *values, *tracks, *layouts; /* by id or index */
    GHashTable *known_types, *known_values;
    Arena arena;             /* for values and strings */
    int64_t start, duration; /* what is shown runs from the first to the second; see src/select */
    bool selected;           /* records will be cut or thinned, so each must stand for one track */
    /* Once frozen: */
    GPtrArray *sorted_types;      /* parents first */
    GPtrArray *sorted_containers; /* depth first */
    GPtrArray *sorted_values;     /* the runtime's states, then tasks, then events; by name */
} Schema;

Schema *schema_new(Diagnostics *diag);
void schema_free(Schema *schema);

/* These two return the one that exists, if any. */
const Type *schema_type(Schema *schema, const Type *wanted);
ValueId schema_value(Schema *schema, const Value *wanted);

Container *schema_container(Schema *schema, const Container *wanted);
/* A reader that calls this must be known to inputs_rename_rows(). */
void schema_rename(Schema *schema, Container *container, const char *name);
Track *schema_track(Schema *schema, Container *container, const Type *type);

/* `wanted` and its fields must be static. Not for use once shards run. */
const Layout *schema_layout(Schema *schema, const Layout *wanted);

void schema_extend(Schema *schema, int64_t end);
void schema_freeze(Schema *schema);

static inline void container_set_tid(Container *container, int64_t tid)
{
    container->tid = tid;
    container->has_tid = true;
}

#endif
