#include "read/ftrace/header.h"

#include <stdlib.h>

#include "read/ftrace/salvage.h"

/* The sections from 16 to 21 have the same ids as the options that point to them. */
enum {
    OPTION_DONE = 0,
    OPTION_DATE = 1,
    OPTION_STATISTICS = 2,
    OPTION_BUFFER = 3,
    OPTION_CLOCK = 4,
    OPTION_UNAME = 5,
    OPTION_OFFSET = 7,
    OPTION_TRACE_ID = 11,
    OPTION_TIME_SHIFT = 12,
    OPTION_CYCLE = 14,
    SECTION_PAGE = 16,
    SECTION_FTRACE = 17,
    SECTION_EVENTS = 18,
    SECTION_SYMBOLS = 19,
    SECTION_STRINGS = 20,
    SECTION_THREADS = 21,
    OPTION_LATENCY = 22
};

enum { TAG_SIZE = 10, SECTION_COMPRESSED = 1, BUFFERS_MAX = 1024, STRING_MAX = 4096 };

typedef struct {
    DatFile *file;
    uint64_t cpus;                          /* version 6 */
    GArray *tables;                         /* version 6: the offset of each buffer's CPU table */
    uint64_t sections[SECTION_THREADS + 1]; /* version 7: their offsets, or 0 */
} DatHeaderParser;

typedef struct {
    unsigned id;
    bool compressed;
    uint64_t start, end; /* of its body; the end may be past that of the file */
} DatSection;

static ByteCursor cursor_from(const DatFile *file, uint64_t offset)
{
    return dat_byte_cursor(file, offset, UINT64_MAX);
}

/* A new string, which follows its length of `length_size` bytes. */
static char *take_text(ByteCursor *bytes, size_t length_size)
{
    uint64_t length = byte_cursor_number(bytes, length_size);
    const uint8_t *text = dat_take_piece(bytes, length);
    return text ? g_strndup((const char *)text, (size_t)length) : g_strdup("");
}

/* A cursor over a copy of the next `size` bytes. */
static ByteCursor take_part(ByteCursor *bytes, uint64_t size)
{
    const uint8_t *part = dat_take_piece(bytes, size);
    void *copy = part ? memcpy(g_malloc((size_t)size + 1), part, (size_t)size) : NULL;
    return byte_cursor_of_memory(copy, (size_t)size, bytes->swapped);
}

static bool take_tag(ByteCursor *bytes, const char *tag)
{
    const uint8_t *found = dat_take_piece(bytes, TAG_SIZE);
    if (found && memcmp(found, tag, TAG_SIZE) == 0)
        return true;
    bytes->offset -= found ? TAG_SIZE : 0;
    return false;
}

/* The commit word of a page is one of the kernel's longs. */
static void read_page_layout(DatFile *file, ByteCursor *bytes)
{
    g_free(byte_cursor_string(bytes, STRING_MAX));
    g_autofree char *page = take_text(bytes, 8);
    g_free(byte_cursor_string(bytes, STRING_MAX));
    byte_cursor_skip(bytes, byte_cursor_number(bytes, 8));
    const char *commit = strstr(page, " commit;");
    const char *size = commit ? strstr(commit, "size:") : NULL;
    if (size)
        file->formats.long_size = size[strlen("size:")] == '4' ? 4 : 8;
}

static void read_descriptions(DatFile *file, ByteCursor *bytes, const char *system)
{
    for (uint64_t count = byte_cursor_number(bytes, 4); count > 0 && !bytes->failed; count--)
        dat_formats_add(&file->formats, system, take_text(bytes, 8));
}

