/* FxT files: StarPU's, or any other program's. */
#include "read/reader.h"

#include "read/fxt/dump.h"
#include "read/fxt/flushes.h"
#include "read/fxt/plain.h"
#include "read/starpu/starpu.h"

static void tell_facts(const Survey *survey, Diagnostics *diag)
{
    const GPtrArray *files = survey->recordings;
    g_autoptr(GHashTable) hosts = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < files->len; i++)
        if (((const FxtFile *)files->pdata[i])->host)
            g_hash_table_add(hosts, ((const FxtFile *)files->pdata[i])->host);
    const FxtFile *first = files->pdata[0];
    diag_add_info(diag, "Format", "FxT%s%s", survey->is_starpu ? ", " : "",
                  survey->is_starpu ? survey->dialect.revision.name : "");
    diag_add_info(diag, survey->is_starpu ? "Ranks" : "Files", "%u", files->len);
    if (first->host && g_hash_table_size(hosts) == 1)
        diag_add_info(diag, "Host", "%s", first->host);
    else if (g_hash_table_size(hosts) > 0)
        diag_add_info(diag, "Hosts", "%u", g_hash_table_size(hosts));
}

static void fxt_read(T2pConversion *conversion, const GPtrArray *inputs)
{
    g_autoptr(SideFiles) side_files = side_files_open(conversion);
    g_autoptr(Survey) survey = side_files ? survey_new(conversion, inputs, false) : NULL;
    if (!survey)
        return;
    if (!survey->is_starpu && !conversion->options->starpu.stand_in)
        conversion_refuse_side_files(conversion, inputs->pdata[0]);
    tell_facts(survey, conversion->diag);
    diag_step(conversion->diag, "reading", inputs_size(inputs));
    if (survey->is_starpu)
        starpu_read(conversion, survey, side_files);
    else
        plain_read(conversion, survey->recordings);
    flushes_report(survey->recordings,
                   survey->is_starpu ? "record with a larger STARPU_TRACE_BUFFER_SIZE (in MiB)"
                                     : "give fut_setup() a larger buffer",
                   conversion->diag);
    side_files_finish(side_files);
}

static void fxt_dump_inputs(T2pConversion *conversion, const GPtrArray *inputs, Dump *dump)
{
    Survey *survey = survey_new(conversion, inputs, true);
    if (!survey)
        return;
    dump_keep(dump, survey, (GDestroyNotify)survey_free);
    diag_step(conversion->diag, "reading", inputs_size(inputs));
    FxtProducer producer = {.name = "FxT", .meaning = NULL, .data = NULL};
    if (survey->is_starpu)
        producer = (FxtProducer){.name = survey->dialect.revision.name,
                                 .meaning = dialect_meaning,
                                 .data = &survey->dialect};
    fxt_dump(conversion, survey->recordings, &producer, dump);
}

const Reader fxt_reader = {
    .name = "fxt",
    .description = "FxT files of StarPU 1.3, 1.4 and master, and of other programs",
    .recognises = fxt_recognises,
    .names = {.members = "prof_file_[^/]*_[0-9]+"},
    .read = fxt_read,
    .dump = fxt_dump_inputs,
    .distributed = true,
};
