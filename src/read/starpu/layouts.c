#include "read/starpu/layouts.h"

#include "read/starpu/events.h"

/* Dates are months, written as YYYYMM. */
enum { RELEASE_1_3 = 201903, RELEASE_1_4 = 202303, FUTURE = 999999 };

enum { KIND_FIRST = 0x100, IDLE_FETCH_OF_FOUR = 3 };

/* When master had each layout: from `since` up to, but not including, `until`. */
static const struct {
    StarpuProbe probe;
    int since, until;
} history[LAYOUT_COUNT] = {
    [BODY_WITH_NAME] = {PROBE_BODY, RELEASE_1_3, 202011},
    [BODY_PLAIN] = {PROBE_BODY, 202011, 202312},
    [BODY_WITH_TID] = {PROBE_BODY, 202312, FUTURE},
    [NAME_WITH_FLAGS] = {PROBE_NAME, RELEASE_1_3, 202010},
    /* Master took this in 2020-10, but so did 1.3.6, whose other layouts are the oldest. */
    [NAME_PLAIN] = {PROBE_NAME, RELEASE_1_3, 202104},
    [NAME_WITH_TID] = {PROBE_NAME, 202104, FUTURE},
    [REGISTER_PLAIN] = {PROBE_REGISTER, RELEASE_1_3, 201907},
    [REGISTER_WITH_MAX_SIZE] = {PROBE_REGISTER, 201907, 202507},
    [REGISTER_WITH_PARENT] = {PROBE_REGISTER, 202507, FUTURE},
    [KIND_CPU_IS_0X101] = {PROBE_KIND, RELEASE_1_3, 202012},
    [KIND_CPU_IS_0X100] = {PROBE_KIND, 202012, FUTURE},
    [PREFETCH_THREE_KINDS] = {PROBE_PREFETCH, RELEASE_1_3, 202007},
    [PREFETCH_FOUR_KINDS] = {PROBE_PREFETCH, 202007, FUTURE},
    [BARRIER_PLAIN] = {PROBE_BARRIER, RELEASE_1_3, 202108},
    [BARRIER_WITH_TIME] = {PROBE_BARRIER, 202108, FUTURE},
    [SEND_PLAIN] = {PROBE_SEND, RELEASE_1_3, 202001},
    [SEND_HANDLE_LAST] = {PROBE_SEND, 202001, 202008},
    [SEND_TID_LAST] = {PROBE_SEND, 202008, 202101},
    [SEND_WITH_TYPE] = {PROBE_SEND, 202101, 202601},
    [SEND_WITH_NUMA] = {PROBE_SEND, 202202, 202203},
    [SEND_WITH_TWO_JOBS] = {PROBE_SEND, 202601, FUTURE},
    [RECEIVE_PLAIN] = {PROBE_RECEIVE, RELEASE_1_3, 201911},
    [RECEIVE_WITH_HANDLE] = {PROBE_RECEIVE, 201911, 202601},
    [RECEIVE_WITH_NUMA] = {PROBE_RECEIVE, 202202, 202203},
    [RECEIVE_WITH_TWO_JOBS] = {PROBE_RECEIVE, 202601, FUTURE},
};

/* Whether the record's string starts at this word or before it. A string runs into the record's
 * last word, whereas a number has a zero byte or is -1. */
static bool string_starts_by(const FxtEvent *event, unsigned index)
{
    if (index + 1 >= event->count)
        return true;
    size_t length;
    fxt_string(event, index, &length);
    return length >= (size_t)(event->count - index - 1) * event->word_size &&
           fxt_long(event, index) != -1;
}

static bool fits_int(const FxtEvent *event, unsigned index)
{
    return fxt_long(event, index) == fxt_int(event, index);
}

static StarpuProbeLayout body_layout(const FxtEvent *event)
{
    if (event->count <= 4)
        return event->count == 4 ? BODY_PLAIN : LAYOUT_UNKNOWN;
    /* Word 5 is a flag in master, and the start of a name in 1.3. */
    return event->count == 6 && fxt_word(event, 5) <= 1 ? BODY_WITH_TID : BODY_WITH_NAME;
}

