/* The records of the S.Ha.R.K. kernel's tracer. All inputs are chunks of one recording. */
#include "read/reader.h"

#include "read/shark/dump.h"
#include "read/shark/events.h"

static void shark_dump_or_read(T2pConversion *conversion, const GPtrArray *inputs, Dump *dump)
{
    g_autoptr(SharkSurvey) survey = shark_survey_new(conversion, inputs);
    g_autofree SharkCursor *cursor = survey ? shark_cursor_new(conversion, survey) : NULL;
    if (cursor && dump)
        shark_dump(conversion, cursor, dump);
    else if (cursor)
        shark_interpret(conversion, survey, cursor);
}

static void shark_read(T2pConversion *conversion, const GPtrArray *inputs)
{
    shark_dump_or_read(conversion, inputs, NULL);
}

const Reader shark_reader = {
    .name = "shark",
    .description = "FTrace records of the S.Ha.R.K. real-time kernel",
    .recognises = shark_recognises,
    .names = {.members = "[0-9]+trace\\.dat", .resynchronises = true},
    .read = shark_read,
    .dump = shark_dump_or_read,
};
