#include "read/shark/dump.h"

#include "util/text.h"

enum { LINE_ROOM = 256, PAR1_RANGE = 1 << 16 };

/* Writes a parameter. One that has no meaning for this code is written only if it is not 0. */
static char *put_parameter(char *p, const char *name, const char *plain, uint32_t value)
{
    if (!name && value == 0)
        return p;
    p = put_char(p, '\t');
    if (name && *name == '@')
        return put_hex(put_string(put_string(p, name + 1), "=0x"), value, 1);
    return put_unsigned(put_char(put_string(p, name ? name : plain), '='), value);
}

/* The raw record has the type as its value, and both parameters as its number. */
static void format_record(const void *data G_GNUC_UNUSED, const Record *record, GString *out)
{
    uint8_t code = (uint8_t)record->value;
    const SharkCodeInfo *info = &shark_codes[code];
    char *p = text_reserve(out, LINE_ROOM);
    p = info->name ? put_string(p, info->name) : put_hex(put_string(p, "0x"), code, 2);
    p = put_parameter(p, info->par1, "par1", (uint32_t)(record->number % PAR1_RANGE));
    if (record->value & SHARK_FAST)
        p = put_string(p, "\tfast=1");
    else
        p = put_parameter(p, info->par2, "par2", (uint32_t)(record->number / PAR1_RANGE));
    text_commit(out, p);
}

uint32_t shark_dump_declare(RawStreams *raw)
{
    raw_streams_comment(raw, "stream shark: S.Ha.R.K. FTrace");
    return raw_streams_add(raw, "shark", format_record, NULL);
}

void shark_dump(const ReadContext *context, SharkCursor *cursor, uint32_t stream,
                RunWriter *records)
{
    for (const SharkRecord *record = &cursor->record; shark_next(cursor);) {
        bool of_task = shark_codes[shark_code(record)].of_task;
        if (row_filter_keeps_thread(context->options, of_task ? record->par1 : 0))
            run_writer_append(records, 0, cursor->time, RECORD_RAW, stream, record->type,
                              (int64_t)record->par2 * PAR1_RANGE + record->par1);
    }
}
