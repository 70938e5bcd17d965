/* Reports what is missing from a trace: a stream, a metadata file, or the end of a stream. */
#include "read/ovni/trace.h"
#include "util/path.h"

/* The path up to the suffix, which a stream and its metadata share. */
static char *stem_of(const Input *input, const char *suffix)
{
    g_autofree char *path = path_normalize(input->path, NULL);
    const char *end = strstr(strrchr(path, '/'), suffix);
    return g_strndup(path, end ? (size_t)(end - path) : strlen(path));
}

bool input_is_metadata(const Input *input)
{
    const char *name = strrchr(input->path, '/');
    return strstr(name ? name : input->path, ".json") != NULL;
}

void ovni_check_missing_streams(const GPtrArray *inputs, Diagnostics *diag)
{
    g_autoptr(GHashTable) stems = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; i < inputs->len; i++) {
        if (input_is_metadata(inputs->pdata[i]))
            continue;
        char *stem = stem_of(inputs->pdata[i], ".obs");
        g_autofree char *directory = g_path_get_dirname(stem);
        g_hash_table_add(stems, stem);
        g_hash_table_add(stems, g_build_filename(directory, "metadata", NULL));
    }
    for (guint i = 0; i < inputs->len; i++) {
        const Input *input = inputs->pdata[i];
        g_autofree char *stem = input_is_metadata(input) ? stem_of(input, ".json") : NULL;
        Location location = input_location(input, NO_OFFSET);
        if (stem && !g_hash_table_contains(stems, stem))
            diag_add(diag, DIAG_DAMAGE, &location, "%s, empty or without a header",
                     g_str_has_suffix(stem, "/metadata") ? "the streams of its process are missing"
                                                         : "its stream is missing");
    }
}

/* A stream without an end gets only a notice if the ovniemu of its version accepts it. */
static void check_end(OvniThreadFile *file, Diagnostics *diag)
{
    const OvniStream *stream = &file->stream;
    Location location = input_location(stream->source.input, NO_OFFSET);
    bool tolerated =
        file->version <= OVNI_VERSION_1_0 || (file->version < OVNI_VERSION_1_11 && stream->ends);
    bool cut = file->finished && stream->starts && !stream->ends;
    bool damaged = stream->damaged;
    if (file->metadata != METADATA_READ)
        file->finished = stream->ends;
    file->process->finished &= file->finished;
    file->process->loom->lossy |=
        !file->finished || cut || damaged || stream->count == 0 ||
        (file->version >= OVNI_VERSION_1_5 && file->metadata != METADATA_READ);

    /* Damage has been reported, and may well be why the stream seems to have no end. */
    if (damaged && file->metadata != METADATA_READ)
        return;
    if (stream->count == 0 && !damaged)
        diag_add(diag, DIAG_WARNING, &location,
                 "the stream is empty: its thread wrote no events, as when a run is killed");
    else if (!file->finished)
        diag_add(diag, tolerated ? DIAG_NOTICE : DIAG_WARNING, &location,
                 "the stream was never closed, as when a run is killed; its last events and "
                 "some of its metadata may be missing");
    else if (cut && !damaged)
        diag_add(diag, DIAG_DAMAGE, &location,
                 "the stream was closed, but lacks the end of its thread: the file is cut short, "
                 "or the program did not flush its last events");
}

/* A thread writes its metadata when it starts, but a process only when it ends. */
static void check_metadata(const OvniThreadFile *file, Diagnostics *diag)
{
    const OvniProcess *process = file->process;
    Location location = input_location(file->stream.source.input, NO_OFFSET);
    if (file->version >= OVNI_VERSION_1_5 && file->metadata == METADATA_MISSING)
        diag_add(diag, DIAG_DAMAGE, &location,
                 "its metadata (%s) is missing; the stream is known only by its path",
                 file->version < OVNI_VERSION_1_11 ? "thread.TID.json" : "stream.json");
    if (file->version >= OVNI_VERSION_1_11 || process->metadata != METADATA_MISSING ||
        file != process->files->pdata[0])
        return;
    if (process->finished)
        diag_add(diag, DIAG_DAMAGE, &location,
                 "the metadata.json of its process is missing; its rank and CPUs are unknown");
    else
        diag_add(diag, DIAG_WARNING, &location,
                 "its process has no metadata.json, as when a run is killed; its rank and CPUs "
                 "are unknown");
}

void ovni_check_missing_parts(const OvniTrace *trace)
{
    for (guint i = 0; i < trace->files->len; i++)
        check_end(trace->files->pdata[i], trace->context->diag);
    for (guint i = 0; i < trace->files->len; i++)
        check_metadata(trace->files->pdata[i], trace->context->diag);
}
