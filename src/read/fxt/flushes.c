#include "read/fxt/flushes.h"

#include "read/fxt/codes.h"

enum { TRACER_ROW_ORDER = 10, TRACER_STATE_NUMBER = 1006, FLUSH_COLOUR = 0xff0000 };

static Track *add_track(const FxtFlushLog *log, Schema *schema)
{
    const Type *row_type = schema_type(schema, &(Type){.kind = TYPE_CONTAINER,
                                                       .parent = log->process->type,
                                                       .alias = "FxtTr",
                                                       .name = "FxT Tracer",
                                                       .order = TRACER_ROW_ORDER});
    const Type *state_type = schema_type(schema, &(Type){.kind = TYPE_STATE,
                                                         .parent = row_type,
                                                         .alias = "FxtTrS",
                                                         .name = "Tracer",
                                                         .paraver_type = TRACER_STATE_NUMBER});
    g_autofree char *name = g_strconcat(log->file->prefix, "tracer", NULL);
    Container *row = schema_container(schema, &(Container){.type = row_type,
                                                           .parent = log->process,
                                                           .alias = name,
                                                           .name = name,
                                                           .order = INT64_MAX});
    return schema_track(schema, row, state_type);
}

static void show_flush(FxtFlushLog *log, Emitter *emitter, int64_t end)
{
    if (!log->track)
        log->track = add_track(log, emitter->schema);
    ValueId value = schema_value(emitter->schema, &(Value){.type = log->track->type,
                                                           .name = "Flushing",
                                                           .colour = FLUSH_COLOUR,
                                                           .activity = ACTIVITY_RUNTIME});
    emitter_begin(emitter, log->track, log->start, value, NULL);
    emitter_clear(emitter, log->track, end);
}

void flush_log_add(FxtFlushLog *log, Emitter *emitter, const FxtEvent *event)
{
    int64_t time = MAX(fxt_time(log->file, event->time), log->previous_end);
    if (event->code == FXT_FLUSH_START) {
        log->start = time;
    } else if (log->started) {
        log->previous_end = MAX(time, log->start);
        stalls_add(log->stalls, log->previous_end - log->start);
        if (log->process)
            show_flush(log, emitter, log->previous_end);
    }
    log->started = event->code == FXT_FLUSH_START;
}

void flushes_report(const GPtrArray *files, const ReadFinish *finish, const char *advice,
                    Diagnostics *diag)
{
    StalledRun run = {.buffers = files->len, .advice = advice};
    int64_t longest = -1;
    for (guint i = 0; i < files->len; i++) {
        const FxtFile *file = files->pdata[i];
        const ShardResult *result = &finish->results[i];
        if (result->stalls.longest > longest)
            run.location = input_location(file->input, NO_OFFSET);
        longest = MAX(longest, result->stalls.longest);
        run.duration = MAX(run.duration, file->last - file->first);
        /* The prescan of a single file may stop early, so only its shard knows its end. */
        if (files->len == 1)
            run.duration = MAX(run.duration, result->end - fxt_time(file, file->first));
    }
    stalls_report(&finish->stalls, &run, diag);
}
