#include "read/shark/chunks.h"
#include "util/path.h"

/* The tracer drops one record between two chunks, so the pause there is like any other. One that is
 * this many times the longest within the files shows that more is missing. */
enum { PAUSE_FACTOR = 8 };

typedef struct {
    Piece *earliest;
    const Piece *latest;
    /* The disk writer puts the chunk's number before the name that the application gave. */
    char *series; /* the path without that number and any suffix; NULL if there is no number */
    uint32_t number;
} Chunk;

static void chunk_free(void *data)
{
    g_free(((Chunk *)data)->series);
    g_free(data);
}

static Location chunk_place(const Chunk *chunk)
{
    return input_location(chunk->earliest->source->input, NO_OFFSET);
}

static Chunk *chunk_new(Piece *earliest)
{
    Chunk *chunk = g_new(Chunk, 1);
    *chunk = (Chunk){.earliest = earliest};
    g_autofree char *path = path_normalize(chunk_place(chunk).path, NULL);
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

/* One for each file that has sound records, in time order. */
static GPtrArray *chunks_list(const SharkSurvey *survey)
{
    GPtrArray *chunks = g_ptr_array_new_with_free_func(chunk_free);
    g_autoptr(GHashTable) by_source = g_hash_table_new(NULL, NULL);
    for (GSequenceIter *at = g_sequence_get_begin_iter(survey->pieces); !g_sequence_iter_is_end(at);
         at = g_sequence_iter_next(at)) {
        Piece *piece = g_sequence_get(at);
        Chunk *chunk = g_hash_table_lookup(by_source, piece->source);
        if (!chunk) {
            chunk = chunk_new(piece);
            g_hash_table_insert(by_source, (void *)piece->source, chunk);
            g_ptr_array_add(chunks, chunk);
        }
        chunk->latest = piece;
    }
    return chunks;
}

static bool chunks_have(const GPtrArray *chunks, const char *series, uint32_t number)
{
    for (guint i = 0; i < chunks->len; i++) {
        const Chunk *chunk = chunks->pdata[i];
        if (chunk->number == number && g_strcmp0(chunk->series, series) == 0)
            return true;
    }
    return false;
}

static bool chunk_starts_trace(const Chunk *chunk)
{
    SharkRecord record = shark_record_at(chunk->earliest->source, chunk->earliest->start);
    return shark_code(&record) == SHARK_START;
}

static bool chunk_stops_trace(const Chunk *chunk)
{
    SharkRecord record = shark_record_at(chunk->latest->source, chunk->latest->end - 1);
    return shark_code(&record) == SHARK_STOP;
}

/* Its newest record is not the last in its file, which has wrapped or has a corrupt end. */
static bool chunk_ends_early(const Chunk *chunk)
{
    return chunk->latest->end < chunk->latest->source->size / SHARK_RECORD_SIZE;
}

static bool in_one_series(const Chunk *a, const Chunk *b)
{
    return a->series && g_strcmp0(a->series, b->series) == 0;
}

/* Returns why `next` cannot be of the run of `before`, or NULL. An application may stop the tracer
 * and start it again, but then the numbers of its files show that they belong together. */
static const char *why_another_run(const GPtrArray *chunks, const Chunk *before, const Chunk *next,
                                   bool paused)
{
    if (next->earliest->run != before->latest->run)
        return "its times overlap those of";
    if (!chunk_starts_trace(next))
        return paused && chunk_stops_trace(before) ? "it begins after the trace_stop of" : NULL;
    bool restarted = in_one_series(before, next) && next->number > before->number &&
                     chunks_have(chunks, next->series, 0);
    return restarted ? NULL : "it has a trace_start of its own after the end of";
}

static void check_junction(const SharkSurvey *survey, const GPtrArray *chunks, guint index,
                           Diagnostics *diag)
{
    const Chunk *before = chunks->pdata[index - 1];
    const Chunk *next = chunks->pdata[index];
    Location location = chunk_place(next);
    uint64_t pause = next->earliest->first - MIN(before->latest->last, next->earliest->first);
    bool paused = pause / PAUSE_FACTOR > survey->longest_pause;
    bool numbered = in_one_series(before, next);
    const char *reason = why_another_run(chunks, before, next, paused);
    if (reason) {
        diag_fail(diag, T2P_ERROR_FAILED,
                  "%s: %s %s, so it is no chunk of the same run; convert each run on its own",
                  location.path, reason, chunk_place(before).path);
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
                 chunk_place(before).path);
        next->earliest->after_gap = true;
    } else if (paused && chunk_ends_early(before)) {
        next->earliest->after_gap = true; /* the end of the file before it is corrupt */
    }
}

static bool piece_is_from(GSequenceIter *at, const Source *source)
{
    return !g_sequence_iter_is_end(at) && ((const Piece *)g_sequence_get(at))->source == source;
}

/* A single record that the records of other files separate from the rest of its own file has a
 * corrupt time. */
static void drop_strays(SharkSurvey *survey, Diagnostics *diag)
{
    GSequenceIter *next;
    for (GSequenceIter *at = g_sequence_get_begin_iter(survey->pieces); !g_sequence_iter_is_end(at);
         at = next) {
        next = g_sequence_iter_next(at);
        const Piece *piece = g_sequence_get(at);
        const Source *source = piece->source;
        uint64_t count = source->size / SHARK_RECORD_SIZE;
        bool at_edge = count > 2 && (piece->end == 1 || piece->start == count - 1);
        if (!at_edge || survey->count == 1 || piece_is_from(next, source) ||
            (!g_sequence_iter_is_begin(at) && piece_is_from(g_sequence_iter_prev(at), source)))
            continue;
        Location location = shark_location(source, piece->start);
        diag_add(
            diag, DIAG_DAMAGE, &location,
            "the time of the record is corrupt, far from the rest of its file; it is left out");
        survey->count--;
        g_sequence_remove(at);
    }
}

/* Whether the file with the next number exists, but has been emptied or overwritten. */
static bool next_chunk_is_unreadable(const Chunk *chunk, FileTree *tree, Diagnostics *diag)
{
    g_autofree char *plain = path_plain(chunk_place(chunk).path);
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
    const Chunk *last = chunks->pdata[chunks->len - 1];
    Location location = chunk_place(last);
    if (last->series && next_chunk_is_unreadable(last, tree, diag))
        diag_add(diag, DIAG_DAMAGE, &location,
                 "chunk %u after it is unreadable, so the end of the run is lost",
                 last->number + 1);
    else if (chunks->len > 1 && in_one_series(chunks->pdata[0], last) && !chunk_ends_early(last))
        diag_add(diag, DIAG_WARNING, &location,
                 "the trace ends without trace_stop: either this chunk was full, or a later "
                 "chunk is missing");
}

void shark_check_chunks(SharkSurvey *survey, FileTree *tree, Diagnostics *diag)
{
    drop_strays(survey, diag);
    g_autoptr(GPtrArray) chunks = chunks_list(survey);
    for (guint i = 1; i < chunks->len; i++)
        check_junction(survey, chunks, i, diag);

    const Chunk *first = chunks->pdata[0];
    Location location = chunk_place(first);
    if (chunks->len > 1 && in_one_series(first, chunks->pdata[1]) &&
        !chunks_have(chunks, first->series, 0))
        diag_add(diag, DIAG_DAMAGE, &location, "chunk 0 before it is missing or unreadable");
    if (!survey->stops)
        check_end(chunks, tree, diag);
}
