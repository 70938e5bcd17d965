#include "read/shark/survey.h"

/* After a break in time, so many of the next records must bear a record out. */
enum { WITNESSES = 4, WITNESSES_NEEDED = 2, PROGRESS_STEP = 1 << 16 };

/* The file is taken as a ring, which it is if a cyclic chunk wrapped. */
typedef struct {
    SharkSurvey *survey;
    Reel *reel;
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
    bool gives_pid =
        record.type == SHARK_ID || record.type == SHARK_CREATE || record.type == SHARK_END;
    if (G_LIKELY(!gives_pid) || !shark_is_context(record.par1))
        return;
    SharkIdentity *identity = &survey->identities[record.par1 / SHARK_CONTEXT_STEP];
    if (!identity->found || record.cycles < identity->cycles)
        *identity = (SharkIdentity){record.cycles, record.par2, true, record.type != SHARK_CREATE};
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
        SharkRecord witness = reel_record(scan->reel, (index + i) % scan->count);
        agreed += shark_is_plausible(&witness) && shark_follows(record.cycles, witness.cycles);
    }
    return agreed == WITNESSES_NEEDED;
}

static bool starts_piece(Scan *scan, uint64_t index)
{
    SharkRecord record = reel_record(scan->reel, index);
    SharkRecord next = reel_record(scan->reel, (index + 1) % scan->count);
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
    const Source *source = scan->reel->source;
    Place place = shark_place(source, index);
    report_add(source->report, REPORT_DAMAGE, &place,
               "a record or more is corrupt; what cannot be placed in time is left out");
    SharkRecord record = reel_record(scan->reel, index);
    if (!shark_gives_rate(&record) || (index == 0 && record.type != SHARK_START))
        return;
    uint64_t cycles = index > 0 ? scan->piece.last : reel_record(scan->reel, 1).cycles;
    add_piece(scan, &(Piece){source, index, index + 1, cycles, .last = cycles});
}

static void scan_piece(Scan *scan, uint64_t start)
{
    Reel *reel = scan->reel;
    SharkRecord record = reel_record(reel, start);
    Piece piece = {reel->source, start, .first = record.cycles,
                   .after_gap =
                       start > scan->piece.end || (start > 0 && record.cycles < scan->piece.last),
                   .starts_trace = shark_code(&record) == SHARK_START};
    SharkRecord next = reel_record(reel, start + 1);
    uint64_t end = start;
    do {
        note(scan->survey, record);
        piece.last = record.cycles;
        record = next;
        next = reel_record(reel, ++end + 1);
        if (end % PROGRESS_STEP == 0)
            report_advance(reel->source->report, (uint64_t)PROGRESS_STEP * SHARK_RECORD_SIZE);
    } while (end < scan->count && carries_on(piece.last, record, next));
    piece.end = end;
    add_piece(scan, &piece);
}

static void scan_file(SharkSurvey *survey, Reel *reel)
{
    const Source *source = reel->source;
    Scan scan = {survey, reel, .count = source->size / SHARK_RECORD_SIZE};
    if (scan.count > 0)
        scan.piece.last = reel_record(reel, scan.count - 1).cycles;
    for (uint64_t index = 0; index < scan.count && !report_failed(source->report);) {
        if (starts_piece(&scan, index)) {
            scan_piece(&scan, index);
            index = scan.piece.end;
        } else if (index++ == scan.piece.end) {
            begin_damage(&scan, scan.piece.end);
        }
    }
    Place place = shark_place(source, scan.count);
    if (source->size % SHARK_RECORD_SIZE != 0)
        report_add(source->report, REPORT_DAMAGE, &place,
                   "the file ends with %u of a record's 16 bytes, which are left out",
                   (unsigned)(source->size % SHARK_RECORD_SIZE));
}

SharkSurvey *shark_survey_new(T2pConversion *conversion, const GPtrArray *inputs)
{
    Report *report = conversion->report;
    g_autoptr(SharkSurvey) survey = g_new0(SharkSurvey, 1);
    g_autofree Reel *reel = g_new0(Reel, 1);
    survey->sources = g_new(Source, inputs->len);
    survey->pieces = g_sequence_new(g_free);
    report_step(report, "surveying", inputs_size(inputs));
    for (guint i = 0; i < inputs->len && !report_failed(report); i++) {
        survey->sources[i] = source_open(inputs->pdata[i], conversion->files, report);
        reel_open(reel, &survey->sources[i]);
        scan_file(survey, reel);
    }
    if (survey->count == 0)
        report_fail(report, T2P_ERROR_FAILED, "%s: the trace has no events",
                    ((const Input *)inputs->pdata[0])->path);
    return report_failed(report) ? NULL : g_steal_pointer(&survey);
}

void shark_survey_free(SharkSurvey *survey)
{
    g_sequence_free(survey->pieces);
    g_free(survey->sources);
    g_free(survey);
}