static StarpuProbeLayout name_layout(const FxtEvent *event)
{
    if (string_starts_by(event, 1))
        return NAME_PLAIN;
    return string_starts_by(event, 2) ? NAME_WITH_TID : NAME_WITH_FLAGS;
}

static StarpuProbeLayout register_layout(const FxtEvent *event)
{
    if (string_starts_by(event, 3))
        return REGISTER_PLAIN;
    return string_starts_by(event, 4) ? REGISTER_WITH_MAX_SIZE : REGISTER_WITH_PARENT;
}

static StarpuProbeLayout kind_layout(const FxtEvent *event)
{
    if (fxt_word(event, 0) == KIND_FIRST)
        return KIND_CPU_IS_0X100;
    /* 0x101 later came to mean CUDA, which never has memory node 0. */
    bool cpu = fxt_word(event, 0) == KIND_FIRST + 1 && fxt_word(event, 3) == 0;
    return cpu ? KIND_CPU_IS_0X101 : LAYOUT_UNKNOWN;
}

static StarpuProbeLayout send_layout(const FxtEvent *event, uint64_t tid)
{
    switch (event->count) {
    case 5:
        return SEND_PLAIN;
    case 6:
        /* If the sending thread is not known, its id is the smaller of the two words. */
        if (fxt_word(event, 4) != tid && fxt_word(event, 5) != tid)
            tid = MIN(fxt_word(event, 4), fxt_word(event, 5));
        return fxt_word(event, 5) == tid ? SEND_TID_LAST : SEND_HANDLE_LAST;
    case 8:
        return SEND_WITH_TYPE;
    case 9:
        /* Words 5 and 6 are a handle and a priority, or else a job and a handle. */
        return !fits_int(event, 5) && fits_int(event, 6) ? SEND_WITH_NUMA : SEND_WITH_TWO_JOBS;
    default:
        return LAYOUT_UNKNOWN;
    }
}

static StarpuProbeLayout receive_layout(const FxtEvent *event, uint64_t tid)
{
    switch (event->count) {
    case 4:
        return RECEIVE_PLAIN;
    case 5:
        return RECEIVE_WITH_HANDLE;
    case 6:
        return fxt_word(event, 3) == tid && fxt_word(event, 5) != tid ? RECEIVE_WITH_NUMA
                                                                      : RECEIVE_WITH_TWO_JOBS;
    default:
        return LAYOUT_UNKNOWN;
    }
}

static StarpuProbeLayout event_layout(const FxtEvent *event, uint64_t mpi_tid)
{
    switch (event->code) {
    case CODE_WORKER_INIT_START:
        return kind_layout(event);
    case CODE_BODY_START:
        return body_layout(event);
    case CODE_TASK_NAME:
        return name_layout(event);
    case CODE_DATA_REGISTER:
        return register_layout(event);
    case CODE_COPY_START:
        return fxt_word(event, 4) == IDLE_FETCH_OF_FOUR ? PREFETCH_FOUR_KINDS : LAYOUT_UNKNOWN;
    case CODE_MPI_BARRIER:
        return event->count > 4 ? BARRIER_WITH_TIME : BARRIER_PLAIN;
    case CODE_SEND:
        return send_layout(event, mpi_tid);
    case CODE_RECEIVE:
        return receive_layout(event, mpi_tid);
    default:
        return LAYOUT_UNKNOWN;
    }
}

static void observe_length(StarpuLayouts *layouts, const FxtEvent *event, uint32_t words_in_1_3)
{
    layouts->has_1_2_record |= event->count < words_in_1_3;
    layouts->has_later_record |= event->count >= words_in_1_3;
}

