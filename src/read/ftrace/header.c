#include "read/ftrace/header.h"

#include <stdlib.h>

#include "read/ftrace/salvage.h"

/* From 16 to 21, a section has the number of the option that points to it. */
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

enum { TAG_SIZE = 10, SECTION_PACKED = 1, BUFFERS_MAX = 1024 };

typedef struct {
    DatFile *file;
    uint64_t cpus;                          /* version 6 */
    GArray *tables;                         /* version 6: where each buffer's table of CPUs is */
    uint64_t sections[SECTION_THREADS + 1]; /* version 7: where they are, or 0 */
} Header;

typedef struct {
    unsigned id;
    bool packed;
    uint64_t start, end; /* of its body; the end may be past that of the file */
} Section;

static DatScan scan_from(const DatFile *file, uint64_t offset)
{
    return dat_scan_file(&file->source, offset, UINT64_MAX, file->big_endian);
}

static bool scan_tag(DatScan *scan, const char *tag)
{
    const uint8_t *found = dat_scan_bytes(scan, TAG_SIZE);
    if (found && memcmp(found, tag, TAG_SIZE) == 0)
        return true;
    scan->offset -= found ? TAG_SIZE : 0;
    return false;
}

/* The commit word of a page is one of the kernel's longs. */
static void read_page_layout(DatFile *file, DatScan *scan)
{
    g_free(dat_scan_string(scan));
    g_autofree char *page = dat_scan_text(scan, 8);
    g_free(dat_scan_string(scan));
    dat_scan_skip(scan, dat_scan_number(scan, 8));
    const char *commit = strstr(page, " commit;");
    const char *size = commit ? strstr(commit, "size:") : NULL;
    if (size)
        file->catalogue.long_size = size[strlen("size:")] == '4' ? 4 : 8;
}

static void read_descriptions(DatFile *file, DatScan *scan, const char *system)
{
    for (uint64_t count = dat_scan_number(scan, 4); count > 0 && !scan->failed; count--)
        dat_catalogue_add(&file->catalogue, system, dat_scan_text(scan, 8));
}

static void read_block(DatFile *file, DatScan *scan, unsigned id)
{
    if (id == SECTION_PAGE) {
        read_page_layout(file, scan);
    } else if (id == SECTION_FTRACE) {
        read_descriptions(file, scan, "ftrace");
    } else if (id == SECTION_EVENTS) {
        for (uint64_t count = dat_scan_number(scan, 4); count > 0 && !scan->failed; count--) {
            g_autofree char *system = dat_scan_string(scan);
            read_descriptions(file, scan, system);
        }
    } else {
        DatTable table = id - SECTION_SYMBOLS;
        char *text = dat_scan_text(scan, table == DAT_THREADS ? 8 : 4);
        if (table == DAT_THREADS && *text)
            file->threads_hash = name_hash(text, strlen(text));
        dat_names_load(&file->names[table], table, text);
    }
}

/* Takes over the strings. */
static DatBuffer *add_buffer(DatFile *file, char *name, char *clock)
{
    DatBuffer *buffer = g_new(DatBuffer, 1);
    *buffer =
        (DatBuffer){.name = name, .clock = clock, .page_size = file->page_size, .first_time = -1};
    g_ptr_array_add(file->buffers, buffer);
    return buffer;
}

static void read_stream(DatFile *file, DatScan *scan, DatBuffer *buffer, uint64_t cpu)
{
    uint64_t offset = dat_scan_number(scan, 8);
    uint64_t size = dat_scan_number(scan, 8);
    scan->failed |= cpu >= DAT_CPUS_MAX || file->streams->len == DAT_STREAMS_MAX;
    if (scan->failed || size == 0)
        return;
    DatStream stream = {
        .buffer = buffer, .cpu = (uint32_t)cpu, .offset = MIN(offset, DAT_TIME_MAX), .cut = false};
    /* The size leaves out the count of chunks. */
    stream.end = stream.offset + MIN(size, DAT_TIME_MAX) + (buffer->packed ? 4 : 0);
    g_array_append_val(file->streams, stream);
}

/* From "local [global] counter", or NULL. */
static char *chosen_clock(const char *list)
{
    const char *open = strchr(list, '[');
    const char *close = open ? strchr(open, ']') : NULL;
    return close ? g_strndup(open + 1, (size_t)(close - open - 1)) : NULL;
}

static Section find_section(const DatFile *file, uint64_t offset)
{
    g_auto(DatScan) scan = scan_from(file, offset);
    Section section = {.id = (unsigned)dat_scan_number(&scan, 2)};
    section.packed = dat_scan_number(&scan, 2) & SECTION_PACKED && file->packing;
    dat_scan_number(&scan, 4);
    uint64_t size = dat_scan_number(&scan, 8);
    section.start = scan.offset;
    section.end = scan.offset + MIN(size, DAT_TIME_MAX);
    if (scan.failed)
        section.id = UINT_MAX;
    return section;
}