static void read_block(DatFile *file, ByteCursor *bytes, unsigned id)
{
    if (id == SECTION_PAGE) {
        read_page_layout(file, bytes);
    } else if (id == SECTION_FTRACE) {
        read_descriptions(file, bytes, "ftrace");
    } else if (id == SECTION_EVENTS) {
        for (uint64_t count = byte_cursor_number(bytes, 4); count > 0 && !bytes->failed; count--) {
            g_autofree char *system = byte_cursor_string(bytes, STRING_MAX);
            read_descriptions(file, bytes, system);
        }
    } else {
        DatTable table = id - SECTION_SYMBOLS;
        char *text = take_text(bytes, table == DAT_THREADS ? 8 : 4);
        if (table == DAT_THREADS && *text)
            file->threads_hash = name_hash(text, strlen(text));
        dat_names_load(&file->names[table], table, text);
    }
}

/* Takes ownership of the strings. */
static DatBuffer *add_buffer(DatFile *file, char *name, char *clock)
{
    DatBuffer *buffer = g_new(DatBuffer, 1);
    *buffer =
        (DatBuffer){.name = name, .clock = clock, .page_size = file->page_size, .first_time = -1};
    g_ptr_array_add(file->buffers, buffer);
    return buffer;
}

static void read_stream(DatFile *file, ByteCursor *bytes, DatBuffer *buffer, uint64_t cpu)
{
    uint64_t offset = byte_cursor_number(bytes, 8);
    uint64_t size = byte_cursor_number(bytes, 8);
    bytes->failed |= cpu >= DAT_CPUS_MAX || file->streams->len == DAT_STREAMS_MAX;
    if (bytes->failed || size == 0)
        return;
    DatStream stream = {.buffer = buffer,
                        .cpu = (uint32_t)cpu,
                        .offset = MIN(offset, DAT_TIME_MAX),
                        .truncated = false};
    /* The size leaves out the count of chunks. */
    stream.end = stream.offset + MIN(size, DAT_TIME_MAX) + (buffer->compressed ? 4 : 0);
    g_array_append_val(file->streams, stream);
}

/* Returns the selected clock in a list such as "local [global] counter", or NULL. */
static char *chosen_clock(const char *list)
{
    const char *open = strchr(list, '[');
    const char *close = open ? strchr(open, ']') : NULL;
    return close ? g_strndup(open + 1, (size_t)(close - open - 1)) : NULL;
}

static DatSection find_section(const DatFile *file, uint64_t offset)
{
    g_auto(ByteCursor) bytes = cursor_from(file, offset);
    DatSection section = {.id = (unsigned)byte_cursor_number(&bytes, 2)};
    section.compressed = byte_cursor_number(&bytes, 2) & SECTION_COMPRESSED && file->compression;
    byte_cursor_number(&bytes, 4);
    uint64_t size = byte_cursor_number(&bytes, 8);
    section.start = bytes.offset;
    section.end = bytes.offset + MIN(size, DAT_TIME_MAX);
    if (bytes.failed)
        section.id = UINT_MAX;
    return section;
}

static ByteCursor open_section(const DatFile *file, DatSection section, unsigned id)
{
    if (section.id != id)
        return byte_cursor_of_memory(NULL, 0, file->swapped);
    ByteCursor body = dat_byte_cursor(file, section.start, section.end);
    if (!section.compressed)
        return body;
    uint64_t compressed_size = byte_cursor_number(&body, 4);
    size_t size = (size_t)byte_cursor_number(&body, 4);
    const uint8_t *compressed = dat_take_piece(&body, compressed_size);
    void *plain = compressed && size <= DAT_PIECE_MAX ? g_malloc(size) : NULL;
    if (plain && !file->compression->decompress(plain, size, compressed, (size_t)compressed_size))
        g_clear_pointer(&plain, g_free);
    byte_cursor_clear(&body);
    return byte_cursor_of_memory(plain, size, file->swapped);
}

