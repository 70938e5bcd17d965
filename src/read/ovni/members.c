/* Reports what a trace has lost: a stream, a file of metadata, or the end of a stream. */
#include "read/ovni/system.h"

/* The path up to the suffix, which a stream and its metadata share. */
static char *stem_of(const Input *input, const char *suffix)
{
    g_autofree char *path = g_canonicalize_filename(input->path, NULL);
    const char *end = strstr(strrchr(path, '/'), suffix);
    return g_strndup(path, end ? (size_t)(end - path) : strlen(path));
}

bool input_is_metadata(const Input *input)
{
    const char *name = strrchr(input->path, '/');
    return strstr(name ? name : input->path, ".json") != NULL;
}

void members_check_streams(const GPtrArray *inputs, Diagnostics *diag)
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

/* Each era's emulator decides what is an error, and what only deserves a notice. */
static void check_end(ThreadFile *file, Diagnostics *diag)
{
    const Obs *obs = &file->obs;
    Location location = input_location(obs->source.input, NO_OFFSET);
    bool tolerated = file->era <= ERA_1_0 || (file->era < ERA_1_11 && obs->ends);
    bool cut = file->finished && obs->starts && !obs->ends;
    bool damaged = obs->damaged;
    if (file->metadata != METADATA_READ)
        file->finished = obs->ends;
    file->process->finished &= file->finished;
    file->process->loom->lossy |= !file->finished || cut || damaged || obs->count == 0 ||
                                  (file->era >= ERA_1_5 && file->metadata != METADATA_READ);

    /* Damage has been reported, and may well be why the stream seems to have no end. */
    if (damaged && file->metadata != METADATA_READ)
        return;
    if (obs->count == 0 && !damaged)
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
static void check_metadata(const ThreadFile *file, Diagnostics *diag)
{
    const Process *process = file->process;
    Location location = input_location(file->obs.source.input, NO_OFFSET);
    if (file->era >= ERA_1_5 && file->metadata == METADATA_MISSING)
        diag_add(diag, DIAG_DAMAGE, &location,
                 "its metadata (%s) is missing; the stream is known only by its path",
                 file->era < ERA_1_11 ? "thread.TID.json" : "stream.json");
    if (file->era >= ERA_1_11 || process->metadata != METADATA_MISSING ||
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

void members_check_files(const System *system)
{
    for (guint i = 0; i < system->files->len; i++)
        check_end(system->files->pdata[i], system->conversion->diag);
    for (guint i = 0; i < system->files->len; i++)
        check_metadata(system->files->pdata[i], system->conversion->diag);
}
