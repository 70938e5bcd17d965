/* The reader of FxT files. A prescan tells whether StarPU wrote them. If so, read/starpu interprets
 * them, and otherwise plain.c does. Each file is one shard. */
#include "read/reader.h"

#include "read/fxt/dump.h"
#include "read/fxt/flushes.h"
#include "read/fxt/plain.h"
#include "read/starpu/starpu.h"

typedef struct {
    ReadContext *context;
    StarpuPrescan *prescan;
    StarpuSideTables *tables; /* NULL if they are not claimed */
    /* One of these, once the shards are listed: */
    StarpuReader *starpu;
    FxtPlainTrace *plain;
    FxtDumpStream *dump;
} FxtReader;

static ProbeScore fxt_probe(const uint8_t *head, size_t length)
{
    return fxt_recognises(head, length) ? PROBE_CERTAIN : PROBE_NO;
}

static void add_info(const StarpuPrescan *prescan, Diagnostics *diag)
{
    const GPtrArray *files = prescan->files;
    g_autoptr(GHashTable) hosts = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < files->len; i++)
        if (((const FxtFile *)files->pdata[i])->host)
            g_hash_table_add(hosts, ((const FxtFile *)files->pdata[i])->host);
    const FxtFile *first = files->pdata[0];
    diag_add_info(diag, "Format", "FxT%s%s", prescan->is_starpu ? ", " : "",
                  prescan->is_starpu ? prescan->formats.revision.name : "");
    diag_add_info(diag, prescan->is_starpu ? "Ranks" : "Files", "%u", files->len);
    if (first->host && g_hash_table_size(hosts) == 1)
        diag_add_info(diag, "Host", "%s", first->host);
    else if (g_hash_table_size(hosts) > 0)
        diag_add_info(diag, "Hosts", "%u", g_hash_table_size(hosts));
}

static void *fxt_reader_open(ReadContext *context, const GPtrArray *inputs, int64_t *first_time)
{
    StarpuPrescan *prescan = starpu_prescan_new(context, inputs, context->raw != NULL);
    if (!prescan)
        return NULL;
    add_info(prescan, context->diag);
    *first_time = prescan->first_time;
    FxtReader *reader = g_new(FxtReader, 1);
    *reader = (FxtReader){.context = context, .prescan = prescan};
    return reader;
}

static void list_files(const StarpuPrescan *prescan, int64_t origin, ShardList *shards)
{
    for (guint i = 0; i < prescan->files->len; i++) {
        FxtFile *file = prescan->files->pdata[i];
        clock_shift(&file->clock, -origin);
        shard_list_add(shards, file->input->size, 0);
    }
    shards->one_clock = prescan->one_clock;
}

static void fxt_list_shards(void *self, int64_t origin, ShardList *shards)
{
    FxtReader *reader = self;
    const ReadContext *context = reader->context;
    const StarpuPrescan *prescan = reader->prescan;
    list_files(prescan, origin, shards);
    /* starpu_fxt_tool writes its side files for any FxT file, though they then have no entries. */
    if (prescan->is_starpu || context->options->starpu.stand_in)
        reader->tables = side_tables_claim(context->side_tables);
    if (prescan->is_starpu)
        reader->starpu = starpu_reader_new(context, prescan, reader->tables);
    else
        reader->plain = fxt_plain_new(context, prescan->files);
}

static int64_t fxt_read_shard(void *self, Shard *shard)
{
    const FxtReader *reader = self;
    return reader->starpu ? starpu_read_shard(reader->starpu, shard)
                          : fxt_plain_read_shard(reader->plain, shard);
}

/* Only StarPU's shards log messages. */
static void fxt_link_message(void *self, ReadFinish *finish, const Message *message)
{
    starpu_link_message(((FxtReader *)self)->starpu, finish, message);
}

static void fxt_finish(void *self, ReadFinish *finish)
{
    const FxtReader *reader = self;
    if (reader->starpu)
        starpu_finish(reader->starpu);
    flushes_report(reader->prescan->files, finish,
                   reader->starpu ? "record with a larger STARPU_TRACE_BUFFER_SIZE (in MiB)"
                                  : "give fut_setup() a larger buffer",
                   reader->context->diag);
}

static void fxt_list_raw_shards(void *self, int64_t origin, ShardList *shards)
{
    FxtReader *reader = self;
    const StarpuPrescan *prescan = reader->prescan;
    list_files(prescan, origin, shards);
    FxtProducer producer = {.name = "FxT"};
    if (prescan->is_starpu)
        producer = (FxtProducer){.name = prescan->formats.revision.name,
                                 .meaning = starpu_event_meaning,
                                 .data = &prescan->formats};
    reader->dump = fxt_dump_streams_new(reader->context, prescan->files, &producer);
}

static void fxt_read_raw_shard(void *self, size_t index, RunWriter *records)
{
    fxt_dump_read(((const FxtReader *)self)->dump, index, records);
}

static void fxt_reader_close(void *self)
{
    FxtReader *reader = self;
    g_clear_pointer(&reader->starpu, starpu_reader_free);
    g_clear_pointer(&reader->plain, fxt_plain_free);
    g_clear_pointer(&reader->tables, side_tables_free);
    g_free(reader->dump);
    starpu_prescan_free(reader->prescan);
    g_free(reader);
}

/* The flags that affect only the side files are declared by their writer. */
static const FormatOption fxt_options[] = {
    {.spelling = {.name = "per-task-colour",
                  .letter = 'c',
                  .help = "Colour tasks by name, which is the default without --like",
                  .group = "starpu"},
     .kind = OPTION_SWITCH,
     .member = OPTION_MEMBER(starpu.per_task_colour)},
    {STARPU_SWITCH("no-events", no_events, "Leave out point events")},
    {STARPU_SWITCH("no-counter", no_counter, "Leave out the counts of submitted and ready tasks")},
    {STARPU_SWITCH("no-bus", no_bus, "Leave out transfers and the states of memory nodes")},
    {STARPU_SWITCH("no-flops", no_flops, "Leave out the rates of flops")},
    {STARPU_SWITCH("no-smooth", no_smooth, "Do not spread a task's flops over the gap before it")},
    {STARPU_SWITCH("memory-states", memory_states,
                   "Add events for allocations, requests and copies")},
    {STARPU_SWITCH("use-task-color", use_task_color,
                   "Colour a context's tasks by task, not by context")},
    {.spelling = {.name = NULL}},
};

const Reader fxt_reader = {
    .name = "fxt",
    .description = "FxT files of StarPU 1.3, 1.4 and master, and of other programs",
    .names = {.members = "prof_file_[^/]*_[0-9]+"},
    .options = fxt_options,
    .probe = fxt_probe,
    .open = fxt_reader_open,
    .list_shards = fxt_list_shards,
    .read_shard = fxt_read_shard,
    .link_message = fxt_link_message,
    .finish = fxt_finish,
    .list_raw_shards = fxt_list_raw_shards,
    .read_raw_shard = fxt_read_raw_shard,
    .close = fxt_reader_close,
};
