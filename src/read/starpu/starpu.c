#include "read/starpu/starpu.h"

#include "read/starpu/links.h"

struct StarpuReader {
    Run run;
    StarpuLinks links;
};

static Container *add_program(const Run *run, Container *root, const FxtFile *file)
{
    g_autofree char *alias = g_strconcat(file->prefix, "p", NULL);
    g_autofree char *name = g_strconcat(file->prefix, "program", NULL);
    return schema_container(run->schema, &(Container){.type = run->vocabulary.types[HOLDER_PROGRAM],
                                                      .parent = root,
                                                      .alias = alias,
                                                      .name = name,
                                                      .order = file->number,
                                                      .host = file->host,
                                                      .id_prefix = file->prefix});
}

StarpuReader *starpu_reader_new(const ReadContext *context, const Survey *survey,
                                SideTables *tables)
{
    const GPtrArray *recordings = survey->recordings;
    TextPool *pool = ((Recording *)recordings->pdata[0])->names;
    StarpuVersion version = survey->dialect.revision.version;
    StarpuReader *reader = g_new0(StarpuReader, 1);
    Run *run = &reader->run;
    *run = (Run){.context = context,
                 .schema = context->schema,
                 .options = &context->options->starpu,
                 .dialect = &survey->dialect,
                 .ranks = g_new(RankSetup, recordings->len),
                 .rank_count = recordings->len};
    vocabulary_init(&run->vocabulary, run->schema, pool, version, run->options);
    Container *root =
        schema_container(run->schema, &(Container){.type = run->vocabulary.types[HOLDER_ROOT],
                                                   .alias = "MPIroot",
                                                   .name = "root"});

    SideContext side = {.version = version, .options = run->options};
    for (guint i = 0; i < recordings->len; i++) {
        Recording *recording = recordings->pdata[i];
        side.prefix = text_pool_printf(pool, "%s", recording->file.prefix);
        side.rank = recordings->len > 1 ? recording->file.number : -1;
        run->ranks[i] = (RankSetup){.recording = recording,
                                    .program = add_program(run, root, &recording->file),
                                    .side = side_tables_add(tables, &side)};
    }
    /* The entries of the messages follow those of the last rank. */
    reader->links = (StarpuLinks){
        .run = run, .root = {.container = root}, .side = side_tables_add(tables, &side)};
    return reader;
}

void starpu_reader_free(StarpuReader *reader)
{
    starpu_links_clear(&reader->links);
    g_free(reader->run.ranks);
    g_free(reader);
}

int64_t starpu_read_shard(const StarpuReader *reader, Shard *shard)
{
    return rank_read(&reader->run, shard);
}

void starpu_link_message(StarpuReader *reader, ReadFinish *finish, const Message *message)
{
    starpu_links_add(&reader->links, finish, message);
}

void starpu_finish(StarpuReader *reader)
{
    side_close(reader->links.side);
}
