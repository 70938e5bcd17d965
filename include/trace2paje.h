/* libtrace2paje converts execution traces into files for viewers, or passes their records to a
 * callback. Fill in a zeroed T2pOptions, create a T2pConversion from it, and run the conversion.
 *
 * Use each conversion from one thread at a time, except where a function says otherwise. */
#ifndef TRACE2PAJE_H
#define TRACE2PAJE_H

#include <glib.h>

G_BEGIN_DECLS
#pragma GCC visibility push(default)

#define T2P_ERROR (t2p_error_quark())
GQuark t2p_error_quark(void);

typedef enum {
    T2P_ERROR_FAILED,
    T2P_ERROR_USAGE,       /* the options are invalid, whatever the inputs contain */
    T2P_ERROR_BROKEN_PIPE, /* the process reading an output closed the pipe */
    T2P_ERROR_STOPPED      /* a T2pReceiver returned FALSE */
} T2pError;

/* The result of a conversion, and the command's exit status. T2P_DAMAGED means that the input is
 * truncated or corrupt, and that its readable part was converted. */
typedef enum { T2P_CONVERTED = 0, T2P_FAILED = 1, T2P_USAGE = 2, T2P_DAMAGED = 3 } T2pStatus;

typedef enum { T2P_CLOCK_AUTO, T2P_CLOCK_BARRIER, T2P_CLOCK_RAW } T2pClock;

/* A time: `nanoseconds` plus `share` times the trace's duration. `share` is from 0 to 1.
 * `nanoseconds` may be negative only if `share` is above 0. */
typedef struct {
    gint64 nanoseconds;
    double share;
} T2pTime;

/* The flags of starpu_fxt_tool, with the same names. */
typedef struct {
    gboolean stand_in; /* keep that tool's colours, short state names and context rows */
    gboolean per_task_colour;
    gboolean no_events;
    gboolean no_counter;
    gboolean no_bus;
    gboolean no_flops;
    gboolean no_smooth;
    gboolean no_acquire;
    gboolean memory_states;
    gboolean internal;
    gboolean label_deps;
    gboolean number_events;
    gboolean use_task_color;
    gboolean show_workers;
    gboolean iter_clusters;
} T2pStarpuOptions;

typedef enum {
    T2P_RECORD_STATE,
    T2P_RECORD_EVENT,
    T2P_RECORD_COUNTER,
    T2P_RECORD_LINK
} T2pRecordKind;

/* One record, with the same content as a line of the CSV output. The strings are valid UTF-8, and
 * stay valid until t2p_conversion_run() returns. Later versions may add kinds, and members at the
 * end. */
typedef struct {
    T2pRecordKind kind;
    gint64 start, end; /* nanoseconds; for a state, one period on top of its stack */
    const char *process, *row, *type;
    const char *name; /* the type's name, if the record has no name of its own */
    unsigned depth;   /* for a state: the number of states below it */
    gboolean resumed; /* the state began earlier, and a nested state has just ended */
    double level;     /* of a counter */
    guint64 number;   /* a link's size in bytes, or the value of an unnamed event */
    const char *to;   /* the row at which a link ends, or NULL */
} T2pRecord;

/* Returns the text of an extra field, such as "JobId", or NULL if the record has no such field.
 * Call it only inside a T2pReceiver, with the pointer that it received and not a copy of the
 * record. Free the result with g_free(). */
char *t2p_record_field(const T2pRecord *record, const char *name);

/* A callback that receives the records in order of start time, on the thread that runs the
 * conversion. If it returns FALSE, the conversion fails with T2P_ERROR_STOPPED. */
typedef gboolean (*T2pReceiver)(const T2pRecord *record, gpointer data);

/* The options of trace2paje(1), with the same names. Zero or NULL selects the default. Lists of
 * strings end with NULL. The library never modifies or frees anything in this struct. */