/* Looks for signs of StarPU itself, and of versions before 1.3. */
static void observe_producer(StarpuLayouts *layouts, const FxtEvent *event)
{
    switch (event->code) {
    case CODE_NEW_MEMORY_NODE:
        layouts->is_starpu |= event->count == 2;
        break;
    case CODE_WORKER_INIT_START:
        layouts->has_1_1_worker |= event->count == 4 || event->count == 5;
        layouts->has_later_worker |= event->count == 7;
        layouts->is_starpu |= event->count == 7;
        break;
    case CODE_TASK_SUBMIT:
        observe_length(layouts, event, 7);
        break;
    case CODE_ALLOCATE_START:
        observe_length(layouts, event, 5);
        break;
    case CODE_FREE_START:
        observe_length(layouts, event, 4);
        break;
    case CODE_MPI_WAIT_BEGIN: /* in 1.2, the MPI thread's sleep */
        observe_length(layouts, event, 3);
        break;
    case CODE_1_2_DATA_INVALIDATE:
        layouts->has_1_2_record = true;
        break;
    case CODE_MPI_START:
        layouts->is_starpu |= event->count == 3;
        layouts->mpi_tid = fxt_word(event, 2);
        break;
    case CODE_SEND_BEGIN:
        layouts->mpi_tid = fxt_word(event, 3);
        break;
    default:
        break;
    }
}

bool layouts_observe(StarpuLayouts *layouts, const FxtEvent *event)
{
    observe_producer(layouts, event);
    StarpuProbeLayout layout = event_layout(event, layouts->mpi_tid);
    if (layout == LAYOUT_UNKNOWN)
        return false;
    /* A record of these shows that the file is StarPU's even if its start is lost. */
    layouts->is_starpu |= layouts->of[PROBE_BODY] && layouts->of[PROBE_NAME];
    if (layouts->of[history[layout].probe])
        return false;
    layouts->of[history[layout].probe] = layout;
    return true;
}

bool layouts_suffice(const StarpuLayouts *layouts)
{
    return layouts->is_starpu && layouts->has_later_record && layouts->of[PROBE_BODY] &&
           layouts->of[PROBE_NAME] && layouts->of[PROBE_REGISTER];
}

bool layouts_merge(StarpuLayouts *into, const StarpuLayouts *from)
{
    bool agree = true;
    for (StarpuProbe probe = 0; probe < PROBE_COUNT; probe++) {
        if (!into->of[probe])
            into->of[probe] = from->of[probe];
        agree &= !from->of[probe] || from->of[probe] == into->of[probe];
    }
    return agree;
}

typedef struct {
    int since, until;
} StarpuPeriod;

static StarpuPeriod layouts_period(const StarpuLayouts *layouts)
{
    StarpuPeriod period = {.since = RELEASE_1_3, .until = FUTURE};
    for (StarpuProbe probe = 0; probe < PROBE_COUNT; probe++) {
        if (!layouts->of[probe])
            continue;
        period.since = MAX(period.since, history[layouts->of[probe]].since);
        period.until = MIN(period.until, history[layouts->of[probe]].until);
    }
    return period;
}

/* One corrupt record can look old, so a sign counts only if no other record contradicts it. */
const char *layouts_unsupported_version(const StarpuLayouts *layouts)
{
    if (!layouts->is_starpu || layouts->has_later_record)
        return NULL;
    if (layouts->has_1_1_worker && !layouts->has_later_worker)
        return "1.1 or older";
    return layouts->has_1_2_record && layouts_period(layouts).since == RELEASE_1_3 ? "1.2" : NULL;
}

StarpuRevision layouts_resolve(const StarpuLayouts *layouts)
{
    static const char *const names[] = {"StarPU 1.3", "StarPU 1.4", "StarPU master"};
    StarpuPeriod period = layouts_period(layouts);
    int date = period.until > RELEASE_1_4 ? MAX(period.since, RELEASE_1_4) : period.since;

    StarpuRevision revision = {0};
    memcpy(revision.of, layouts->of, sizeof revision.of);
    for (StarpuProbeLayout layout = LAYOUT_UNKNOWN + 1; layout < LAYOUT_COUNT; layout++) {
        StarpuProbeLayout *chosen = &revision.of[history[layout].probe];
        if (!*chosen && date < history[layout].until)
            *chosen = layout;
    }
    revision.version = (StarpuVersion)(revision.of[PROBE_BODY] - BODY_WITH_NAME);
    bool snapshot = date > RELEASE_1_3 && date < RELEASE_1_4;
    revision.name = snapshot ? "StarPU master between 1.3 and 1.4" : names[revision.version];
    revision.prefetch_is_ambiguous = snapshot &&
                                     revision.of[PROBE_PREFETCH] == PREFETCH_THREE_KINDS &&
                                     period.until > history[PREFETCH_THREE_KINDS].until;
    return revision;
}
