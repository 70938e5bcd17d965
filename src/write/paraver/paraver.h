/* Paraver. Each set of rows is a sheet: a .prv of records, a .pcf of labels and a .row of names.
 * The sheets share a folder of views. */
#ifndef WRITE_PARAVER_PARAVER_H
#define WRITE_PARAVER_PARAVER_H

#include "base/pool.h"
#include "write/writer.h"

enum {
    OBJECTS_MOST = 65535, /* Paraver counts threads, tasks and CPUs in 16 bits */
    TASK_TYPE = 1000,     /* the event that names the running task, and is 0 between tasks */
    FIRST_LABEL = 32,     /* states and values share one palette, so values start above states */
    SHEETS_MOST = 8       /* more than all readers together define */
};

/* A Paraver thread. */
typedef struct {
    const Container *container;
    const Text *object; /* "cpu:application:task:thread" */
} Row;

/* A Paraver task. */
typedef struct {
    const Container *container;
    guint node;
    GPtrArray *rows;
} Process;

/* A Paraver node. */
typedef struct {
    const char *name;
    uint32_t cpus, first_cpu;
} Node;

typedef struct {
    const char *sheet;
    GArray *processes;
    GArray *nodes; /* none when there are more CPUs than Paraver takes */
    guint count;
    const Row **of_container; /* by id; NULL for a container with nothing to show on this sheet */
} Rows;

typedef struct {
    Output *prv, *pcf, *row;
    Rows rows;
    bool *used; /* by type id */
} Sheet;

/* Its text is held in place, since every record needs it. */
typedef struct {
    char object[24]; /* ":OBJECT:" */
    char type[16];   /* ":TYPE:" */
    uint8_t object_length, type_length;
    uint8_t sheet;
    bool leads : 1; /* it tells what its row is doing */
    bool named : 1;
} PrvTrack;

typedef struct {
    uint32_t label;
    uint32_t state;
} PrvValue;

typedef struct {
    Outputs *outputs;
    Report *report;
    char *stem;     /* or the folder */
    bool in_folder; /* the sheets are SHEET.prv there, rather than STEM.prv and STEM.SHEET.prv */
    bool compressed;
    const Schema *schema;
    TextPool *pool;
    Sheet sheets[SHEETS_MOST];
    unsigned sheet_count;
    PrvTrack *tracks; /* by id */
    PrvValue *values; /* by index */
    uint32_t last_state_label;
} Paraver;

typedef struct {
    uint32_t number, colour;
    const char *name;
} PrvState;

/* By Activity. */
extern const PrvState paraver_states[ACTIVITY_COUNT];

void rows_init(Rows *rows, const Schema *schema, const char *sheet, TextPool *pool);
void rows_clear(Rows *rows);

/* The part of the header line after the duration. */
void rows_describe(const Rows *rows, GString *out);

/* The .row file. */
void rows_name(const Rows *rows, GString *out);

/* Numbers the values, and writes the .pcf files. */
void paraver_label(Paraver *paraver);

void paraver_write_views(const Paraver *paraver, const Sheet *sheet);

/* A Writer's `write`. */
void paraver_write_records(const void *self, const Slice *slice);

static inline const Type *type_labels(const Type *type)
{
    return type->labels ? type->labels : type;
}

#endif
