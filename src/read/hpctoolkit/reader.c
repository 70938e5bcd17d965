/* The reader of HPCToolkit's measurements and databases. prescan.h finds the threads and their call
 * paths, and timeline.h or dump.h reads their samples. */
#include "read/reader.h"

#include "read/hpctoolkit/dump.h"
#include "read/hpctoolkit/timeline.h"

typedef struct {
    HpcPrescan *prescan;
    HpcTimeline *timeline; /* NULL for --dump, and if there are no samples */
    HpcDump *dump;         /* NULL except for --dump */
} HpcReader;

static ProbeScore hpc_probe(const uint8_t *head, size_t length)
{
    return hpc_kind(head, length) == HPC_NONE ? PROBE_NO : PROBE_CERTAIN;
}

static void *hpc_open(ReadContext *context, const GPtrArray *inputs, int64_t *first_time)
{
    g_autoptr(HpcPrescan) prescan = hpc_prescan_new(context, inputs);
    if (diag_failed(context->diag))
        return NULL;
    hpc_prescan_name_lines(prescan);
    *first_time = prescan->origin;
    HpcReader *reader = g_new0(HpcReader, 1);
    reader->prescan = g_steal_pointer(&prescan);
    return reader;
}

static void hpc_list_shards(void *self, int64_t origin, ShardList *shards)
{
    HpcReader *reader = self;
    reader->prescan->origin = origin;
    if (reader->prescan->lines->len > 0)
        reader->timeline = hpc_timeline_new(reader->prescan, shards);
}

static int64_t hpc_read_shard(void *self, Shard *shard)
{
    return hpc_timeline_read(((const HpcReader *)self)->timeline, shard);
}

static void hpc_list_raw_shards(void *self, int64_t origin, ShardList *shards)
{
    HpcReader *reader = self;
    reader->prescan->origin = origin;
    reader->dump = hpc_dump_new(reader->prescan, shards);
}

static void hpc_read_raw_shard(void *self, size_t index, RunWriter *records)
{
    hpc_dump_read(((const HpcReader *)self)->dump, index, records);
}

static void hpc_close(void *self)
{
    HpcReader *reader = self;
    g_clear_pointer(&reader->timeline, hpc_timeline_free);
    g_clear_pointer(&reader->dump, hpc_dump_free);
    hpc_prescan_free(reader->prescan);
    g_free(reader);
}

static const FormatOption options[] = {
    {.spelling = {.name = "depth",
                  .value_name = "N",
                  .help = "HPCToolkit: cut call paths to this many functions"},
     .kind = OPTION_COUNT,
     .member = OPTION_MEMBER(depth)},
    {.spelling = {.name = NULL}},
};

/* PROGRAM-RANK-THREAD-HOST-PID-GENERATION. The numbers identify the thread, so \K leaves the rest
 * out of the match. */
#define THREAD_NAME "[^/]*?\\K(-[0-9a-f]+){4,}\\."

const Reader hpctoolkit_reader = {
    .name = "hpctoolkit",
    .description = "HPCToolkit measurements and databases",
    .names = {.members = THREAD_NAME "hpctrace",
              .side_files = THREAD_NAME "(hpcrun|metric-db)|[^/]*\\.hpcstruct|"
                                        "(meta|profile|trace|cct)\\.db|experiment\\.(xml|mt)",
              .identify = true},
    .options = options,
    .probe = hpc_probe,
    .open = hpc_open,
    .list_shards = hpc_list_shards,
    .read_shard = hpc_read_shard,
    .list_raw_shards = hpc_list_raw_shards,
    .read_raw_shard = hpc_read_raw_shard,
    .close = hpc_close,
};
