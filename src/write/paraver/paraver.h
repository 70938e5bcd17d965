/* Paraver. Each set of rows is a sheet: a .prv of records, a .pcf of labels and a .row of names.
 * The sheets share a folder of views. */
#ifndef WRITE_PARAVER_PARAVER_H
#define WRITE_PARAVER_PARAVER_H

#include "util/text_pool.h"
#include "write/writer.h"

enum {
    OBJECTS_MAX = 65535, /* Paraver counts threads, tasks and CPUs in 16 bits */
    TASK_TYPE = 1000,    /* the event that names the running task, and is 0 between tasks */
    FIRST_LABEL = 32,    /* states and values share one palette, so values start above states */
    ROW_SETS_MAX = 8     /* more than all readers together define */
};

/* Added to an event type for the magnitudes of its negative values; see negative.c. */
enum { NEGATIVE_TYPE_OFFSET = 1000000000 };

/* The date is fixed, so that one input always gives the same bytes. */
#define PRV_HEADER_START "#Paraver (01/01/2000 at 00:00):"

/* A Paraver thread. */
typedef struct {
    const Container *container;
    const Text *object; /* "cpu:application:task:thread" */
} PrvRow;

/* A Paraver task. */
typedef struct {
    const Container *container;
    guint node;
    GPtrArray *rows;
} PrvProcess;

/* A Paraver node. */
typedef struct {
    const char *name;
    uint32_t cpus, first_cpu;
} PrvNode;

typedef struct {
    const char *row_set;
    GArray *processes;
    GArray *nodes; /* none when there are more CPUs than Paraver takes */
    guint count;
    const PrvRow *
        *of_container; /* by id; NULL for a container with nothing to show on this sheet */
} PrvRows;

typedef struct {
    char *path, *stem; /* of the .prv, with and without its suffixes */
    Output *prv, *pcf, *row;
    PrvRows rows;
    bool *used;     /* by type id */
    bool *negative; /* by type id: it had a negative value. Set by negatives_gather() */
} RowSet;

/* Its text is held in place, since every record needs it. */
typedef struct {
    char object[24]; /* ":OBJECT:" */
    char type[16];   /* ":TYPE:" */
    uint8_t object_length, type_length;
    uint8_t row_set;
    bool leads : 1; /* it tells what its row is doing */
    bool named : 1;
} PrvTrack;

typedef struct {
    uint32_t label;
    uint32_t state;
} PrvValue;

typedef struct {
    Outputs *outputs;
    Diagnostics *diag;
    char *stem;        /* or the folder */
    bool in_directory; /* the sheets are SHEET.prv there, rather than STEM.prv and STEM.SHEET.prv */
    bool compressed;
    const Schema *schema;
    TextPool *pool;
    RowSet row_sets[ROW_SETS_MAX];
    unsigned row_set_count;
    uint32_t *type_numbers; /* by type id: the event type in the files */
    uint32_t
        *field_numbers;  /* the same for the fields of all layouts; 0 for one that is left out */
    size_t *first_field; /* by layout id: the index of its first field in `field_numbers` */
    size_t field_count;
    PrvTrack *tracks; /* by id */
    PrvValue *values; /* by index */
    uint32_t last_state_label;
    atomic_bool *negative; /* flags: by track id, then by negatives_field_flag() */
} Paraver;

typedef struct {
    uint32_t number, colour;
    const char *name;
} PrvState;

/* By Activity. */
extern const PrvState paraver_states[ACTIVITY_COUNT];

void rows_init(PrvRows *rows, const Schema *schema, const char *row_set, TextPool *pool);
void rows_clear(PrvRows *rows);

/* The part of the header line after the duration. */
void rows_describe(const PrvRows *rows, GString *out);

/* The .row file. */
void rows_name(const PrvRows *rows, GString *out);

/* `path` without .gz and .prv. */
char *paraver_stem(const char *path);

/* Opens the .prv at `path`, and the .pcf and .row beside it. */
void row_set_open(const Paraver *paraver, RowSet *row_set, const char *path);

/* Writes the .pcf, whose text is given, and the .row. */
void row_set_write_labels(const Paraver *paraver, const RowSet *row_set, const GString *pcf);

/* Writes the view named `file`, unless the user has edited an older one. Appends to `text`. */
void paraver_save_view(const Paraver *paraver, const char *file, GString *text);

/* Has the commit delete the unedited views of an earlier conversion that this one does not replace.
 * Their event types and rows would not match the new trace. */
void paraver_delete_old_views(const Paraver *paraver);

/* Fills in `type_numbers` and `field_numbers`. */
void paraver_number_types(Paraver *paraver);

static inline uint32_t type_number(const Paraver *paraver, const Type *type)
{
    return paraver->type_numbers[type->id];
}

static inline uint32_t field_number(const Paraver *paraver, const Layout *layout, size_t field)
{
    return paraver->field_numbers[paraver->first_field[layout->id] + field];
}

void negatives_init(Paraver *paraver);
size_t negatives_field_flag(const Paraver *paraver, const Layout *layout, size_t field);

/* Writes ":TYPE:VALUE" for a negative value of an event type, and raises `flag`. */
char *put_negative(char *p, const Paraver *paraver, size_t flag, uint32_t type, int64_t value);

/* Collective, after the records: merges the flags of all processes, and sets those of the sheets.
 */
void negatives_gather(Paraver *paraver);

/* Gives each value its label and state, before the records. */
void paraver_number_values(Paraver *paraver);

/* These two come after negatives_gather(). */
void paraver_write_labels(const Paraver *paraver);
void paraver_write_views(const Paraver *paraver, const RowSet *row_set);

/* A Writer's `write`. */
void paraver_write_records(const void *self, const Batch *batch);

static inline const Type *type_labels(const Type *type)
{
    return type->labels ? type->labels : type;
}

#endif
