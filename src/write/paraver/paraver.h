/* Internal interface of the Paraver writer.
 *
 * The rows are divided into row sets, such as threads and CPUs (see Type.row_set). Each row set is
 * a complete Paraver trace: a .prv with the records, a .pcf with the labels and a .row with the row
 * names. All row sets share one directory of views (.cfg files).
 *
 * The PrvWriter owns everything declared here. Only the main thread changes it. While threads
 * format batches it is read-only, except for the atomic `negative` flags. */
#ifndef WRITE_PARAVER_PARAVER_H
#define WRITE_PARAVER_PARAVER_H

#include "util/text_pool.h"
#include "write/writer.h"

enum {
    OBJECTS_MAX = 65535, /* Paraver counts threads, tasks and CPUs in 16 bits */
    TASK_TYPE = 1000,    /* the event type that names the running task; 0 between tasks */
    FIRST_LABEL = 32,    /* states and values share one palette, so labels start above states */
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

/* The rows of one row set, in Paraver's process and resource hierarchies. */
typedef struct {
    const char *row_set;
    GArray *processes;
    GArray *nodes; /* none when there are more CPUs than Paraver takes */
    guint count;
    const PrvRow **of_container; /* by container id; NULL if it is not shown in this row set */
} PrvRows;

/* One row set and its three files. */
typedef struct {
    char *path, *stem; /* of the .prv, with and without its suffixes */
    Output *prv, *pcf, *row;
    PrvRows rows;
    bool *used;     /* by type id */
    bool *negative; /* by type id: it had a negative value. Set by negatives_gather() */
} PrvRowSet;

/* What is needed to format a track's records. The text is stored inline for speed. */
typedef struct {
    char object[24]; /* ":OBJECT:" */
    char type[16];   /* ":TYPE:" */
    uint8_t object_length, type_length;
    uint8_t row_set;
    bool is_primary : 1; /* the state track that sets the row's Paraver state */
    bool named : 1;      /* its values are written as labels, not as numbers */
} PrvTrack;

/* How a Value is written: as an event value, and as one of Paraver's states. */
typedef struct {
    uint32_t label;
    uint32_t state;
} PrvValue;

typedef struct {
    Outputs *outputs;
    Diagnostics *diag;
    char *stem;        /* the output path without its suffixes, or the output directory */
    bool in_directory; /* files are STEM/SET.prv instead of STEM.prv and STEM.SET.prv */
    bool compressed;
    const Schema *schema;
    TextPool *pool;
    PrvRowSet row_sets[ROW_SETS_MAX];
    unsigned row_set_count;
    uint32_t *type_numbers;  /* by type id: the event type in the files */
    uint32_t *field_numbers; /* the same for the fields of all layouts; 0 if a field is omitted */
    size_t *first_field;     /* by layout id: the index of its first field in `field_numbers` */
    size_t field_count;
    PrvTrack *tracks; /* by id */
    PrvValue *values; /* by index */
    uint32_t last_state_label;
    atomic_bool *negative; /* flags: by track id, then by negatives_field_flag() */
} PrvWriter;

typedef struct {
    uint32_t number, colour;
    const char *name;
} PrvState;

/* Paraver's state for each Activity. */
extern const PrvState paraver_states[ACTIVITY_COUNT];

/* Collects and numbers the rows of `row_set`, which is NULL for the default set. The schema and
 * `pool` must outlive `rows`. */
void prv_rows_init(PrvRows *rows, const Schema *schema, const char *row_set, TextPool *pool);
void prv_rows_clear(PrvRows *rows);

/* Appends the part of the .prv header line that follows the duration. */
void prv_rows_append_header(const PrvRows *rows, GString *out);

/* Appends the text of the .row file. */
void prv_rows_append_names(const PrvRows *rows, GString *out);

/* Returns `path` without the suffixes .gz and .prv. The caller frees the result. */
char *paraver_stem(const char *path);

/* Opens the .prv at `path`, and the .pcf and .row beside it. */
void row_set_open(const PrvWriter *paraver, PrvRowSet *row_set, const char *path);

/* Writes the .pcf, whose text is given, and the .row. */
void row_set_write_labels(const PrvWriter *paraver, const PrvRowSet *row_set, const GString *pcf);

/* Writes the view named `file`, unless the user has edited an existing one. It may append a
 * checksum line to `text`. */
void paraver_save_view(const PrvWriter *paraver, const char *file, GString *text);

/* Marks the unedited views of an earlier conversion for deletion when the outputs are committed,
 * unless this conversion replaces them. Their event types and rows would not match the new
 * trace. */
void paraver_delete_old_views(const PrvWriter *paraver);

/* Fills in `type_numbers` and `field_numbers`. */
void paraver_number_types(PrvWriter *paraver);

static inline uint32_t type_number(const PrvWriter *paraver, const Type *type)
{
    return paraver->type_numbers[type->id];
}

/* The power of ten by which a field's value is multiplied in the .prv file. */
static inline unsigned field_decimals(const Field *field)
{
    enum { REAL_DECIMALS = 6 };
    if (field->format == FIELD_REAL)
        return field->digits ? field->digits : REAL_DECIMALS;
    return field->format == FIELD_SIGNED ? field->digits : 0;
}

static inline uint32_t field_number(const PrvWriter *paraver, const Layout *layout, size_t field)
{
    return paraver->field_numbers[paraver->first_field[layout->id] + field];
}

/* Allocates the `negative` flags. Call it after paraver_number_types(). */
void negatives_init(PrvWriter *paraver);
/* Returns the index of a field's flag. The index of a track's flag is the track's id. */
size_t negatives_field_flag(const PrvWriter *paraver, const Layout *layout, size_t field);

/* Writes ":TYPE:MAGNITUDE" for a negative value, and sets the flag with the index `flag`. */
char *put_negative(char *p, const PrvWriter *paraver, size_t flag, uint32_t type, int64_t value);

/* Merges the flags of all MPI processes, and fills in `negative` in each row set. It is collective,
 * and must be called after the last batch. */
void negatives_gather(PrvWriter *paraver);

/* Fills in `values`. Call it before the first batch. */
void paraver_number_values(PrvWriter *paraver);

/* Write the .pcf and .row files, and the views. Call both after negatives_gather(). */
void paraver_write_labels(const PrvWriter *paraver);
void paraver_write_views(const PrvWriter *paraver, const PrvRowSet *row_set);

/* Implements Writer.write, so many threads call it at once. */
void paraver_write_records(const void *self, const Batch *batch);

/* Returns the type whose values name the values of `type`. */
static inline const Type *type_labels(const Type *type)
{
    return type->labels ? type->labels : type;
}

#endif
