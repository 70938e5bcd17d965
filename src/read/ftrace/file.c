#include "read/ftrace/file.h"

#include "read/ftrace/header.h"

enum { UPTIME_RATE = 100 };

static const char *const nanosecond_clocks[] = {"",         "local", "global", "perf", "mono",
                                                "mono_raw", "boot",  "tai",    NULL};

static void buffer_free(void *data)
{
    DatBuffer *buffer = data;
    g_free(buffer->name);
    g_free(buffer->clock);
    g_free(buffer);
}

static int stream_compare(const void *a, const void *b)
{
    uint64_t left = ((const DatStream *)a)->offset;
    uint64_t right = ((const DatStream *)b)->offset;
    return (left > right) - (left < right);
}

/* Shortens each stream that extends past the end of the file or into the next stream. */
static void bound_streams(DatFile *file)
{
    g_array_sort(file->streams, stream_compare);
    uint64_t limit = file->source.size;
    bool truncated = false;
    for (guint i = file->streams->len; i-- > 0;) {
        DatStream *stream = &g_array_index(file->streams, DatStream, i);
        uint32_t page_size = stream->buffer->page_size;
        bool has_pages = dat_is_page_size(page_size);
        bool overruns = stream->end > limit + (stream->buffer->compressed ? 4 : 0);
        stream->truncated |= overruns || !has_pages;
        if (!has_pages)
            dat_damage(file, stream->offset, "pages cannot have %u bytes; their events are lost",
                       page_size);
        else if (overruns && limit < file->source.size)
            dat_damage(file, limit, "the data of CPU %u runs into other data", stream->cpu);
        else
            truncated |= overruns;
        stream->offset = MIN(stream->offset, limit);
        stream->end = has_pages ? MIN(stream->end, limit) : stream->offset;
        limit = stream->offset;
    }
    if (truncated)
        dat_damage(file, file->source.size, "the file is cut short; the events past here are lost");
}

static void choose_tick(const DatFile *file, DatBuffer *buffer, double rate)
{
    if (!buffer->clock)
        buffer->clock = g_strdup(file->clock ? file->clock : "");
    buffer->scaled =
        !g_strv_contains(nanosecond_clocks, buffer->clock) || (!*buffer->clock && file->cycle > 0);
    if (strcmp(buffer->clock, "uptime") == 0) {
        buffer->tick = 1e9L / UPTIME_RATE;
    } else if (file->cycle > 0) {
        buffer->tick = file->cycle; /* exact, and rounded down as trace-cmd does */
    } else if (rate > 0) {
        buffer->tick = 1e9L / rate;
        buffer->rounding = 0.5L;
    }
}

int64_t dat_convert_time(const DatFile *file, const DatStream *stream, int64_t recorded)
{
    long double time = file->time_shift
                           ? dat_time_shift_apply(file->time_shift, stream->cpu, recorded)
                           : (long double)recorded;
    if (stream->buffer->scaled)
        time = time * stream->buffer->tick + stream->buffer->rounding;
    return (int64_t)CLAMP(time, -DAT_SCALED_MAX, DAT_SCALED_MAX);
}

static void check_clocks(const DatFile *file)
{
    const Input *input = file->source.input;
    for (guint i = 0; i < file->streams->len; i++) {
        const DatBuffer *buffer = g_array_index(file->streams, DatStream, i).buffer;
        if (buffer->scaled && buffer->tick == 0)
            diag_fail(file->source.diag, T2P_ERROR_FAILED,
                      "%s: the clock \"%.40s\" does not count nanoseconds, and its rate is not "
                      "in the file; give it with --clock-rate, as in --clock-rate 2.4GHz",
                      input->path, buffer->clock);
    }
}

/* `cat` joins two recordings into a file whose header describes only the first. The second then
 * lies after the last stream, where a single recording has nothing but some small sections. */
static void check_for_appended_trace(const DatFile *file)
{
    uint64_t offset = 1;
    for (guint i = 0; i < file->streams->len; i++)
        offset = MAX(offset, g_array_index(file->streams, DatStream, i).end);
    g_auto(BlockReader) reader = block_reader_open(&file->source, 128 << 10);
    for (const uint8_t *bytes; (bytes = block_reader_get(&reader, offset, DAT_MAGIC_SIZE));) {
        size_t size = (size_t)(block_reader_end(&reader) - bytes);
        const uint8_t *found = memmem(bytes, size, DAT_MAGIC, DAT_MAGIC_SIZE);
        if (found) {
            dat_damage(
                file, block_reader_offset(&reader, found),
                "a second trace.dat begins here, and is left out; keep each in its own file");
            return;
        }
        offset += size - DAT_MAGIC_SIZE + 1;
    }
}

DatFile *dat_file_open(const ReadContext *context, const Input *input)
{
    DatFile *file = g_new0(DatFile, 1);
    file->source = source_open(input, context->files, context->diag);
    file->buffers = g_ptr_array_new_with_free_func(buffer_free);
    file->streams = g_array_new(FALSE, FALSE, sizeof(DatStream));
    dat_formats_init(&file->formats);
    dat_read_header(file);
    if (file->has_latency_text && file->streams->len == 0)
        diag_fail(context->diag, T2P_ERROR_FAILED,
                  "%s: it holds a latency tracer's text and no events; use trace-cmd report",
                  input->path);
    else if (file->has_latency_text)
        dat_damage(file, 0,
                   "one buffer holds a latency tracer's text, which is left out; read it "
                   "with trace-cmd report");
    bound_streams(file);
    check_for_appended_trace(file);
    for (guint i = 0; i < file->buffers->len; i++)
        choose_tick(file, file->buffers->pdata[i], context->options->clock_rate);
    check_clocks(file);
    return file;
}

void dat_file_free(DatFile *file)
{
    dat_formats_clear(&file->formats);
    for (size_t i = 0; i < DAT_TABLES; i++)
        dat_names_clear(&file->names[i]);
    g_ptr_array_unref(file->buffers);
    g_array_unref(file->streams);
    g_clear_pointer(&file->time_shift, dat_time_shift_free);
    g_free(file->host);
    g_free(file->release);
    g_free(file->machine);
    g_free(file->clock);
    g_free(file);
}

char *dat_file_format(const DatFile *file)
{
    return g_strdup_printf("Linux trace.dat version %u, %s, %u-bit %s-endian", file->version,
                           file->compression ? file->compression->name : "uncompressed",
                           8 * file->formats.long_size, file->big_endian ? "big" : "little");
}
