/* FxT files: StarPU's, or any other program's. */
#include "read/reader.h"

#include "read/fxt/dump.h"
#include "read/fxt/plain.h"
#include "read/starpu/starpu.h"

static void fxt_read(T2pConversion *conversion, const GPtrArray *inputs)
{
    g_autoptr(SideFiles) side_files = side_files_open(conversion);
    g_autoptr(Survey) survey = side_files ? survey_new(conversion, inputs) : NULL;
    if (!survey)
        return;
    report_step(conversion->report, "reading", inputs_size(inputs));
    if (survey->is_starpu)
        starpu_read(conversion, survey, side_files);
    else
        plain_read(conversion, survey->recordings);
    side_files_finish(side_files);
}

static void fxt_dump_inputs(T2pConversion *conversion, const GPtrArray *inputs, Dump *dump)
{
    Survey *survey = survey_new(conversion, inputs);
    if (!survey)
        return;
    dump_keep(dump, survey, (GDestroyNotify)survey_free);
    report_step(conversion->report, "reading", inputs_size(inputs));
    FxtProducer producer = {"FxT", NULL, NULL};
    if (survey->is_starpu)
        producer = (FxtProducer){survey->dialect->name, dialect_meaning, survey->dialect};
    fxt_dump(conversion, survey->recordings, &producer, dump);
}

const Reader fxt_reader = {"fxt", "FxT files of StarPU 1.3, 1.4 and master, and of other programs",
                           fxt_recognises, fxt_read, fxt_dump_inputs};
