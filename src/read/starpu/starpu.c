#include "read/starpu/starpu.h"

#include "read/starpu/links.h"

struct StarpuReader {
    StarpuTrace trace;
    StarpuLinks links;
};

static Container *add_program(const StarpuTrace *trace, Container *root, const FxtFile *file)
{
    g_autofree char *alias = g_strconcat(file->prefix, "p", NULL);
    g_autofree char *name = g_strconcat(file->prefix, "program", NULL);
    return schema_container(trace->schema,
                            &(Container){.type = trace->types.by_id[CONTAINER_PROGRAM],
                                         .parent = root,
                                         .alias = alias,
                                         .name = name,
                                         .order = file->number,
                                         .host = file->host,
                                         .id_prefix = file->prefix});
}

StarpuReader *starpu_reader_new(const ReadContext *context, const StarpuPrescan *prescan,
                                StarpuSideTables *tables)
{
    const GPtrArray *recordings = prescan->recordings;
    TextPool *pool = ((StarpuRecording *)recordings->pdata[0])->names;
    StarpuVersion version = prescan->formats.revision.version;
    StarpuReader *reader = g_new0(StarpuReader, 1);
    StarpuTrace *trace = &reader->trace;
    *trace = (StarpuTrace){.context = context,
                           .schema = context->schema,
                           .options = &context->options->starpu,
                           .formats = &prescan->formats,
                           .ranks = g_new(StarpuRankSetup, recordings->len),
                           .rank_count = recordings->len};
    starpu_types_init(&trace->types, trace->schema, pool, version, trace->options);
    Container *root =
        schema_container(trace->schema, &(Container){.type = trace->types.by_id[CONTAINER_ROOT],
                                                     .alias = "MPIroot",
                                                     .name = "root"});

    StarpuSideContext side = {.version = version, .options = trace->options};
    for (guint i = 0; i < recordings->len; i++) {
        StarpuRecording *recording = recordings->pdata[i];
        side.prefix = text_pool_printf(pool, "%s", recording->file.prefix);
        side.rank = recordings->len > 1 ? recording->file.number : -1;
        trace->ranks[i] = (StarpuRankSetup){.recording = recording,
                                            .program = add_program(trace, root, &recording->file),
                                            .side = side_tables_add(tables, &side)};
    }
    /* The entries of the messages follow those of the last rank. */
    reader->links = (StarpuLinks){
        .trace = trace, .root = {.container = root}, .side = side_tables_add(tables, &side)};
    return reader;
}

void starpu_reader_free(StarpuReader *reader)
{
    starpu_links_clear(&reader->links);
    g_free(reader->trace.ranks);
    g_free(reader);
}

int64_t starpu_read_shard(const StarpuReader *reader, Shard *shard)
{
    return starpu_interpret(&reader->trace, shard);
}

void starpu_link_message(StarpuReader *reader, ReadFinish *finish, const Message *message)
{
    starpu_links_add(&reader->links, finish, message);
}

void starpu_finish(StarpuReader *reader)
{
    side_close(reader->links.side);
}
