#include "read/hpctoolkit/hpctrace.h"

#include "read/hpctoolkit/bytes.h"

enum { FLAG_METRIC = 1, FLAG_ANCESTOR = 2, FIRST_GPU_TID = 500, INDEX_ENTRY_SIZE = 16 };

#define TRACE_MAGIC "HPCRUN-trace______"
#define MERGED_ENDING "\xff\xff\xff\xff\xde\xad\xf0\x0d"

/* Builds of hpcrun that record a common ancestor stored it in the high bits of the time while times
 * were in microseconds, which was between these two years. */
#define SHORT_TIME_MASK (((uint64_t)1 << 54) - 1)
#define YEAR_2017 1483228800000000U
#define YEAR_2021 1609459200000000U

/* Reads the header at `start`, and adds the line that follows it. Returns NULL if the header is
 * corrupt. */
static HpcLine *add_line(HpcRun *run, HpcBytes *bytes, uint64_t start, uint64_t end)
{
    byte_cursor_seek(&bytes->cursor, start);
    char version[HPC_VERSION_SIZE] = "";
    bool valid = hpc_take_text(bytes, TRACE_MAGIC) && hpc_take_version(bytes, version);
    bool has_flags = strcmp(version, "01.01") == 0;
    if (valid && !has_flags && strcmp(version, "01.00") != 0)
        diag_fail(bytes->source->diag, T2P_ERROR_FAILED,
                  "%s: an HPCToolkit trace of version %s; this program reads 01.00 and 01.01",
                  bytes->source->input->path, version);
    uint64_t flags = has_flags ? byte_cursor_number(&bytes->cursor, 8) : 0;
    if (!valid || bytes->cursor.failed || bytes->cursor.offset > end) {
        hpc_damage(bytes, start, "the header of a thread's trace is cut short or corrupt");
        return NULL;
    }
    HpcLine *line = hpc_line_add(run, bytes->source, bytes->cursor.offset, end);
    if (flags & FLAG_METRIC)
        line->record_size += sizeof(uint32_t);
    uint64_t time = byte_cursor_number(&bytes->cursor, 8) & SHORT_TIME_MASK;
    if (flags & FLAG_ANCESTOR && time > YEAR_2017 && time < YEAR_2021)
        line->time_mask = SHORT_TIME_MASK;
    return line;
}

static void set_thread(HpcLine *line, uint64_t rank, uint64_t tid)
{
    line->parts[HPC_RANK] = (uint32_t)rank;
    line->parts[HPC_THREAD] = (uint32_t)tid;
    if (tid >= FIRST_GPU_TID) {
        line->parts[HPC_GPU_STREAM] = (uint32_t)tid;
        /* GPU operations are written as they are reported, which is not always in time order. */
        line->header.sorted = false;
    }
}

/* PROGRAM-RANK-TID-HOST-PID-GENERATION.hpctrace, where PROGRAM may hold dashes. */
static void read_name(HpcLine *line, const char *path)
{
    enum { RANK, TID, HOST, PID, COUNT };
    g_autofree char *name = g_path_get_basename(path);
    g_auto(GStrv) words = g_strsplit(name, "-", 0);
    guint count = g_strv_length(words);
    guint64 numbers[COUNT];
    for (guint i = 0; i < COUNT; i++)
        if (count < COUNT + 2 ||
            !g_ascii_string_to_unsigned(words[count - COUNT - 1 + i], i == HOST ? 16 : 10, 0,
                                        UINT64_MAX, &numbers[i], NULL))
            return;
    set_thread(line, numbers[RANK], numbers[TID]);
    line->parts[HPC_HOST] = (uint32_t)numbers[HOST];
    line->parts[HPC_PID] = (uint32_t)numbers[PID];
    line->generation = g_ascii_strtoull(words[count - 1], NULL, 10);
}

void hpc_add_trace(HpcRun *run, const HpcFile *file)
{
    g_auto(HpcBytes) bytes = hpc_bytes_open(&file->source, G_BIG_ENDIAN, HPC_SMALL_BLOCK);
    HpcLine *line = add_line(run, &bytes, 0, file->source.size);
    if (line) {
        read_name(line, file->source.input->path);
        line->profile = file->profile ? &file->profile->source : NULL;
        uint64_t rest = (line->end - line->start) % line->record_size;
        line->truncated = rest != 0;
        if (rest)
            hpc_damage(&bytes, line->end - rest, "the file is cut short");
    }
    if (&file->source == hpc_directory_source(run->directory, HPC_TRACE))
        run->damage = bytes.damage;
}

void hpc_add_merged(HpcRun *run, const Source *source)
{
    g_auto(HpcBytes) index = hpc_bytes_open(source, G_BIG_ENDIAN, HPC_BLOCK);
    g_auto(HpcBytes) bytes = hpc_bytes_open(source, G_BIG_ENDIAN, HPC_SMALL_BLOCK);
    uint64_t end = source->size;
    if (hpc_check_ending(&bytes, MERGED_ENDING))
        end -= strlen(MERGED_ENDING);
    uint64_t count = hpc_number_at(&index, 4, 4);
    HpcLine *last = NULL;
    for (uint64_t i = 0; i < count && byte_cursor_left(&index.cursor) >= INDEX_ENTRY_SIZE; i++) {
        uint64_t rank = byte_cursor_number(&index.cursor, 4);
        uint64_t tid = byte_cursor_number(&index.cursor, 4);
        uint64_t start = byte_cursor_number(&index.cursor, 8);
        if (last && start < last->start) {
            hpc_damage(&bytes, index.cursor.offset - 8, "the index is out of order");
            continue;
        }
        /* Even if this trace is unreadable, its samples are not those of the thread before. */
        if (last)
            last->end = MIN(last->end, start);
        HpcLine *line = add_line(run, &bytes, start, end);
        if (!line)
            continue;
        set_thread(line, rank, tid);
        last = line;
    }
    for (guint i = 0; i < run->lines->len; i++) {
        const HpcLine *line = run->lines->pdata[i];
        if (hpc_line_size(line) % line->record_size)
            hpc_damage(&bytes, line->end, "the trace of a thread is cut short");
    }
    run->damage = bytes.damage;
}