static void read_buffer(DatHeaderParser *parser, ByteCursor *bytes)
{
    DatFile *file = parser->file;
    uint64_t offset = byte_cursor_number(bytes, 8);
    bytes->failed |= file->buffers->len == BUFFERS_MAX;
    if (bytes->failed)
        return;
    DatBuffer *buffer = add_buffer(file, byte_cursor_string(bytes, STRING_MAX), NULL);
    if (file->version == 6) {
        g_array_append_val(parser->tables, offset);
        return;
    }
    buffer->clock = byte_cursor_string(bytes, STRING_MAX);
    buffer->page_size = (uint32_t)byte_cursor_number(bytes, 4);
    buffer->compressed = find_section(file, offset).compressed;
    for (uint64_t count = byte_cursor_number(bytes, 4); count > 0 && !bytes->failed; count--)
        read_stream(file, bytes, buffer, byte_cursor_number(bytes, 4));
}

static void read_uname(DatFile *file, const char *raw)
{
    g_autofree char *clean = text_clean(raw);
    g_auto(GStrv) words = g_strsplit(clean, " ", 4);
    if (file->host || g_strv_length(words) < 4)
        return;
    file->host = g_strdup(words[1]);
    file->release = g_strdup(words[2]);
    file->machine = g_strdup(words[3]);
}

/* The kernel's statistics of one CPU, which trace-cmd reads when the recording has stopped. Their
 * "now ts" is in seconds and microseconds, or in ticks if the clock does not count nanoseconds. */
static void read_statistics(DatFile *file, const char *text)
{
    const char *now = strstr(text, "now ts:");
    if (!now)
        return;
    char *end;
    long double time = (long double)strtoull(now + strlen("now ts:"), &end, 10);
    if (*end == '.')
        time = time * 1e9L + (long double)strtoull(end + 1, NULL, 10) * 1e3L;
    file->stop_time = MAX(file->stop_time, (int64_t)MIN(time, DAT_SCALED_MAX));
    if (file->statistics_hash == 0)
        file->statistics_hash = name_hash(text, strlen(text));
}

static void read_text_option(DatFile *file, ByteCursor *bytes, unsigned id)
{
    size_t length = (size_t)MIN(byte_cursor_left(bytes), DAT_NAME_MAX);
    g_autofree char *text = g_strndup((const char *)byte_cursor_take(bytes, length), length);
    if (id == OPTION_UNAME) {
        read_uname(file, text);
    } else if (id == OPTION_STATISTICS) {
        read_statistics(file, text);
    } else if (id == OPTION_CLOCK) {
        g_free(file->clock);
        file->clock = chosen_clock(text);
        if (!file->clock)
            file->clock = g_strdup("");
    } else {
        long double sum =
            file->time_offset + strtoll(text, NULL, 0) * (id == OPTION_DATE ? 1e3L : 1);
        file->time_offset = (int64_t)CLAMP(sum, -DAT_SCALED_MAX, DAT_SCALED_MAX);
        file->has_date |= id == OPTION_DATE;
        file->has_user_offset |= id == OPTION_OFFSET;
    }
}

static void read_option(DatHeaderParser *parser, ByteCursor *bytes, unsigned id)
{
    DatFile *file = parser->file;
    if (id == OPTION_BUFFER) {
        read_buffer(parser, bytes);
    } else if (id == OPTION_DATE || id == OPTION_OFFSET || id == OPTION_CLOCK ||
               id == OPTION_UNAME || id == OPTION_STATISTICS) {
        read_text_option(file, bytes, id);
    } else if (id == OPTION_TRACE_ID) {
        file->trace_id = byte_cursor_number(bytes, 8);
    } else if (id == OPTION_TIME_SHIFT) {
        g_clear_pointer(&file->time_shift, dat_time_shift_free);
        file->time_shift = dat_time_shift_read(bytes);
    } else if (id == OPTION_CYCLE) {
        file->cycle = (long double)byte_cursor_number(bytes, 4);
        file->cycle /= (long double)((uint64_t)1 << byte_cursor_number(bytes, 4) % 64);
    } else if (id == OPTION_LATENCY) {
        file->has_latency_text = true;
    } else if (id == OPTION_DONE || (id >= SECTION_PAGE && id <= SECTION_THREADS)) {
        parser->sections[id] = byte_cursor_number(bytes, 8);
    }
}

