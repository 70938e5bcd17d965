/* Writes an FxT file to standard output, for tests.
 *
 * Its records come from standard input, one a line, as in
 *
 *     1500 0x512b 7 100 "a name\n"
 *
 * (time, code, words, and perhaps a string with C escapes), or from a StarPU file. */
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "read/starpu/prescan.h"

enum { NS_PER_SECOND = 1000000000 };

static struct {
    char *from, *host;
    gboolean big_endian, narrow;
    gint64 boot, shift, wobble, ticks;
    double skew;
} settings = {.boot = 1000000000};

typedef struct {
    int64_t time;
    uint64_t thread;
    uint32_t code;
    uint64_t words[FXT_WORDS_MAX];
    size_t count;
    const char *string; /* may be NULL */
    size_t length;
} FxtTestRecord;

static void append_number(GString *out, uint64_t number, size_t size)
{
    for (size_t i = 0; i < size; i++)
        g_string_append_c(out, (char)(number >> 8 * (settings.big_endian ? size - 1 - i : i)));
}

static void append_block(GString *out, uint32_t type, const GString *body)
{
    append_number(out, 16 + body->len, 8);
    append_number(out, type, 4);
    append_number(out, 0, 4);
    g_string_append_len(out, body->str, (gssize)body->len);
}

static void append_record(GString *out, const FxtTestRecord *made)
{
    size_t word = settings.narrow ? 4 : 8;
    size_t string_words = made->string ? MAX((made->length + word - 1) / word, 1) : 0;
    append_number(out, (uint64_t)made->time, 8);
    append_number(out, made->thread, word);
    append_number(out, (uint64_t)made->code << 8 | (made->count + string_words + 1), word);
    for (size_t i = 0; i < made->count; i++)
        append_number(out, made->words[i], word);
    /* As in real files, a string that fills its words has no NUL, and junk follows one. */
    for (size_t i = 0; i < string_words * word; i++) {
        int filler = i == made->length ? '\0' : '?';
        g_string_append_c(out, (char)(i < made->length ? made->string[i] : filler));
    }
}

static int64_t read_text(GString *out)
{
    int64_t first = -1;
    g_autofree char *line = NULL;
    for (size_t size = 0; getline(&line, &size, stdin) > 0;) {
        char *at = g_strstrip(line);
        if (!*at)
            continue;
        FxtTestRecord made = {.time = strtoll(at, &at, 10)};
        made.code = (uint32_t)strtoul(at, &at, 0);
        while (*(at += strspn(at, " ")) && *at != '"' && made.count < FXT_WORDS_MAX)
            made.words[made.count++] = strtoull(at, &at, 0);
        g_autofree char *quoted = *at == '"' ? g_strndup(at + 1, strlen(at) - 2) : NULL;
        g_autofree char *string = quoted ? g_strcompress(quoted) : NULL;
        made.string = string;
        made.length = string ? strlen(string) : 0;
        first = first < 0 ? made.time : first;
        append_record(out, &made);
    }
    return first;
}

/* The wobble rises over the first half of the run, and falls back over the second. */
static int64_t distort(const FxtFile *file, int64_t time)
{
    double since = (double)(time - file->first);
    double part = since / (double)(file->last - file->first);
    return time + settings.shift + (int64_t)(since * settings.skew) +
           (int64_t)((double)settings.wobble * 2 * MIN(part, 1 - part));
}