static DatScan open_section(const DatFile *file, Section section, unsigned id)
{
    if (section.id != id)
        return dat_scan_memory(NULL, 0, file->big_endian);
    DatScan body = dat_scan_file(&file->source, section.start, section.end, file->big_endian);
    if (!section.packed)
        return body;
    uint64_t packed_size = dat_scan_number(&body, 4);
    size_t size = (size_t)dat_scan_number(&body, 4);
    const uint8_t *packed = dat_scan_bytes(&body, packed_size);
    void *plain = packed && size <= DAT_PIECE_MAX ? g_malloc(size) : NULL;
    if (plain && !file->packing->unpack(plain, size, packed, (size_t)packed_size))
        g_clear_pointer(&plain, g_free);
    dat_scan_clear(&body);
    return dat_scan_memory(plain, size, file->big_endian);
}

static void read_buffer(Header *header, DatScan *scan)
{
    DatFile *file = header->file;
    uint64_t offset = dat_scan_number(scan, 8);
    scan->failed |= file->buffers->len == BUFFERS_MAX;
    if (scan->failed)
        return;
    DatBuffer *buffer = add_buffer(file, dat_scan_string(scan), NULL);
    if (file->version == 6) {
        g_array_append_val(header->tables, offset);
        return;
    }
    buffer->clock = dat_scan_string(scan);
    buffer->page_size = (uint32_t)dat_scan_number(scan, 4);
    buffer->packed = find_section(file, offset).packed;
    for (uint64_t count = dat_scan_number(scan, 4); count > 0 && !scan->failed; count--)
        read_stream(file, scan, buffer, dat_scan_number(scan, 4));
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

static void read_text_option(DatFile *file, DatScan *scan, unsigned id)
{
    g_autofree char *text = g_strndup((const char *)scan->held, MIN(scan->held_size, DAT_NAME_MAX));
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

static void read_option(Header *header, DatScan *scan, unsigned id)
{
    DatFile *file = header->file;
    if (id == OPTION_BUFFER) {
        read_buffer(header, scan);
    } else if (id == OPTION_DATE || id == OPTION_OFFSET || id == OPTION_CLOCK ||
               id == OPTION_UNAME || id == OPTION_STATISTICS) {
        read_text_option(file, scan, id);
    } else if (id == OPTION_TRACE_ID) {
        file->trace_id = dat_scan_number(scan, 8);
    } else if (id == OPTION_TIME_SHIFT) {
        g_clear_pointer(&file->time_shift, dat_time_shift_free);
        file->time_shift = dat_time_shift_read(scan);
    } else if (id == OPTION_CYCLE) {
        file->cycle = (long double)dat_scan_number(scan, 4);
        file->cycle /= (long double)((uint64_t)1 << dat_scan_number(scan, 4) % 64);
    } else if (id == OPTION_LATENCY) {
        file->has_latency_text = true;
    } else if (id == OPTION_DONE || (id >= SECTION_PAGE && id <= SECTION_THREADS)) {
        header->sections[id] = dat_scan_number(scan, 8);
    }
}

/* Returns whether all were sound. */
static bool read_options(Header *header, DatScan *scan)
{
    bool sound = true;
    for (unsigned id = OPTION_DATE; id != OPTION_DONE;) {
        id = (unsigned)dat_scan_number(scan, 2);
        if (id == OPTION_DONE && header->file->version == 6)
            break;
        g_auto(DatScan) option = dat_scan_part(scan, dat_scan_number(scan, 4));
        if (scan->failed)
            break;
        read_option(header, &option, id);
        sound &= !option.failed;
    }
    return sound && !scan->failed;
}

static void report_header(const DatFile *file, uint64_t offset)
{
    dat_damage(file, offset, "the header is cut short or corrupt; what it lists here is lost");
}

static void read_block_at(DatFile *file, uint64_t offset, unsigned id)
{
    g_auto(DatScan) body = file->version == 6 ? scan_from(file, offset)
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

static void read_table(Header *header, DatBuffer *buffer, uint64_t offset)
{
    DatFile *file = header->file;
    g_auto(DatScan) scan = scan_from(file, offset);
    file->has_latency_text |= scan_tag(&scan, "latency  ");
    scan.failed |= !scan_tag(&scan, "flyrecord");
    for (uint64_t cpu = 0; cpu < header->cpus && !scan.failed; cpu++)
        read_stream(file, &scan, buffer, cpu);
    if (scan.failed) {
        report_header(file, scan.offset);
    } else if (file->clock) {
        scan.end = MIN(scan.end, scan.offset + DAT_NAME_MAX);
        g_autofree char *list = dat_scan_text(&scan, 8);
        buffer->clock = chosen_clock(list);
    }
}

static void read_version_6(Header *header, DatScan *scan)
{
    DatFile *file = header->file;
    g_autoptr(GArray) tables = header->tables = g_array_new(FALSE, TRUE, sizeof(uint64_t));
    add_buffer(file, g_strdup(""), NULL);
    g_array_set_size(tables, 1);
    for (unsigned id = SECTION_PAGE; id <= SECTION_THREADS; id++) {
        if (id == SECTION_SYMBOLS) {
            file->symbols = scan->offset;
            dat_scan_skip(scan, dat_scan_number(scan, 4));
        } else {
            read_block(file, scan, id);
        }
    }
    header->cpus = dat_scan_number(scan, 4);
    if (scan_tag(scan, "options  ") && !read_options(header, scan) && !scan->failed)
        report_header(file, scan->offset);
    g_array_index(tables, uint64_t, 0) = scan->offset;
    for (guint i = 0; i < tables->len; i++)
        read_table(header, file->buffers->pdata[i], g_array_index(tables, uint64_t, i));
}

static bool read_packing(DatFile *file, DatScan *scan)
{
    g_autofree char *name = dat_scan_string(scan);
    g_free(dat_scan_string(scan));
    if (scan->failed || strcmp(name, "none") == 0)
        return true;
    const char *path = file->source.input->path;
    file->packing = dat_packing(name);
    if (!file->packing)
        diag_fail(file->source.diag, T2P_ERROR_FAILED,
                  "%s: unknown compression \"%s\"; trace-cmd convert can undo it", path, name);
    else if (!file->packing->unpack)
        diag_fail(file->source.diag, T2P_ERROR_FAILED,
                  "%s: this build cannot read %s data; build trace2paje with %s", path, name,
                  file->packing->library);
    return file->packing && file->packing->unpack;
}

/* Without options to point to them, takes the sections from `offset` on as they come. */
static void salvage_sections(Header *header, uint64_t offset)
{
    DatFile *file = header->file;
    while (offset < file->source.size && file->buffers->len < BUFFERS_MAX) {
        Section section = find_section(file, offset);
        if (section.id >= SECTION_PAGE && section.id <= SECTION_THREADS) {
            header->sections[section.id] = offset;
        } else if (section.id == OPTION_BUFFER) {
            guint count = file->buffers->len;
            DatBuffer *buffer =
                add_buffer(file, count ? g_strdup_printf("%u", count) : g_strdup(""), NULL);
            buffer->packed = section.packed;
            /* Its size is written last. */
            section.end = section.end > section.start ? section.end : UINT64_MAX;
            dat_salvage(file, buffer, section.start, section.end);
        } else if (section.id != OPTION_DONE || section.end == section.start) {
            return;
        }
        offset = section.end;
    }
}

/* Each options section lies past the one that points to it, so they cannot form a loop. */
static void follow_options(Header *header, uint64_t next, uint64_t min)
{
    DatFile *file = header->file;
    while (next != 0 || file->buffers->len == 0) {
        guint streams = file->streams->len;
        Section section = find_section(file, next);
        g_auto(DatScan) options = open_section(file, section, OPTION_DONE);
        if (next < min || !read_options(header, &options)) {
            g_array_set_size(file->streams, streams);
            salvage_sections(header, min);
            if (file->streams->len > streams)
                dat_damage(file, MAX(next, min),
                           "the file is cut short or corrupt, and its list of CPUs is lost; those "
                           "that have data are numbered in order");
            else if (next != 0 || file->buffers->len > 0)
                report_header(file, MAX(next, min));
            return;
        }
        next = header->sections[OPTION_DONE];
        min = section.end;
    }
}

static void read_version_7(Header *header, DatScan *scan)
{
    DatFile *file = header->file;
    if (!read_packing(file, scan))
        return;
    uint64_t first = dat_scan_number(scan, 8);
    if (scan->failed)
        report_header(file, scan->offset);
    else
        follow_options(header, first, scan->offset);
    file->symbols = header->sections[SECTION_SYMBOLS];
    for (unsigned id = SECTION_PAGE; id <= SECTION_THREADS; id++)
        if (id != SECTION_SYMBOLS && header->sections[id] != 0)
            read_block_at(file, header->sections[id], id);
}

void dat_read_header(DatFile *file)
{
    g_auto(DatScan) scan = scan_from(file, DAT_MAGIC_SIZE);
    g_autofree char *version = dat_scan_string(&scan);
    scan.big_endian = file->big_endian = dat_scan_number(&scan, 1);
    file->catalogue.long_size = dat_scan_number(&scan, 1) == 4 ? 4 : 8;
    file->page_size = (uint32_t)dat_scan_number(&scan, 4);
    file->version = (unsigned)strtoul(version, NULL, 10);
    Header header = {.file = file};
    if (scan.failed)
        report_header(file, scan.offset);
    else if (file->version == 6)
        read_version_6(&header, &scan);
    else if (file->version == 7)
        read_version_7(&header, &scan);
    else
        diag_fail(file->source.diag, T2P_ERROR_FAILED,
                  "%s: cannot read trace.dat version \"%.20s\", only 6 and 7",
                  file->source.input->path, version);
}
