#include "read/ftrace/runs.h"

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
           a->big_endian == b->big_endian && a->catalogue.long_size == b->catalogue.long_size;
}

/* Two recordings cannot use one buffer at the same time. */
static bool share_a_buffer(const DatFile *a, const DatFile *b)
{
    for (guint i = 0; i < a->buffers->len; i++) {
        const DatBuffer *left = a->buffers->pdata[i];
        for (guint j = 0; j < b->buffers->len && left->first_time >= 0; j++) {
            const DatBuffer *right = b->buffers->pdata[j];
            if (right->first_time >= 0 && strcmp(left->name, right->name) == 0)
                return true;
        }
    }
    return false;
}

/* Whether both are known, and not the same. */
static bool differ(uint64_t a, uint64_t b)
{
    return a != 0 && b != 0 && a != b;
}

/* The pieces that trace-cmd split makes of a recording keep its id and its statistics. */
static bool are_different_runs(const DatFile *a, const DatFile *b)
{
    if (a->time_shift || b->time_shift)
        return a->time_shift && b->time_shift && a->trace_id != b->time_shift->host_trace_id &&
               b->trace_id != a->time_shift->host_trace_id &&
               differ(a->time_shift->host_trace_id, b->time_shift->host_trace_id);
    if (g_strcmp0(a->host, b->host) != 0)
        return false;
    return !same_kernel(a, b) ||
           ((differ(a->trace_id, b->trace_id) || differ(a->statistics_hash, b->statistics_hash)) &&
            share_a_buffer(a, b));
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
        return "they are from different machines";
    if (*clock_of(a) && *clock_of(b) && strcmp(clock_of(a), clock_of(b)) != 0)
        return "they were recorded with different trace clocks";
    return NULL;
}

/* A host's file that is not the guest's own, if that one is not among the files. */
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

static void refuse_runs(Report *report, const DatFile *a, const DatFile *b)
{
    report_fail(report, T2P_ERROR_FAILED,
                "%s and %s come from different runs; convert one run at a time, or keep the "
                "recorded times with --clock raw",
                a->source.input->path, b->source.input->path);
}

static void check_pair(Report *report, const DatFile *a, const DatFile *b)
{
    if (a->streams->len == 0 || b->streams->len == 0)
        return;
    const char *conflict = clock_conflict(a, b);
    if (are_different_runs(a, b))
        refuse_runs(report, a, b);
    else if (conflict)
        report_fail(report, T2P_ERROR_FAILED,
                    "%s and %s have no common clock: %s; record both with --date, or keep the "
                    "recorded times with --clock raw",
                    a->source.input->path, b->source.input->path, conflict);
}

void dat_check_one_run(const GPtrArray *files, Report *report)
{
    for (guint i = 0; i < files->len && !report_failed(report); i++) {
        const DatFile *file = files->pdata[i];
        const DatFile *host = file->time_shift ? foreign_host(files, file) : NULL;
        if (host)
            refuse_runs(report, file, host);
        for (guint j = 0; j < i; j++)
            check_pair(report, files->pdata[j], file);
    }
}
