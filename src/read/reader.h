/* The contract of an input format. src/read/fxt/plain.c is a small example of its parts, and
 * docs/architecture.md says how to add a format.
 *
 * A reader turns the files of its format into a schema and records. It knows no writer, opens no
 * output, and has no code for MPI. The driver calls it in this order, and only once:
 *
 *     probe          on the first bytes of each file, to find its format
 *     open           reads headers and metadata, and tells when the trace starts
 *     list_shards    declares types and containers, and divides the work into shards
 *     read_shard     for each shard, in parallel: decodes events and feeds them to an Emitter
 *     link_message   for each message that the shards have logged (optional)
 *     finish         does whatever needs the results of all shards (optional)
 *     close
 *
 * Everything but read_shard runs on the main thread. Under MPI, every process calls open and
 * list_shards and must get the same result, each shard runs in one process, and link_message and
 * finish run in the root process. So shards must not depend on each other, and must tell their
 * results only through their Shard, the schema and the diagnostics.
 *
 * A reader reports a fatal error with diag_fail(), after which the driver calls only `close`, apart
 * from shards that may still start. Loops end by themselves, because every read then returns
 * nothing. Damage that can be skipped is reported with diag_add(), and reading goes on. */
#ifndef READ_READER_H
#define READ_READER_H

#include "read/common/messages.h"
#include "read/common/stalls.h"
#include "read/context.h"
#include "util/format_option.h"

/* How sure a reader is that a file is its own. The highest score wins. */
typedef enum {
    PROBE_NO,
    PROBE_PLAUSIBLE, /* the format has no magic number, but the bytes make sense */
    PROBE_CERTAIN
} ProbeScore;

/* What a shard leaves behind. The driver copies it to the root process. */
typedef struct {
    uint64_t events; /* the raw events that it read, for --info */
    Stalls stalls;
    /* Set by the driver: */
    int64_t end; /* what read_shard returned */
    bool lossy;  /* from the shard's emitter */
} ShardResult;

/* A part of the trace that one thread reads on its own, such as the file of one rank. */
typedef struct {
    size_t index; /* in the list that list_shards made */
    Emitter emitter;
    MessageLog messages;
    ShardResult result;
} Shard;

typedef struct {
    GArray *items; /* a WorkItem for each shard: see shard_list_add() */
    /* For matching messages: all shards' times come from one clock, and so compare exactly. */
    bool one_clock;
} ShardList;

/* What link_message and finish work with. */
typedef struct {
    Emitter emitter;
    const ShardResult *results; /* by shard */
    Stalls stalls;              /* of all shards together */
} ReadFinish;

typedef struct {
    const char *name;        /* for --input-format */
    const char *description; /* for --version */
    FileNames names;
    const FormatOption *options; /* may be NULL */

    /* The library that this build lacks for the format, or NULL. Only `probe` is then called. */
    const char *lacks;
    /* It uses schema_rename(), so rows cannot be chosen by name until all has been read. */
    bool renames;
    /* Whether these options need all shards in one process. May be NULL. */
    bool (*needs_one_process)(const T2pOptions *options);

    /* `head` is the first INPUT_HEAD_SIZE bytes of a file, once decompressed, or all of it. */
    ProbeScore (*probe)(const uint8_t *head, size_t length);

    /* `inputs` are the Inputs in this format, at least one, sorted by path. They and `context`
     * outlive the reader. Sets `*first_time` to the recorded time of the first event, in
     * nanoseconds, and gives --info its lines with diag_add_info(). Returns the reader's state.
     * After a failure it may return NULL, and `close` is then not called. */
    void *(*open)(ReadContext *context, const GPtrArray *inputs, int64_t *first_time);

    /* `origin` is the recorded time that is to be 0 in the records. It is `first_time`, or earlier
     * if inputs of several formats share a clock.
     *
     * A typical schema has a root container, and under it an `is_process` container for each rank,
     * which holds threads or has tracks itself. The track for messages goes on the root. */
    void (*list_shards)(void *self, int64_t origin, ShardList *shards);

    /* Returns the time at which the shard ends. The driver closes the states that are still
     * open. */
    int64_t (*read_shard)(void *self, Shard *shard);

    /* Usually calls emitter_link(), with a count of the messages as the key. */
    void (*link_message)(void *self, ReadFinish *finish, const Message *message);
    void (*finish)(void *self, ReadFinish *finish);

    /* For --dump, these two take the place of the four above, and always run in one process. The
     * first declares the streams in `context->raw`. The second appends their events to `records`.
     * They may be NULL, and --dump is then refused. */
    void (*list_raw_shards)(void *self, int64_t origin, ShardList *shards);
    void (*read_raw_shard)(void *self, size_t index, RunWriter *records);

    void (*close)(void *self);
} Reader;

/* The costs of all shards are also the length of the progress bar, which the reader advances with
 * diag_advance(). A Stream does that by itself, in bytes of input. `group` is usually 0. */
static inline void shard_list_add(ShardList *shards, uint64_t cost, unsigned group)
{
    g_array_append_vals(shards->items, &(WorkItem){.cost = cost, .group = group}, 1);
}

#endif
