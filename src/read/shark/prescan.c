#include "read/shark/prescan.h"

#include "read/shark/chunks.h"
#include "read/wild_time.h"

/* After a discontinuity in time, a record is valid only if CONFIRMATIONS_NEEDED of the next
 * LOOKAHEAD records confirm it. */
enum { LOOKAHEAD = 4, CONFIRMATIONS_NEEDED = 2, PROGRESS_STEP = 1 << 16 };

/* A record that is this close to a neighbour, about 10 ms, has a valid time. */
enum { CLOSE_CYCLES = 1 << 24 };

/* See step_is_wild(). */
enum { WILD_MARGIN = 7, WILD_NEIGHBOURS = 64, WILD_FACTOR = 8 };

/* The scan of one file. The file is treated as a ring buffer, which it is if a cyclic chunk
 * wrapped. */
typedef struct {
    SharkPrescan *prescan;
    BlockReader *blocks;
    uint64_t count;
    SharkSegment segment; /* the latest one; its source is NULL until there is one */
} SharkFileScan;

static inline void note_record(SharkPrescan *prescan, SharkRecord record)
{
    static const bool is_work[SHARK_CODES] = {[SHARK_ACTIVATE] = true,
                                              [SHARK_END_CYCLE] = true,
                                              [SHARK_LOCK] = true,
                                              [SHARK_WAIT] = true};
    prescan->idle_works |= is_work[shark_code(&record)] & (record.par1 == SHARK_IDLE_CONTEXT);
    prescan->stops |= shark_code(&record) == SHARK_STOP;
    bool gives_pid =
        record.type == SHARK_ID || record.type == SHARK_CREATE || record.type == SHARK_END;
    if (G_LIKELY(!gives_pid) || !shark_is_context(record.par1))
        return;
    SharkIdentity *identity = &prescan->identities[record.par1 / SHARK_CONTEXT_STEP];
    if (!identity->found || record.cycles < identity->cycles)
        *identity = (SharkIdentity){.cycles = record.cycles,
                                    .pid = record.par2,
                                    .found = true,
                                    .predates = record.type != SHARK_CREATE};
}

/* Whether a record can follow the time `last`, and does not jump past the record after it. */
static inline bool continues(uint64_t last, SharkRecord record, SharkRecord next)
{
    return shark_code(&record) != SHARK_EMPTY && shark_follows(last, record.cycles) &&
           !(next.cycles < record.cycles && last < next.cycles);
}

static bool is_confirmed(SharkFileScan *scan, uint64_t index, SharkRecord record)
{
    unsigned agreed = 0;
    for (uint64_t i = 1; i <= LOOKAHEAD && agreed < CONFIRMATIONS_NEEDED; i++) {
        SharkRecord later = shark_record_get(scan->blocks, (index + i) % scan->count);
        agreed += shark_is_plausible(&later) && shark_follows(record.cycles, later.cycles);
    }
    return agreed == CONFIRMATIONS_NEEDED;
}

static uint64_t magnitude(int64_t step)
{
    return step < 0 ? -(uint64_t)step : (uint64_t)step;
}

/* The step in time from the record at `index` to the next one, around the ring. */
static int64_t step_after(const SharkFileScan *scan, uint64_t index)
{
    uint64_t from = shark_record_peek(scan->blocks, index % scan->count).cycles;
    uint64_t to = shark_record_peek(scan->blocks, (index + 1) % scan->count).cycles;
    return (int64_t)(to - from);
}

/* Whether the step after record `index` looks corrupt, and is far longer than the steps that
 * precede it (`direction` -1) or follow it (+1). */
static bool step_is_wild(const SharkFileScan *scan, uint64_t index, int direction)
{
    int64_t step = step_after(scan, index);
    if (!time_step_is_wild(step, WILD_MARGIN))
        return false;
    for (uint64_t i = 1; i <= MIN(WILD_NEIGHBOURS, scan->count - 2); i++) {
        int64_t other = step_after(scan, direction < 0 ? index + scan->count - i : index + i);
        /* Further away, a backward step is where the ring buffer wrapped. */
        if ((other > 0 || i == 1) && magnitude(other) > magnitude(step) / WILD_FACTOR)
            return false;
    }
    return true;
}

/* Whether the record's time is corrupt, judged by one side alone. The oldest and the newest record
 * of a file have a neighbour in time on one side only. */
static bool has_wild_time(const SharkFileScan *scan, uint64_t index)
{
    uint64_t before = index + scan->count - 1;
    return scan->count > 2 && (uint64_t)step_after(scan, before) >= CLOSE_CYCLES &&
           (uint64_t)step_after(scan, index) >= CLOSE_CYCLES &&
           (step_is_wild(scan, before, -1) || step_is_wild(scan, index, 1));
}

static bool starts_segment(SharkFileScan *scan, uint64_t index)
{
    SharkRecord record = shark_record_get(scan->blocks, index);
    if (has_wild_time(scan, index))
        return false;
    SharkRecord next = shark_record_get(scan->blocks, (index + 1) % scan->count);
    if (index == 0 && record.type == SHARK_START && scan->count > 1)
        return is_confirmed(scan, index, record) || !is_confirmed(scan, 1, next);
    if (continues(scan->segment.last, record, next) && shark_is_plausible(&record))
        return true;
    bool is_outlier = scan->segment.source && shark_follows(scan->segment.last, next.cycles) &&
                      (record.cycles < scan->segment.last || record.cycles > next.cycles);
    return !is_outlier && shark_code(&record) != SHARK_EMPTY && is_confirmed(scan, index, record);
}

