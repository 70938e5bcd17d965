#include "read/shark/chunks.h"
#include "util/path.h"

/* The tracer drops one record between two chunks, so the pause there is like any other. One that is
 * this many times the longest within the files shows that more is missing. */
enum { PAUSE_FACTOR = 8 };

typedef struct {
    SharkSegment *earliest;
    const SharkSegment *latest;
    /* The disk writer puts the chunk's number before the name that the application gave. */
    char *series; /* the path without that number and any suffix; NULL if there is no number */
    uint32_t number;
} SharkChunk;

static void chunk_free(void *data)
{
    g_free(((SharkChunk *)data)->series);
    g_free(data);
}

static Location chunk_location(const SharkChunk *chunk)
{
    return input_location(chunk->earliest->source->input, NO_OFFSET);
}

static SharkChunk *chunk_new(SharkSegment *earliest)
{
    SharkChunk *chunk = g_new(SharkChunk, 1);
    *chunk = (SharkChunk){.earliest = earliest};
    g_autofree char *path = path_normalize(chunk_location(chunk).path, NULL);
    char *name = strrchr(path, '/') + 1;
    char *rest;
    uint64_t number = g_ascii_strtoull(name, &rest, 10);
    if (g_ascii_isdigit(*name) && number < UINT32_MAX) {
        chunk->number = (uint32_t)number;
        chunk->series =
            g_strdup_printf("%.*s%.*s", (int)(name - path), path, (int)strcspn(rest, "."), rest);
    }
    return chunk;
}

/* Returns a SharkChunk for each file that has valid records, in time order. */
static GPtrArray *chunks_list(const SharkPrescan *prescan)
{
    GPtrArray *chunks = g_ptr_array_new_with_free_func(chunk_free);
    g_autoptr(GHashTable) by_source = g_hash_table_new(NULL, NULL);
    for (GSequenceIter *at = g_sequence_get_begin_iter(prescan->segments);
         !g_sequence_iter_is_end(at); at = g_sequence_iter_next(at)) {
        SharkSegment *segment = g_sequence_get(at);
        SharkChunk *chunk = g_hash_table_lookup(by_source, segment->source);
        if (!chunk) {
            chunk = chunk_new(segment);
            g_hash_table_insert(by_source, (void *)segment->source, chunk);
            g_ptr_array_add(chunks, chunk);
        }
        chunk->latest = segment;
    }
    return chunks;
}

static bool chunks_have(const GPtrArray *chunks, const char *series, uint32_t number)
{
    for (guint i = 0; i < chunks->len; i++) {
        const SharkChunk *chunk = chunks->pdata[i];
        if (chunk->number == number && g_strcmp0(chunk->series, series) == 0)
            return true;
    }
    return false;
}

static bool chunk_starts_trace(const SharkChunk *chunk)
{
    SharkRecord record = shark_record_at(chunk->earliest->source, chunk->earliest->start);
    return shark_code(&record) == SHARK_START;
}

static bool chunk_stops_trace(const SharkChunk *chunk)
{
    SharkRecord record = shark_record_at(chunk->latest->source, chunk->latest->end - 1);
    return shark_code(&record) == SHARK_STOP;
}

/* Whether the chunk's newest record is not the last in its file, which then has wrapped or has a
 * corrupt end. */
static bool chunk_ends_early(const SharkChunk *chunk)
{
    return chunk->latest->end < chunk->latest->source->size / SHARK_RECORD_SIZE;
}

static bool in_one_series(const SharkChunk *a, const SharkChunk *b)
{
    return a->series && g_strcmp0(a->series, b->series) == 0;
}

/* Returns why `next` cannot belong to the same run as `before`, or NULL. An application may stop
 * the tracer and start it again, but then the numbers of its files show that they belong
 * together. */
static const char *why_another_run(const GPtrArray *chunks, const SharkChunk *before,
                                   const SharkChunk *next, bool paused)
{
    if (next->earliest->run != before->latest->run)
        return "its times overlap those of";
    if (!chunk_starts_trace(next))
        return paused && chunk_stops_trace(before) ? "it begins after the trace_stop of" : NULL;
    bool restarted = in_one_series(before, next) && next->number > before->number &&
                     chunks_have(chunks, next->series, 0);
    return restarted ? NULL : "it has a trace_start of its own after the end of";
}