typedef struct {
    char **inputs;
    char *input_format;
    T2pClock clock;
    char *clock_offsets; /* the path of an ovnisync table */
    double clock_rate;   /* cycles per second */
    T2pTime from, to;
    gboolean shift; /* times count from `from` */
    char **rows;    /* glob patterns */
    gint64 *tids;
    gsize tid_count;
    T2pTime min_duration;
    guint64 max_size; /* bytes */
    unsigned depth;   /* the maximum depth of call paths */
    gboolean breakdown;
    gboolean all_models;
    gboolean like_ovniemu; /* show only what ovniemu shows, in the same rows */
    char **outputs;
    char *output_format;
    char *directory;
    char *side_files;           /* names separated by commas, or "all" */
    gboolean dump, info, stats; /* these print on standard output */
    T2pReceiver receive;        /* if set, there is no default output file */
    gpointer receive_data;
    gboolean strict;
    unsigned jobs;
    guint64 memory; /* bytes */
    char *tmpdir;
    T2pStarpuOptions starpu;
    char **format_options; /* "NAME" or "NAME=VALUE", for options that t2p_format_option() lists */
    guint64 reserved[31];  /* must be zero; reserved for the options of later versions */
} T2pOptions;

typedef struct T2pConversion T2pConversion;

/* `options` must stay valid until the conversion is freed. The options are validated when it runs.
 * Every function below accepts NULL for the conversion and for output parameters. */
T2pConversion *t2p_conversion_new(const T2pOptions *options);
void t2p_conversion_free(T2pConversion *conversion);

/* Runs the conversion. If the result is T2P_FAILED or T2P_USAGE, `error` is set and no output file
 * is left behind. A second call returns T2P_USAGE, and changes nothing. */
T2pStatus t2p_conversion_run(T2pConversion *conversion, GError **error);

/* Returns one line for each kind of damage or inconsistency found. Free with g_strfreev(). */
char **t2p_conversion_warnings(T2pConversion *conversion);

/* Returns the completed fraction of the current step, and sets `step` to the step's static name.
 * Any thread may call it. */
double t2p_conversion_progress(T2pConversion *conversion, const char **step);

/* Removes the unfinished outputs immediately, and makes the run fail. It does nothing once the
 * outputs have been renamed to their final names. Any thread may call it. */
void t2p_conversion_abandon(T2pConversion *conversion);

/* Conversions that run one after the other, and must not replace each other's files. */
typedef struct T2pBatch T2pBatch;

/* `inputs` lists the inputs of all the conversions, and may be NULL. */
T2pBatch *t2p_batch_new(char *const *inputs);
void t2p_batch_free(T2pBatch *batch);

/* Call before the conversion runs. It then fails rather than replace an input of the batch, or an
 * output of an earlier conversion of the batch. */
void t2p_batch_add(T2pBatch *batch, T2pConversion *conversion);

/* Returns the name of the input format with this index, counting from 0, or NULL after the last. If
 * this build cannot read the format, `lacks` is set to the name of the missing library, and
 * otherwise to NULL. All strings are static. */
const char *t2p_input_format(unsigned index, const char **description, const char **lacks);

/* A command-line option that belongs to one input or output format. */
typedef struct {
    const char *name;       /* without its dashes */
    char letter;            /* or 0 */
    const char *value_name; /* such as "FILE"; NULL if it takes no value */
    const char *help;
    const char *group; /* NULL, or a word that puts it under --help-WORD rather than --help */
} T2pFormatOption;

/* The static option with this index, counting from 0, or NULL after the last. */
const T2pFormatOption *t2p_format_option(unsigned index);

/* Returns the static file suffix of an output format, such as ".prv", or NULL if the format is
 * unknown or has none. A `format` of NULL means the default format. */
const char *t2p_output_suffix(const char *format);

/* Escapes arbitrary bytes into UTF-8 that is safe to print on a terminal. The library's messages
 * are already escaped. Free the result with g_free(). */
char *t2p_printable(const char *text);

/* Returns the absolute form of `path`, without "." and "..". Symbolic links are not resolved. Free
 * the result with g_free(). */
char *t2p_absolute_path(const char *path);

#pragma GCC visibility pop

G_DEFINE_AUTOPTR_CLEANUP_FUNC(T2pConversion, t2p_conversion_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(T2pBatch, t2p_batch_free)

G_END_DECLS

#endif