/* Returns whether all the options were valid. */
static bool read_options(DatHeaderParser *parser, ByteCursor *bytes)
{
    bool valid = true;
    for (unsigned id = OPTION_DATE; id != OPTION_DONE;) {
        id = (unsigned)byte_cursor_number(bytes, 2);
        if (id == OPTION_DONE && parser->file->version == 6)
            break;
        g_auto(ByteCursor) option = take_part(bytes, byte_cursor_number(bytes, 4));
        if (bytes->failed)
            break;
        read_option(parser, &option, id);
        valid &= !option.failed;
    }
    return valid && !bytes->failed;
}

static void report_header(const DatFile *file, uint64_t offset)
{
    dat_damage(file, offset, "the header is cut short or corrupt; what it lists here is lost");
}

static void read_block_at(DatFile *file, uint64_t offset, unsigned id)
{
    g_auto(ByteCursor) body = file->version == 6
                                  ? cursor_from(file, offset)
                                  : open_section(file, find_section(file, offset), id);
    read_block(file, &body, id);
    if (body.failed)
        report_header(file, offset);
}

void dat_read_symbols(DatFile *file)
{
    if (file->symbols != 0)
        read_block_at(file, file->symbols, SECTION_SYMBOLS);
    file->symbols = 0;
}

static void read_table(DatHeaderParser *parser, DatBuffer *buffer, uint64_t offset)
{
    DatFile *file = parser->file;
    g_auto(ByteCursor) bytes = cursor_from(file, offset);
    file->has_latency_text |= take_tag(&bytes, "latency  ");
    bytes.failed |= !take_tag(&bytes, "flyrecord");
    for (uint64_t cpu = 0; cpu < parser->cpus && !bytes.failed; cpu++)
        read_stream(file, &bytes, buffer, cpu);
    if (bytes.failed) {
        report_header(file, bytes.offset);
    } else if (file->clock) {
        bytes.end = MIN(bytes.end, bytes.offset + DAT_NAME_MAX);
        g_autofree char *list = take_text(&bytes, 8);
        buffer->clock = chosen_clock(list);
    }
}

static void read_version_6(DatHeaderParser *parser, ByteCursor *bytes)
{
    DatFile *file = parser->file;
    g_autoptr(GArray) tables = parser->tables = g_array_new(FALSE, TRUE, sizeof(uint64_t));
    add_buffer(file, g_strdup(""), NULL);
    g_array_set_size(tables, 1);
    for (unsigned id = SECTION_PAGE; id <= SECTION_THREADS; id++) {
        if (id == SECTION_SYMBOLS) {
            file->symbols = bytes->offset;
            byte_cursor_skip(bytes, byte_cursor_number(bytes, 4));
        } else {
            read_block(file, bytes, id);
        }
    }
    parser->cpus = byte_cursor_number(bytes, 4);
    if (take_tag(bytes, "options  ") && !read_options(parser, bytes) && !bytes->failed)
        report_header(file, bytes->offset);
    g_array_index(tables, uint64_t, 0) = bytes->offset;
    for (guint i = 0; i < tables->len; i++)
        read_table(parser, file->buffers->pdata[i], g_array_index(tables, uint64_t, i));
}

static bool read_compression(DatFile *file, ByteCursor *bytes)
{
    g_autofree char *name = byte_cursor_string(bytes, STRING_MAX);
    g_free(byte_cursor_string(bytes, STRING_MAX));
    if (bytes->failed || strcmp(name, "none") == 0)
        return true;
    const char *path = file->source.input->path;
    file->compression = dat_compression_find(name);
    if (!file->compression)
        diag_fail(file->source.diag, T2P_ERROR_FAILED,
                  "%s: unknown compression \"%s\"; trace-cmd convert can undo it", path, name);
    else if (!file->compression->decompress)
        diag_fail(file->source.diag, T2P_ERROR_FAILED,
                  "%s: this build cannot read %s data; build trace2paje with %s", path, name,
                  file->compression->library);
    return file->compression && file->compression->decompress;
}

