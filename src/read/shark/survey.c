#include "read/shark/survey.h"

#include "read/shark/chunks.h"
#include "read/wild_time.h"

/* After a break in time, so many of the next records must bear a record out. */
enum { WITNESSES = 4, WITNESSES_NEEDED = 2, PROGRESS_STEP = 1 << 16 };

/* A record that is this close to a neighbour, some 10 ms, has a sound time. */
enum { CLOSE_CYCLES = 1 << 24 };

/* See step_is_wild(). */
enum { WILD_MARGIN = 7, WILD_NEIGHBOURS = 64, WILD_FACTOR = 8 };

/* The file is taken as a ring, which it is if a cyclic chunk wrapped. */
typedef struct {
    SharkSurvey *survey;
    BlockReader *blocks;
    uint64_t count;
    Piece piece; /* the latest; without a source before the first */
} Scan;

static inline void note(SharkSurvey *survey, SharkRecord record)
{
    static const bool is_work[SHARK_CODES] = {[SHARK_ACTIVATE] = true,
                                              [SHARK_END_CYCLE] = true,
                                              [SHARK_LOCK] = true,
                                              [SHARK_WAIT] = true};
    survey->idle_works |= is_work[shark_code(&record)] & (record.par1 == SHARK_IDLE_CONTEXT);
    survey->stops |= shark_code(&record) == SHARK_STOP;
    bool gives_pid =
        record.type == SHARK_ID || record.type == SHARK_CREATE || record.type == SHARK_END;
    if (G_LIKELY(!gives_pid) || !shark_is_context(record.par1))
        return;
    SharkIdentity *identity = &survey->identities[record.par1 / SHARK_CONTEXT_STEP];
    if (!identity->found || record.cycles < identity->cycles)
        *identity = (SharkIdentity){.cycles = record.cycles,
                                    .pid = record.par2,
                                    .found = true,
                                    .predates = record.type != SHARK_CREATE};
}

/* Whether a record carries on from the time `last`, without leaping over the next one. */
static inline bool carries_on(uint64_t last, SharkRecord record, SharkRecord next)
{
    return shark_code(&record) != SHARK_EMPTY && shark_follows(last, record.cycles) &&
           !(next.cycles < record.cycles && last < next.cycles);
}

static bool is_borne_out(Scan *scan, uint64_t index, SharkRecord record)
{
    unsigned agreed = 0;
    for (uint64_t i = 1; i <= WITNESSES && agreed < WITNESSES_NEEDED; i++) {
        SharkRecord witness = shark_record_get(scan->blocks, (index + i) % scan->count);
        agreed += shark_is_plausible(&witness) && shark_follows(record.cycles, witness.cycles);
    }
    return agreed == WITNESSES_NEEDED;
}

static uint64_t magnitude(int64_t step)
{
    return step < 0 ? -(uint64_t)step : (uint64_t)step;
}

/* The step in time from the record at `index` to the next one, around the ring. */
static int64_t step_after(const Scan *scan, uint64_t index)
{
    uint64_t from = shark_record_peek(scan->blocks, index % scan->count).cycles;
    uint64_t to = shark_record_peek(scan->blocks, (index + 1) % scan->count).cycles;
    return (int64_t)(to - from);
}

/* Whether the step after record `index` looks corrupt, and is far longer than the steps that
 * precede it (`direction` -1) or follow it (+1). */
static bool step_is_wild(const Scan *scan, uint64_t index, int direction)
{
    int64_t step = step_after(scan, index);
    if (!time_step_is_wild(step, WILD_MARGIN))
        return false;
    for (uint64_t i = 1; i <= MIN(WILD_NEIGHBOURS, scan->count - 2); i++) {
        int64_t other = step_after(scan, direction < 0 ? index + scan->count - i : index + i);
        /* Further away, a fall of the clock is where the ring closes. */
        if ((other > 0 || i == 1) && magnitude(other) > magnitude(step) / WILD_FACTOR)
            return false;
    }
    return true;
}

/* The oldest and the newest record of a file have a neighbour in time on one side only. */
static bool has_wild_time(const Scan *scan, uint64_t index)
{
    uint64_t before = index + scan->count - 1;
    return scan->count > 2 && (uint64_t)step_after(scan, before) >= CLOSE_CYCLES &&
           (uint64_t)step_after(scan, index) >= CLOSE_CYCLES &&
           (step_is_wild(scan, before, -1) || step_is_wild(scan, index, 1));
}

static bool starts_piece(Scan *scan, uint64_t index)
{
    SharkRecord record = shark_record_get(scan->blocks, index);
    if (has_wild_time(scan, index))
        return false;
    SharkRecord next = shark_record_get(scan->blocks, (index + 1) % scan->count);
    if (index == 0 && record.type == SHARK_START && scan->count > 1)
        return is_borne_out(scan, index, record) || !is_borne_out(scan, 1, next);
    if (carries_on(scan->piece.last, record, next) && shark_is_plausible(&record))
        return true;
    bool stands_out = scan->piece.source && shark_follows(scan->piece.last, next.cycles) &&
                      (record.cycles < scan->piece.last || record.cycles > next.cycles);
    return !stands_out && shark_code(&record) != SHARK_EMPTY && is_borne_out(scan, index, record);
}

