/* libtrace2paje converts execution traces for viewers, or hands their records to a program. Fill a
 * zeroed T2pOptions, make a T2pConversion of it, and run that. */
#ifndef TRACE2PAJE_H
#define TRACE2PAJE_H

#include <glib.h>

G_BEGIN_DECLS
#pragma GCC visibility push(default)

#define T2P_ERROR (t2p_error_quark())
GQuark t2p_error_quark(void);

typedef enum {
    T2P_ERROR_FAILED,
    T2P_ERROR_USAGE,       /* the options make no sense, whatever the files hold */
    T2P_ERROR_BROKEN_PIPE, /* the reader of an output went away */
    T2P_ERROR_STOPPED      /* a T2pReceiver returned FALSE */
} T2pError;

/* The values are the command's exit statuses. */
typedef enum { T2P_CONVERTED = 0, T2P_FAILED = 1, T2P_USAGE = 2, T2P_DAMAGED = 3 } T2pStatus;

typedef enum { T2P_CLOCK_AUTO, T2P_CLOCK_BARRIER, T2P_CLOCK_RAW } T2pClock;

/* The sum of nanoseconds and of a share, from 0 to 1, of the trace's duration. The nanoseconds may
 * be negative only if the share is above 0. */
typedef struct {
    gint64 nanoseconds;
    double share;
} T2pTime;

/* starpu_fxt_tool's flags, under its names. */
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

/* What a line of the CSV output holds. The names are valid UTF-8, and last until
 * t2p_conversion_run() returns. Later versions may add members at the end, and further kinds. */
typedef struct {
    T2pRecordKind kind;
    gint64 start, end; /* nanoseconds. A state's are those of one time on top of its row's stack */
    const char *process, *row, *type;
    const char *name; /* the type again, if it has none */
    unsigned depth;   /* of a state: how many lie under it */
    gboolean resumed; /* the state began earlier, and has been uncovered */
    double level;     /* of a counter */
    guint64 number;   /* a link's bytes, or what an event without a name carries */
    const char *to;   /* the row at which a link ends, or NULL */
} T2pRecord;

/* For a T2pReceiver, on the very record that it got: the text of a further field, such as "JobId",
 * or NULL if the record has no such field. Free with g_free(). */
char *t2p_record_field(const T2pRecord *record, const char *name);

/* Gets the records in the order of their starts, on the thread that runs the conversion. Returning
 * FALSE makes that fail. */
typedef gboolean (*T2pReceiver)(const T2pRecord *record, gpointer data);

/* The options of trace2paje(1), under their names. Zero or NULL selects the default. Lists end with
 * NULL. The library changes and frees none of it. */
typedef struct {
    char **inputs;
    char *input_format;
    T2pClock clock;
    char *clock_offsets; /* the path of an ovnisync table */
    double clock_rate;   /* cycles a second */
    T2pTime from, to;
    gboolean shift; /* times count from `from` */
    char **rows;    /* shell patterns */
    gint64 *tids;
    gsize tid_count;
    T2pTime min_duration;
    guint64 max_size; /* bytes */
    unsigned depth;   /* of call paths */
    gboolean breakdown;
    gboolean all_models;
    gboolean like_ovniemu; /* show only what that tool shows, in its rows */
    char **outputs;
    char *output_format;
    char *directory;
    char *side_files;           /* names separated by commas, or "all" */
    gboolean dump, info, stats; /* these print on standard output */
    T2pReceiver receive;        /* with it, no file is written that `outputs` does not name */
    gpointer receive_data;
    gboolean strict;
    unsigned jobs;
    guint64 memory; /* bytes */
    char *tmpdir;
    T2pStarpuOptions starpu;
    char **format_options; /* "NAME" or "NAME=VALUE", for options that t2p_format_option() lists */
    guint64 reserved[31];  /* leave zero: later versions take their new options from here */
} T2pOptions;

typedef struct T2pConversion T2pConversion;

/* The caller keeps `options` alive until the conversion is freed. They are checked when it runs.
 * Every call below accepts NULL for the conversion, and for an out-parameter. */
T2pConversion *t2p_conversion_new(const T2pOptions *options);
void t2p_conversion_free(T2pConversion *conversion);

/* Sets `error` if the result is T2P_FAILED or T2P_USAGE; no output is then left. A second call
 * returns T2P_USAGE, and changes nothing. */
T2pStatus t2p_conversion_run(T2pConversion *conversion, GError **error);

/* One line for each kind of damage or inconsistency met. Free with g_strfreev(). */
char **t2p_conversion_warnings(T2pConversion *conversion);

/* From any thread: the share done of the current step, and that step's static name. */
double t2p_conversion_progress(T2pConversion *conversion, const char **step);

/* From any thread: removes the unfinished outputs at once, and makes the run fail. Once the
 * outputs have their final names, it does nothing. */
void t2p_conversion_abandon(T2pConversion *conversion);

/* Conversions that run one after the other, and must not replace each other's files. */
typedef struct T2pBatch T2pBatch;

/* `inputs` lists the inputs of all the conversions, and may be NULL. */
T2pBatch *t2p_batch_new(char *const *inputs);
void t2p_batch_free(T2pBatch *batch);

/* Call before the conversion runs. It then fails rather than replace an input of the batch, or an
 * output of an earlier conversion of the batch. */
void t2p_batch_add(T2pBatch *batch, T2pConversion *conversion);

/* The name of an input format, counting from 0, or NULL after the last. `lacks` becomes the library
 * for want of which this build cannot read it, or NULL. All are static. */
const char *t2p_input_format(unsigned index, const char **description, const char **lacks);

/* An option of one input or output format, as the command spells it. */
typedef struct {
    const char *name;       /* without its dashes */
    char letter;            /* or 0 */
    const char *value_name; /* such as "FILE"; NULL if it takes no value */
    const char *help;
    const char *group; /* NULL, or a word that puts it under --help-WORD rather than --help */
} T2pFormatOption;

/* The static option with this index, counting from 0, or NULL after the last. */
const T2pFormatOption *t2p_format_option(unsigned index);

/* The static suffix, such as ".prv", of an output format (NULL for the default), or NULL. */
const char *t2p_output_suffix(const char *format);

/* Any bytes as UTF-8 that is safe on a terminal, as messages are already. Free with g_free(). */
char *t2p_printable(const char *text);

/* `path` from the root, without "." and "..", and without following links. Free with g_free(). */
char *t2p_absolute_path(const char *path);

#pragma GCC visibility pop

G_DEFINE_AUTOPTR_CLEANUP_FUNC(T2pConversion, t2p_conversion_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(T2pBatch, t2p_batch_free)

G_END_DECLS

#endif