/* Reads the sections from `offset` on in file order, for when the options that point to them are
 * lost. */
static void salvage_sections(DatHeaderParser *parser, uint64_t offset)
{
    DatFile *file = parser->file;
    while (offset < file->source.size && file->buffers->len < BUFFERS_MAX) {
        DatSection section = find_section(file, offset);
        if (section.id >= SECTION_PAGE && section.id <= SECTION_THREADS) {
            parser->sections[section.id] = offset;
        } else if (section.id == OPTION_BUFFER) {
            guint count = file->buffers->len;
            DatBuffer *buffer =
                add_buffer(file, count ? g_strdup_printf("%u", count) : g_strdup(""), NULL);
            buffer->compressed = section.compressed;
            /* trace-cmd writes the section's size last, so it may still be 0. */
            section.end = section.end > section.start ? section.end : UINT64_MAX;
            dat_salvage(file, buffer, section.start, section.end);
        } else if (section.id != OPTION_DONE || section.end == section.start) {
            return;
        }
        offset = section.end;
    }
}

/* Each options section lies past the one that points to it, so they cannot form a loop. */
static void follow_options(DatHeaderParser *parser, uint64_t next, uint64_t min)
{
    DatFile *file = parser->file;
    while (next != 0 || file->buffers->len == 0) {
        guint streams = file->streams->len;
        DatSection section = find_section(file, next);
        g_auto(ByteCursor) options = open_section(file, section, OPTION_DONE);
        if (next < min || !read_options(parser, &options)) {
            g_array_set_size(file->streams, streams);
            salvage_sections(parser, min);
            if (file->streams->len > streams)
                dat_damage(file, MAX(next, min),
                           "the file is cut short or corrupt, and its list of CPUs is lost; those "
                           "that have data are numbered in order");
            else if (next != 0 || file->buffers->len > 0)
                report_header(file, MAX(next, min));
            return;
        }
        next = parser->sections[OPTION_DONE];
        min = section.end;
    }
}

static void read_version_7(DatHeaderParser *parser, ByteCursor *bytes)
{
    DatFile *file = parser->file;
    if (!read_compression(file, bytes))
        return;
    uint64_t first = byte_cursor_number(bytes, 8);
    if (bytes->failed)
        report_header(file, bytes->offset);
    else
        follow_options(parser, first, bytes->offset);
    file->symbols = parser->sections[SECTION_SYMBOLS];
    for (unsigned id = SECTION_PAGE; id <= SECTION_THREADS; id++)
        if (id != SECTION_SYMBOLS && parser->sections[id] != 0)
            read_block_at(file, parser->sections[id], id);
}

void dat_read_header(DatFile *file)
{
    g_auto(ByteCursor) bytes = cursor_from(file, DAT_MAGIC_SIZE);
    g_autofree char *version = byte_cursor_string(&bytes, STRING_MAX);
    file->big_endian = byte_cursor_number(&bytes, 1);
    bytes.swapped = file->swapped = needs_swap(file->big_endian);
    file->formats.long_size = byte_cursor_number(&bytes, 1) == 4 ? 4 : 8;
    file->page_size = (uint32_t)byte_cursor_number(&bytes, 4);
    file->version = (unsigned)strtoul(version, NULL, 10);
    DatHeaderParser parser = {.file = file};
    if (bytes.failed)
        report_header(file, bytes.offset);
    else if (file->version == 6)
        read_version_6(&parser, &bytes);
    else if (file->version == 7)
        read_version_7(&parser, &bytes);
    else
        diag_fail(file->source.diag, T2P_ERROR_FAILED,
                  "%s: cannot read trace.dat version \"%.20s\", only 6 and 7",
                  file->source.input->path, version);
}