static void check_junction(const SharkPrescan *prescan, const GPtrArray *chunks, guint index,
                           Diagnostics *diag)
{
    const SharkChunk *before = chunks->pdata[index - 1];
    const SharkChunk *next = chunks->pdata[index];
    Location location = chunk_location(next);
    uint64_t pause = next->earliest->first - MIN(before->latest->last, next->earliest->first);
    bool paused = pause / PAUSE_FACTOR > prescan->longest_pause;
    bool numbered = in_one_series(before, next);
    const char *reason = why_another_run(chunks, before, next, paused);
    if (reason) {
        diag_fail(diag, T2P_ERROR_FAILED,
                  "%s: %s %s, so it is no chunk of the same run; convert each run on its own",
                  location.path, reason, chunk_location(before).path);
    } else if (numbered && next->number > before->number + 1 &&
               !chunks_have(chunks, next->series, before->number + 1)) {
        diag_add(diag, DIAG_DAMAGE, &location,
                 "chunk %u before it is missing or unreadable; the rows are empty for that time",
                 before->number + 1);
        next->earliest->after_gap = true;
    } else if (paused && !numbered && !next->earliest->after_gap) {
        diag_add(diag, DIAG_DAMAGE, &location,
                 "it begins long after the end of %s, so a chunk between them is missing; the "
                 "rows are empty for that time",
                 chunk_location(before).path);
        next->earliest->after_gap = true;
    } else if (paused && chunk_ends_early(before)) {
        next->earliest->after_gap = true; /* the end of the file before it is corrupt */
    }
}

static bool segment_is_from(GSequenceIter *at, const Source *source)
{
    return !g_sequence_iter_is_end(at) &&
           ((const SharkSegment *)g_sequence_get(at))->source == source;
}

/* Removes the first or last record of a file if records of other files lie between it and the rest
 * of its own file, because its time must then be corrupt. */
static void drop_strays(SharkPrescan *prescan, Diagnostics *diag)
{
    GSequenceIter *next;
    for (GSequenceIter *at = g_sequence_get_begin_iter(prescan->segments);
         !g_sequence_iter_is_end(at); at = next) {
        next = g_sequence_iter_next(at);
        const SharkSegment *segment = g_sequence_get(at);
        const Source *source = segment->source;
        uint64_t count = source->size / SHARK_RECORD_SIZE;
        bool at_edge = count > 2 && (segment->end == 1 || segment->start == count - 1);
        if (!at_edge || prescan->count == 1 || segment_is_from(next, source) ||
            (!g_sequence_iter_is_begin(at) && segment_is_from(g_sequence_iter_prev(at), source)))
            continue;
        Location location = shark_location(source, segment->start);
        diag_add(
            diag, DIAG_DAMAGE, &location,
            "the time of the record is corrupt, far from the rest of its file; it is left out");
        prescan->count--;
        g_sequence_remove(at);
    }
}

/* Whether the file with the next number exists, but has been emptied or overwritten. */
static bool next_chunk_is_unreadable(const SharkChunk *chunk, FileTree *tree, Diagnostics *diag)
{
    g_autofree char *plain = path_plain(chunk_location(chunk).path);
    char *name = strrchr(plain, '/') ? strrchr(plain, '/') + 1 : plain;
    g_autofree char *path = g_strdup_printf("%.*s%u%s", (int)(name - plain), plain,
                                            chunk->number + 1, name + strspn(name, G_CSET_DIGITS));
    const Input *input = file_tree_find(tree, path, diag);
    if (!input)
        return false;
    Source source = source_open(input, tree, diag);
    uint8_t head[INPUT_HEAD_SIZE];
    return !shark_recognises(head, source_read(&source, head, sizeof head, 0));
}

static void check_end(const GPtrArray *chunks, FileTree *tree, Diagnostics *diag)
{
    const SharkChunk *last = chunks->pdata[chunks->len - 1];
    Location location = chunk_location(last);
    if (last->series && next_chunk_is_unreadable(last, tree, diag))
        diag_add(diag, DIAG_DAMAGE, &location,
                 "chunk %u after it is unreadable, so the end of the run is lost",
                 last->number + 1);
    else if (chunks->len > 1 && in_one_series(chunks->pdata[0], last) && !chunk_ends_early(last))
        diag_add(diag, DIAG_WARNING, &location,
                 "the trace ends without trace_stop: either this chunk was full, or a later "
                 "chunk is missing");
}

void shark_check_chunks(SharkPrescan *prescan, FileTree *tree, Diagnostics *diag)
{
    drop_strays(prescan, diag);
    g_autoptr(GPtrArray) chunks = chunks_list(prescan);
    for (guint i = 1; i < chunks->len; i++)
        check_junction(prescan, chunks, i, diag);

    const SharkChunk *first = chunks->pdata[0];
    Location location = chunk_location(first);
    if (chunks->len > 1 && in_one_series(first, chunks->pdata[1]) &&
        !chunks_have(chunks, first->series, 0))
        diag_add(diag, DIAG_DAMAGE, &location, "chunk 0 before it is missing or unreadable");
    if (!prescan->stops)
        check_end(chunks, tree, diag);
}