static void add_piece(Scan *scan, const Piece *piece)
{
    scan->piece = *piece;
    scan->survey->count += piece->end - piece->start;
    pieces_add(scan->survey->pieces, piece);
}

/* All later times depend on a rate, so its record is kept, with the time of a neighbour. */
static void begin_damage(Scan *scan, uint64_t index)
{
    const Source *source = scan->blocks->source;
    Location location = shark_location(source, index);
    diag_add(source->diag, DIAG_DAMAGE, &location,
             "a record or more is corrupt; what cannot be placed in time is left out");
    SharkRecord record = shark_record_get(scan->blocks, index);
    if (!shark_gives_rate(&record) || (index == 0 && record.type != SHARK_START))
        return;
    uint64_t cycles = index > 0 ? scan->piece.last : shark_record_get(scan->blocks, 1).cycles;
    add_piece(
        scan,
        &(Piece){
            .source = source, .start = index, .end = index + 1, .first = cycles, .last = cycles});
}

static void scan_piece(Scan *scan, uint64_t start)
{
    BlockReader *blocks = scan->blocks;
    SharkRecord record = shark_record_get(blocks, start);
    Piece piece = {.source = blocks->source,
                   .start = start,
                   .first = record.cycles,
                   .after_gap =
                       start > scan->piece.end || (start > 0 && record.cycles < scan->piece.last),
                   .starts_trace = shark_code(&record) == SHARK_START};
    SharkRecord next = shark_record_get(blocks, start + 1);
    uint64_t end = start;
    uint64_t pause = 0; /* before the latest record, whose time may yet prove wild */
    uint64_t longest = scan->survey->longest_pause;
    piece.last = record.cycles;
    do {
        note(scan->survey, record);
        longest = MAX(longest, pause);
        pause = shark_code(&record) == SHARK_START ? 0 : record.cycles - piece.last;
        piece.last = record.cycles;
        record = next;
        next = shark_record_get(blocks, ++end + 1);
        if (end % PROGRESS_STEP == 0)
            diag_advance(blocks->source->diag, (uint64_t)PROGRESS_STEP * SHARK_RECORD_SIZE);
    } while (end < scan->count && carries_on(piece.last, record, next));
    if (end - 1 > start && has_wild_time(scan, end - 1)) {
        piece.last = shark_record_get(blocks, --end - 1).cycles;
        pause = 0;
    }
    scan->survey->longest_pause = MAX(longest, pause);
    piece.end = end;
    add_piece(scan, &piece);
}

static void scan_file(SharkSurvey *survey, BlockReader *blocks)
{
    const Source *source = blocks->source;
    Scan scan = {.survey = survey, .blocks = blocks, .count = source->size / SHARK_RECORD_SIZE};
    if (scan.count > 0)
        scan.piece.last = shark_record_get(blocks, scan.count - 1).cycles;
    for (uint64_t index = 0; index < scan.count && !diag_failed(source->diag);) {
        if (starts_piece(&scan, index)) {
            scan_piece(&scan, index);
            index = scan.piece.end;
        } else if (index++ == scan.piece.end) {
            begin_damage(&scan, scan.piece.end);
        }
    }
    Location location = shark_location(source, scan.count);
    if (source->size % SHARK_RECORD_SIZE != 0)
        diag_add(source->diag, DIAG_DAMAGE, &location,
                 "the file ends with %u of a record's 16 bytes, which are left out",
                 (unsigned)(source->size % SHARK_RECORD_SIZE));
}

SharkSurvey *shark_survey_new(ReadContext *context, const GPtrArray *inputs)
{
    Diagnostics *diag = context->diag;
    g_autoptr(SharkSurvey) survey = g_new0(SharkSurvey, 1);
    survey->sources = g_new(Source, inputs->len);
    survey->pieces = g_sequence_new(g_free);
    diag_step(diag, "surveying", inputs_size(inputs));
    for (guint i = 0; i < inputs->len && !diag_failed(diag); i++) {
        survey->sources[i] = source_open(inputs->pdata[i], context->files, diag);
        g_auto(BlockReader) blocks = block_reader_open(&survey->sources[i], SHARK_BLOCK_SIZE);
        scan_file(survey, &blocks);
    }
    if (survey->count == 0)
        diag_fail(diag, T2P_ERROR_FAILED, "%s: the trace has no events",
                  ((const Input *)inputs->pdata[0])->path);
    if (!diag_failed(diag))
        shark_check_chunks(survey, context->files, diag);
    return diag_failed(diag) ? NULL : g_steal_pointer(&survey);
}

void shark_survey_free(SharkSurvey *survey)
{
    g_sequence_free(survey->pieces);
    g_free(survey->sources);
    g_free(survey);
}
