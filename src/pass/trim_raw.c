#include "pass/trim_raw.h"

#include "model/row_filter.h"
#include "model/window.h"
#include "util/lock.h"

typedef struct {
    Pass pass;
    TrimSetup setup;
    const RawStreams *raw;
    Window window;
    pthread_mutex_t mutex;
    int64_t last;  /* the latest time of any event, or -1 */
    bool wanted[]; /* by stream */
} RawTrim;

static void filter_block(Pass *pass, RunWriter *block)
{
    RawTrim *trim = (RawTrim *)pass;
    const Record *end = (const Record *)block->next;
    char *kept = block->start;
    int64_t last = 0;
    for (Record *record = (Record *)block->start, *next; record < end; record = next) {
        next = record_next(record);
        last = MAX(last, record->key);
        if (window_holds(&trim->window, record->key) && trim->wanted[record->track]) {
            record->key -= trim->window.shift;
            kept = record_move(kept, record);
        }
    }
    block->next = kept;
    LOCK(&trim->mutex);
    trim->last = MAX(trim->last, last);
}

static void end_reading(Pass *pass)
{
    RawTrim *trim = (RawTrim *)pass;
    const T2pOptions *options = trim->setup.options;
    const char *name = trim->setup.trace_name;
    Diagnostics *diag = trim->setup.schema->diag;
    row_filter_check_names(options, trim->raw->names, name, diag);
    if (options->tid_count > 0 && trim->last < 0)
        diag_fail(diag, T2P_ERROR_FAILED, "%s: no event is of a thread that --tid names", name);
    trim->window = window_of(options, MAX(trim->last, 0), name, diag);
    if (window_is_late(options))
        sorter_refilter(trim->setup.records);
}

Pass *trim_raw_new(const TrimSetup *setup, const RawStreams *raw)
{
    static const PassClass class = {
        .filter_block = filter_block, .end_reading = end_reading, .free = (void (*)(Pass *))g_free};
    if (!row_filter_is_set(setup->options) && !window_is_wanted(setup->options))
        return NULL;
    RawTrim *trim = g_malloc(sizeof *trim + raw->names->len * sizeof(bool));
    *trim = (RawTrim){.pass = pass_of_class(&class),
                      .setup = *setup,
                      .raw = raw,
                      .window = window_early(setup->options),
                      .mutex = PTHREAD_MUTEX_INITIALIZER,
                      .last = -1};
    for (guint i = 0; i < raw->names->len; i++)
        trim->wanted[i] = row_filter_keeps_name(setup->options, raw->names->pdata[i]);
    pass_set_filter(&trim->pass, setup->records);
    return &trim->pass;
}
