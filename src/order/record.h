/* What the sorter orders: a 24-byte head and up to RECORD_MAX_WORDS of data.
 *
 * The sorter reads only `key`, `words` and whether `kind` is RECORD_NONE. The comments give the
 * meaning in the event model; a RECORD_RAW's members mean what its maker wants. */
#ifndef ORDER_RECORD_H
#define ORDER_RECORD_H

#include <stddef.h>
#include <stdint.h>
#include <string.h>

typedef enum {
    RECORD_NONE, /* withdrawn */
    RECORD_RAW,
    /* States. `value` is what the track shows from `key` until `number`; 0 is nothing. */
    RECORD_SET, /* replaces the only state of the stack */
    RECORD_PUSH,
    RECORD_POP,
    /* A point event. It has a `value` if its type is named, and else a `number`. */
    RECORD_EVENT,
    /* Counters. Writers get only levels, in `number`: see model/levels.h. */
    RECORD_LEVEL,
    RECORD_ADD,
    /* `value` is the container at this end, `number` the time of the other. See LinkData. */
    RECORD_LINK_START,
    RECORD_LINK_END,
    /* A channel takes the value `number`. If `value` is not 0, so does the track with
     * the id before that. */
    RECORD_CHANNEL
} RecordKind;

enum { RECORD_ID_MASK = (1 << 24) - 1, RECORD_MAX_WORDS = (1 << 11) - 1, RECORD_KIND_MASK = 15 };

typedef struct {
    int64_t key; /* nanoseconds since the start of the trace */
    uint64_t words : 11;
    uint64_t kind : 4;
    uint64_t ends_task : 1; /* the state that this one follows was a task */
    uint64_t track : 24;
    uint64_t value : 24;
    int64_t number;
    uint64_t data[];
} Record;

_Static_assert(sizeof(Record) == 24, "every event pays for each byte of the head");

static inline size_t record_size(const Record *record)
{
    return sizeof(Record) + record->words * sizeof(uint64_t);
}

static inline Record *record_next(const Record *record)
{
    return (Record *)((const char *)record + record_size(record));
}

/* Copies `record` to `place`, which is not after it. Returns the place that follows. */
static inline char *record_move(char *place, const Record *record)
{
    size_t size = record_size(record);
    if (size == sizeof(Record))
        memmove(place, record, sizeof(Record));
    else
        memmove(place, record, size);
    return place + size;
}

/* How many words hold `size` bytes. */
static inline size_t record_words(size_t size)
{
    return (size + sizeof(uint64_t) - 1) / sizeof(uint64_t);
}

#endif