static void add_segment(SharkFileScan *scan, const SharkSegment *segment)
{
    scan->segment = *segment;
    scan->prescan->count += segment->end - segment->start;
    shark_segments_add(scan->prescan->segments, segment);
}

/* Reports the corrupt records that start at `index`. All later times depend on a clock rate, so a
 * record that gives one is kept, with the time of a neighbour. */
static void begin_damage(SharkFileScan *scan, uint64_t index)
{
    const Source *source = scan->blocks->source;
    Location location = shark_location(source, index);
    diag_add(source->diag, DIAG_DAMAGE, &location,
             "a record or more is corrupt; what cannot be placed in time is left out");
    SharkRecord record = shark_record_get(scan->blocks, index);
    if (!shark_gives_rate(&record) || (index == 0 && record.type != SHARK_START))
        return;
    uint64_t cycles = index > 0 ? scan->segment.last : shark_record_get(scan->blocks, 1).cycles;
    add_segment(
        scan,
        &(SharkSegment){
            .source = source, .start = index, .end = index + 1, .first = cycles, .last = cycles});
}

static void scan_segment(SharkFileScan *scan, uint64_t start)
{
    BlockReader *blocks = scan->blocks;
    SharkRecord record = shark_record_get(blocks, start);
    SharkSegment segment = {.source = blocks->source,
                            .start = start,
                            .first = record.cycles,
                            .after_gap = start > scan->segment.end ||
                                         (start > 0 && record.cycles < scan->segment.last),
                            .starts_trace = shark_code(&record) == SHARK_START};
    SharkRecord next = shark_record_get(blocks, start + 1);
    uint64_t end = start;
    uint64_t pause = 0; /* before the latest record, whose time may be corrupt */
    uint64_t longest = scan->prescan->longest_pause;
    segment.last = record.cycles;
    do {
        note_record(scan->prescan, record);
        longest = MAX(longest, pause);
        pause = shark_code(&record) == SHARK_START ? 0 : record.cycles - segment.last;
        segment.last = record.cycles;
        record = next;
        next = shark_record_get(blocks, ++end + 1);
        if (end % PROGRESS_STEP == 0)
            diag_advance(blocks->source->diag, (uint64_t)PROGRESS_STEP * SHARK_RECORD_SIZE);
    } while (end < scan->count && continues(segment.last, record, next));
    if (end - 1 > start && has_wild_time(scan, end - 1)) {
        segment.last = shark_record_get(blocks, --end - 1).cycles;
        pause = 0;
    }
    scan->prescan->longest_pause = MAX(longest, pause);
    segment.end = end;
    add_segment(scan, &segment);
}

static void scan_file(SharkPrescan *prescan, BlockReader *blocks)
{
    const Source *source = blocks->source;
    SharkFileScan scan = {
        .prescan = prescan, .blocks = blocks, .count = source->size / SHARK_RECORD_SIZE};
    if (scan.count > 0)
        scan.segment.last = shark_record_get(blocks, scan.count - 1).cycles;
    for (uint64_t index = 0; index < scan.count && !diag_failed(source->diag);) {
        if (starts_segment(&scan, index)) {
            scan_segment(&scan, index);
            index = scan.segment.end;
        } else if (index++ == scan.segment.end) {
            begin_damage(&scan, scan.segment.end);
        }
    }
    Location location = shark_location(source, scan.count);
    if (source->size % SHARK_RECORD_SIZE != 0)
        diag_add(source->diag, DIAG_DAMAGE, &location,
                 "the file ends with %u of a record's 16 bytes, which are left out",
                 (unsigned)(source->size % SHARK_RECORD_SIZE));
}

SharkPrescan *shark_prescan_new(ReadContext *context, const GPtrArray *inputs)
{
    Diagnostics *diag = context->diag;
    g_autoptr(SharkPrescan) prescan = g_new0(SharkPrescan, 1);
    prescan->sources = g_new(Source, inputs->len);
    prescan->segments = g_sequence_new(g_free);
    diag_step(diag, "scanning", inputs_size(inputs));
    for (guint i = 0; i < inputs->len && !diag_failed(diag); i++) {
        prescan->sources[i] = source_open(inputs->pdata[i], context->files, diag);
        g_auto(BlockReader) blocks = shark_blocks_open(&prescan->sources[i]);
        scan_file(prescan, &blocks);
    }
    if (prescan->count == 0)
        diag_fail(diag, T2P_ERROR_FAILED, "%s: the trace has no events",
                  ((const Input *)inputs->pdata[0])->path);
    if (!diag_failed(diag))
        shark_check_chunks(prescan, context->files, diag);
    return diag_failed(diag) ? NULL : g_steal_pointer(&prescan);
}

void shark_prescan_free(SharkPrescan *prescan)
{
    g_sequence_free(prescan->segments);
    g_free(prescan->sources);
    g_free(prescan);
}