static int64_t read_trace(GString *out)
{
    Diagnostics *diag = diag_new(false);
    ThreadPool *thread_pool = thread_pool_new(1);
    struct stat status;
    if (stat(settings.from, &status) != 0)
        g_error("%s: cannot be found", settings.from);
    Input input = {.path = settings.from, .size = (uint64_t)status.st_size, .spool = -1};
    StarpuRecording recording = {.file = {.input = &input, .thread_pool = thread_pool}};
    FxtCursor cursor;
    const char *fault = fxt_open_first(&cursor, &recording.file, diag);
    if (fault)
        g_error("%s: %s", settings.from, fault);
    const FxtEvent *event = &cursor.event;
    for (; fxt_next(&cursor); recording.file.last = event->time)
        layouts_observe(&recording.layouts, event);
    fxt_close(&cursor);

    g_autofree StarpuEventFormats *formats = g_new(StarpuEventFormats, 1);
    starpu_formats_init(formats, &recording.layouts);
    for (fxt_open(&cursor, &recording.file, diag); fxt_next(&cursor);) {
        const StarpuEventDef *def = starpu_event_def(formats, event->code);
        FxtTestRecord made = {.time = distort(&recording.file, event->time),
                              .thread = event->thread,
                              .code = event->code};
        for (; made.count < MIN(event->count, def ? def->string : ABSENT); made.count++)
            made.words[made.count] = fxt_word(event, (unsigned)made.count);
        if (made.count < event->count)
            made.string = fxt_string(event, (unsigned)made.count, &made.length);
        append_record(out, &made);
    }
    fxt_close(&cursor);
    fxt_file_clear(&recording.file);
    thread_pool_free(thread_pool);
    diag_free(diag);
    return recording.file.first;
}

static void append_header(GString *out, int64_t first)
{
    g_autoptr(GString) general = g_string_new(NULL);
    static const uint32_t start[] = {1, 1, 2000, 1, 0}; /* space, CPUs, MHz and two pids */
    for (size_t i = 0; i < G_N_ELEMENTS(start); i++)
        append_number(general, start[i], 4);
    int64_t started = settings.boot + first / NS_PER_SECOND;
    const int64_t times[] = {started, started + settings.ticks / 100, settings.ticks > 0,
                             settings.ticks + 1};
    for (size_t i = 0; i < G_N_ELEMENTS(times); i++)
        append_number(general, (uint64_t)times[i], 8);
    append_number(general, 4096, 4);

    g_autofree char *system =
        g_strdup_printf("Linux %s 6.1", settings.host ? settings.host : "node0");
    g_autoptr(GString) uname = g_string_new(NULL);
    append_number(uname, strlen(system), 4);
    g_string_append(uname, system);

    g_autoptr(GString) info = g_string_new(NULL);
    append_block(info, 0x10, general);
    append_block(info, 0x11, uname);
    g_string_append_len(out, settings.big_endian ? "\0\2\0\0" : "\0\0\0\2", 4);
    append_block(out, 1, info);
}

int main(int argc, char **argv)
{
    const GOptionEntry entries[] = {
        {"from", 0, 0, G_OPTION_ARG_FILENAME, &settings.from, "Copy this StarPU file", "FILE"},
        {"shift", 0, 0, G_OPTION_ARG_INT64, &settings.shift, "Add this to its times", "NS"},
        {"skew", 0, 0, G_OPTION_ARG_DOUBLE, &settings.skew, "Make its clock run fast", "RATIO"},
        {"wobble", 0, 0, G_OPTION_ARG_INT64, &settings.wobble, "Add this in mid-run", "NS"},
        {"host", 0, 0, G_OPTION_ARG_FILENAME, &settings.host, "The host's name", "NAME"},
        {"boot", 0, 0, G_OPTION_ARG_INT64, &settings.boot, "When its clock was 0", "SECONDS"},
        {"ticks", 0, 0, G_OPTION_ARG_INT64, &settings.ticks, "The run's length in the header",
         "CENTISECONDS"},
        {"big-endian", 0, 0, G_OPTION_ARG_NONE, &settings.big_endian, "Swap the bytes", NULL},
        {"narrow", 0, 0, G_OPTION_ARG_NONE, &settings.narrow, "Use 32-bit words", NULL},
        {0},
    };
    g_autoptr(GOptionContext) context = g_option_context_new(NULL);
    g_option_context_add_main_entries(context, entries, NULL);
    if (!g_option_context_parse(context, &argc, &argv, NULL))
        return 2;

    g_autoptr(GString) records = g_string_new(NULL);
    g_autoptr(GString) out = g_string_new(NULL);
    append_header(out, settings.from ? read_trace(records) : read_text(records));
    append_block(out, settings.narrow ? 0x200 : 0x201, records);
    return fwrite(out->str, 1, out->len, stdout) == out->len && fflush(stdout) == 0 ? 0 : 1;
}
