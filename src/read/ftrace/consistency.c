#include "read/ftrace/consistency.h"

static const char *clock_of(const DatFile *file)
{
    return g_array_index(file->streams, DatStream, 0).buffer->clock;
}

static bool has_time_of_day(const DatFile *file)
{
    return file->has_date || strcmp(clock_of(file), "tai") == 0;
}

static bool same_kernel(const DatFile *a, const DatFile *b)
{
    return g_strcmp0(a->release, b->release) == 0 && g_strcmp0(a->machine, b->machine) == 0 &&
           a->big_endian == b->big_endian && a->formats.long_size == b->formats.long_size;
}

/* Whether both files have events in buffers of the same name. With `same_start`, those must also
 * begin at the same time. */
static bool share_a_buffer(const DatFile *a, const DatFile *b, bool same_start)
{
    for (guint i = 0; i < a->buffers->len; i++) {
        const DatBuffer *left = a->buffers->pdata[i];
        for (guint j = 0; j < b->buffers->len && left->first_time >= 0; j++) {
            const DatBuffer *right = b->buffers->pdata[j];
            if (right->first_time >= 0 && strcmp(left->name, right->name) == 0 &&
                (!same_start || left->first_time == right->first_time))
                return true;
        }
    }
    return false;
}

/* This is true of a recording and the file that trace-cmd convert or split makes from it. */
static bool have_same_events(const DatFile *a, const DatFile *b)
{
    bool may_be_piece = !a->host || !b->host; /* split omits the host and the offset */
    bool alike = g_strcmp0(a->host, b->host) == 0 && a->time_offset == b->time_offset &&
                 !a->time_shift == !b->time_shift;
    return (may_be_piece || alike) && share_a_buffer(a, b, true);
}

/* Whether both are known, and not the same. */
static bool differ(uint64_t a, uint64_t b)
{
    return a != 0 && b != 0 && a != b;
}

/* Two recordings cannot use one buffer at the same time. The pieces that trace-cmd split makes of
 * one recording have the same table of thread names. */
static bool are_different_runs(const DatFile *a, const DatFile *b)
{
    if (a->time_shift || b->time_shift)
        return a->time_shift && b->time_shift && a->trace_id != b->time_shift->host_trace_id &&
               b->trace_id != a->time_shift->host_trace_id &&
               differ(a->time_shift->host_trace_id, b->time_shift->host_trace_id);
    if (g_strcmp0(a->host, b->host) != 0)
        return false;
    bool recordings_differ = differ(a->trace_id, b->trace_id) ||
                             differ(a->statistics_hash, b->statistics_hash) ||
                             differ(a->threads_hash, b->threads_hash);
    return !same_kernel(a, b) || (recordings_differ && share_a_buffer(a, b, false));
}

/* The clocks local, global and perf all read the scheduler's clock. An unnamed clock matches
 * any. */
static bool clocks_differ(const char *a, const char *b)
{
    static const char *const scheduler_clocks[] = {"local", "global", "perf", NULL};
    return *a && *b && strcmp(a, b) != 0 &&
           !(g_strv_contains(scheduler_clocks, a) && g_strv_contains(scheduler_clocks, b));
}

/* Why the times of two files cannot be compared, or NULL. */
static const char *clock_conflict(const DatFile *a, const DatFile *b)
{
    if (a->time_shift || b->time_shift || a->has_user_offset || b->has_user_offset)
        return NULL;
    if (has_time_of_day(a) != has_time_of_day(b))
        return "only one of them has the time of day";
    if (has_time_of_day(a))
        return NULL;
    if (g_strcmp0(a->host, b->host) != 0)
        return a->host && b->host ? "they are from different machines"
                                  : "only one of them names its machine";
    if (clocks_differ(clock_of(a), clock_of(b)))
        return "they were recorded with different trace clocks";
    return NULL;
}

/* If the file of the guest's own host is missing, returns the file of another host. Otherwise
 * NULL. */
static const DatFile *foreign_host(const GPtrArray *files, const DatFile *guest)
{
    const DatFile *foreign = NULL;
    for (guint i = 0; i < files->len; i++) {
        const DatFile *file = files->pdata[i];
        if (file->time_shift)
            continue;
        if (!differ(file->trace_id, guest->time_shift->host_trace_id))
            return NULL;
        foreign = file;
    }
    return foreign;
}

static void refuse_runs(Diagnostics *diag, const DatFile *a, const DatFile *b)
{
    diag_fail(diag, T2P_ERROR_FAILED,
              "%s and %s come from different runs; convert one run at a time, or keep the "
              "recorded times with --clock raw",
              a->source.input->path, b->source.input->path);
}

static void check_pair(Diagnostics *diag, const DatFile *a, const DatFile *b)
{
    if (a->streams->len == 0 || b->streams->len == 0)
        return;
    const char *conflict = clock_conflict(a, b);
    if (are_different_runs(a, b))
        refuse_runs(diag, a, b);
    else if (have_same_events(a, b))
        diag_fail(diag, T2P_ERROR_FAILED,
                  "%s and %s begin with the same events, which would count twice; name only one "
                  "of them",
                  a->source.input->path, b->source.input->path);
    else if (conflict)
        diag_fail(diag, T2P_ERROR_FAILED,
                  "%s and %s have no common clock: %s; record both with --date, or keep the "
                  "recorded times with --clock raw",
                  a->source.input->path, b->source.input->path, conflict);
}

static void check_buffers(Diagnostics *diag, const DatFile *file)
{
    for (guint i = 0; i < file->streams->len; i++) {
        const char *clock = g_array_index(file->streams, DatStream, i).buffer->clock;
        if (clocks_differ(clock_of(file), clock))
            diag_fail(diag, T2P_ERROR_FAILED,
                      "%s: one buffer has the clock \"%.40s\" and another \"%.40s\"; record with "
                      "the same -C for each, or keep the recorded times with --clock raw",
                      file->source.input->path, clock_of(file), clock);
    }
}

void dat_check_one_run(const GPtrArray *files, Diagnostics *diag)
{
    for (guint i = 0; i < files->len && !diag_failed(diag); i++) {
        const DatFile *file = files->pdata[i];
        const DatFile *host = file->time_shift ? foreign_host(files, file) : NULL;
        check_buffers(diag, file);
        if (host)
            refuse_runs(diag, file, host);
        for (guint j = 0; j < i; j++)
            check_pair(diag, files->pdata[j], file);
    }
}
