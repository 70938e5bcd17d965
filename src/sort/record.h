/* What the sorter orders: a 24-byte head and up to RECORD_MAX_WORDS of data.
 *
 * The sorter reads only `key`, `words` and whether `kind` is RECORD_NONE. The comments give the
 * meaning in the event model; a RECORD_RAW's members mean what its maker wants. */
#ifndef SORT_RECORD_H
#define SORT_RECORD_H

#include <stdbool.h>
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
    union {
        struct {
            uint64_t words : 11;
            uint64_t kind : 4;
            uint64_t ends_task : 1; /* the state that this one follows was a task */
            uint64_t track : 24;
            uint64_t value : 24;
        };
        uint64_t packed;
    };
    int64_t number;
    uint64_t data[];
} Record;

_Static_assert(sizeof(Record) == 24, "every event pays for each byte of the head");

static inline size_t record_size(const Record *record)
{
    return sizeof(Record) + record->words * sizeof(uint64_t);
}

/* Were the step computed, each load of a walk would wait for the last. The empty statement keeps it
 * a branch, which the processor runs ahead of. */
static inline Record *record_next(const Record *record)
{
    if (__builtin_expect(record->words == 0, 1))
        return (Record *)record + 1;
    __asm__ volatile("");
    return (Record *)((const char *)record + record_size(record));
}

/* Compilers store bit-fields piecemeal and load them back, which stalls for longer than all else
 * that an event costs. So the word that holds them is put together here. */
static inline void record_init(Record *record, size_t words, int64_t key, RecordKind kind,
                               bool ends_task, uint32_t track, uint32_t value, int64_t number)
{
    uint64_t fields[] = {words & RECORD_MAX_WORDS, (unsigned)kind & RECORD_KIND_MASK, ends_task,
                         track & RECORD_ID_MASK, value & RECORD_ID_MASK};
#if __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__
    uint64_t word =
        fields[0] | fields[1] << 11 | fields[2] << 15 | fields[3] << 16 | fields[4] << 40;
#else
    uint64_t word =
        fields[0] << 53 | fields[1] << 49 | fields[2] << 48 | fields[3] << 24 | fields[4];
#endif
    record->key = key;
    record->packed = word;
    record->number = number;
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
