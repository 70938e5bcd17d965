/* An external merge sort, parallel at both ends.
 *
 * Each producer appends to a lane of its own, in any order, though nearly sorted is cheapest. A
 * full block of a lane is sorted into a run in the store, and indexed in pages. To read, the key
 * axis is cut into slices of similar size, which threads merge side by side.
 *
 * Records come out by key, then by lane, then in the order they went in. The sizes of blocks and
 * slices depend on the records alone, so neither threads nor memory change any result.
 *
 * Nor do processes. In a team, each adds all the lanes, and each lane is written by one of them. */
#ifndef ORDER_SORTER_H
#define ORDER_SORTER_H

#include "base/crew.h"
#include "base/team.h"
#include "io/store.h"
#include "order/record.h"

typedef struct Sorter Sorter;

/* Changes the ids in records from those of the process that made them to those of its team. */
typedef struct Translation Translation;
struct Translation {
    void (*apply)(const Translation *translation, Record *first, const Record *end);
};

typedef struct {
    char *next, *end, *start;
    Sorter *sorter;
    unsigned index; /* in the order of sorter_add_lane() */
    GPtrArray *runs;
    const Translation *translation; /* that its records still need, or NULL */
    /* Records can be changed until their block is sealed. This is called just before. */
    void (*before_seal)(void *data);
    void *data;
} Lane;

/* Sees each block of a lane before it is sorted and stored, on the lane's thread. It may change the
 * records from `start` to `next`, and drop some by moving the others down. */
typedef void (*Sieve)(void *data, Lane *lane);

/* A counter's level or a stack's depth, as the slices of other processes have left it. */
typedef struct {
    uint64_t track, number;
} Carried;

typedef struct {
    size_t index; /* a process's slices count from 0, and are started in that order */
    const Record **records;
    size_t count;
    GString *text; /* scratch space of this thread */
    const Carried *carried;
    size_t carried_count;
} Slice;

typedef void (*SliceVisitor)(void *data, Slice *slice);

/* What a team does together before and after each round, in which each visits a few slices. */
typedef struct {
    void (*before)(void *data, Slice *const *slices, size_t count);
    void (*after)(void *data);
} Meetings;

typedef enum {
    SLICES_SERIAL = 1,     /* visit one slice after the other, on the calling thread */
    SLICES_WHOLE_KEYS = 2, /* keep the records of one key in one slice, however many */
    SLICES_LAST = 4        /* release the records along the way; they cannot be read again */
} SliceFlags;

Sorter *sorter_new(Crew *crew, Store *store, Report *report);
void sorter_free(Sorter *sorter);

/* Makes it the team's, all of which must then finish it and read it together. */
void sorter_share(Sorter *sorter, Team *team);

/* Takes `translation`, which may be NULL, for the lanes added since the last call. */
void sorter_translate(Sorter *sorter, Translation *translation);
void lane_translate(const Lane *lane, void *records, size_t size);

/* The crew's leader adds lanes. One thread at a time writes to a lane, and closes it. */
Lane *sorter_add_lane(Sorter *sorter);
void lane_close(Lane *lane);
void lane_turn(Lane *lane);

/* For the leader, while no lane is being written. `sieve` may be NULL. */
void sorter_set_sieve(Sorter *sorter, Sieve sieve, void *data);

/* For the leader, when all lanes are closed: passes what is stored through the sieve. */
void sorter_sift(Sorter *sorter);

/* For the leader to call once, when all lanes are closed: how many records there are. */
uint64_t sorter_finish(Sorter *sorter);
uint64_t sorter_count(const Sorter *sorter);

/* Visits all records in order, and advances the report by their number. Of a team, only the first
 * process visits them. */
void sorter_read(Sorter *sorter, SliceFlags flags, SliceVisitor visit, void *data);

/* The same, but with `meetings` each process visits its share. A team of one holds none. */
void sorter_spread(Sorter *sorter, SliceFlags flags, SliceVisitor visit, const Meetings *meetings,
                   void *data);

/* For a loop over all of them. With many lanes they lie far apart, so it fetches later ones. */
static inline const Record *slice_record(const Slice *slice, size_t index)
{
    enum { AHEAD = 24 };
    if (index + AHEAD < slice->count)
        __builtin_prefetch(&slice->records[index + AHEAD]->packed);
    return slice->records[index];
}

/* Room for a record with `words` of data. */
static inline Record *lane_reserve(Lane *lane, size_t words)
{
    size_t size = sizeof(Record) + words * sizeof(uint64_t);
    if (G_UNLIKELY((size_t)(lane->end - lane->next) < size))
        lane_turn(lane);
    Record *record = (Record *)lane->next;
    lane->next += size;
    return record;
}

/* A new record, whose data the caller fills. */
static inline Record *lane_append(Lane *lane, size_t words, int64_t key, RecordKind kind,
                                  uint32_t track, uint32_t value, int64_t number)
{
    Record *record = lane_reserve(lane, words);
    record_init(record, words, key, kind, false, track, value, number);
    return record;
}

static inline Record *lane_copy(Lane *lane, const Record *record)
{
    return memcpy(lane_append(lane, record->words, 0, RECORD_NONE, 0, 0, 0), record,
                  record_size(record));
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Sorter, sorter_free)

#endif
