#include "read/ftrace/task_state.h"

#include <stdlib.h>

#include "read/ftrace/cursor.h"

enum { IDLE_BIT = 0x80 };

typedef enum { BITS_UNKNOWN, BITS_AS_LISTED, BITS_SHIFTED } DatStateEncoding;

#define RELEASE(major, minor, patch) (((major)*1000UL + (minor)) * 1000 + (patch))

/* 0 if the file does not name its kernel. */
static unsigned long release_of(const DatFile *file)
{
    unsigned long parts[3] = {0};
    char *next = file->release;
    for (size_t i = 0; next && i < G_N_ELEMENTS(parts); i++) {
        parts[i] = strtoul(next, &next, 10);
        next = *next == '.' ? next + 1 : NULL;
    }
    return RELEASE(parts[0], parts[1], parts[2]);
}

/* Shifted bits are never 0. The idle task never sleeps, so for it 1 means running. */
static DatStateEncoding bits_in_stream(const DatFile *file, const DatStream *stream, unsigned id)
{
    const DatField *state = dat_field(file->formats.kinds[id], "prev_state");
    const DatField *pid = dat_field(file->formats.kinds[id], "prev_pid");
    DatStateEncoding bits = BITS_UNKNOWN;
    DatCursor cursor;
    dat_cursor_init(&cursor, file, stream, NULL, 0);
    while (pid && bits == BITS_UNKNOWN && dat_cursor_next(&cursor)) {
        const DatBytes *event = &cursor.event.data;
        if (!event->bytes || dat_event_id(event) != id)
            continue;
        int64_t number = dat_field_number(state, event);
        if (number == 0)
            bits = BITS_AS_LISTED;
        else if (number == 1 && dat_field_number(pid, event) == 0)
            bits = BITS_SHIFTED;
    }
    dat_cursor_clear(&cursor);
    return bits;
}

static bool has_shifted_bits(const DatFile *file, unsigned id)
{
    unsigned long release = release_of(file);
    if (release >= RELEASE(5, 0, 0))
        return false;
    for (guint i = 0; i < file->streams->len; i++) {
        DatStateEncoding bits =
            bits_in_stream(file, &g_array_index(file->streams, DatStream, i), id);
        if (bits != BITS_UNKNOWN)
            return bits == BITS_SHIFTED;
    }
    if (release >= RELEASE(4, 20, 0))
        return false;
    bool shifted = (release >= RELEASE(4, 14, 0) && release < RELEASE(4, 14, 102)) ||
                   (release >= RELEASE(4, 15, 0) && release < RELEASE(4, 19, 8));
    Location location = input_location(file->source.input, NO_OFFSET);
    diag_add(file->source.diag, DIAG_WARNING, &location,
             "no switch shows how this kernel encodes the states of threads, so they are read as "
             "in Linux %s; record the idle task's switches too",
             shifted ? "4.15 to 4.18" : "4.20 and later");
    return shifted;
}

void dat_correct_state_labels(DatFile *file, unsigned id)
{
    const DatEventKind *kind = file->formats.kinds[id];
    DatField *field = (DatField *)dat_field(kind, "prev_state");
    const Text *idle = field ? dat_label(field, IDLE_BIT) : NULL;
    if (!idle || strcmp(idle->bytes, "I") != 0)
        return;
    /* Only the first generation has the letter I together with the older preemption bit. */
    bool positions = g_regex_match_simple("prev_state & \\(?(0x0*1000|4096)\\)? \\?",
                                          kind->print_format, G_REGEX_RAW, 0);
    if (!positions && !has_shifted_bits(file, id))
        return;
    field->has_flags = false;
    for (guint i = 0; i < field->labels->len; i++) {
        DatLabel *label = &g_array_index(field->labels, DatLabel, i);
        if (!positions && label->number == IDLE_BIT)
            label->name = text_pool_printf(file->formats.pool, DAT_IDLE_OR_PREEMPTED);
        label->number = positions ? g_bit_storage((gulong)label->number) : label->number << 1;
    }
}
