/* The unit that the sorter orders: a 24-byte head, followed by up to RECORD_MAX_WORDS words of
 * data.
 *
 * The sorter reads only `key`, `words`, and whether `kind` is RECORD_NONE. The other members are
 * the payload, and mean what the producer of the record wants. They are named after their use in
 * the event model, which model/record.h describes. */
#ifndef SORT_RECORD_H
#define SORT_RECORD_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#define RECORD_NONE 0U /* the record has been withdrawn, and the sorter drops it */
#define RECORD_RAW 1U  /* the payload is private to the record's producer */

enum { RECORD_ID_MASK = (1 << 24) - 1, RECORD_MAX_WORDS = (1 << 11) - 1, RECORD_KIND_MASK = 15 };

typedef struct {
    int64_t key;
    union {
        struct {
            uint64_t words : 11; /* the length of `data` */
            uint64_t kind : 4;
            uint64_t flag : 1;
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

/* If the step were computed from `words`, each load of a loop over records would wait for the one
 * before it. The empty asm statement keeps the test a branch, which the processor predicts. */
static inline Record *record_next(const Record *record)
{
    if (__builtin_expect(record->words == 0, 1))
        return (Record *)record + 1;
    __asm__ volatile("");
    return (Record *)((const char *)record + record_size(record));
}

/* Compilers store bit-fields one at a time and reload the word in between, which stalls for longer
 * than the rest of an event takes. So the word is assembled here and stored once. */
static inline void record_init(Record *record, size_t words, int64_t key, unsigned kind, bool flag,
                               uint32_t track, uint32_t value, int64_t number)
{
    uint64_t fields[] = {words & RECORD_MAX_WORDS, kind & RECORD_KIND_MASK, flag,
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

/* Copies `record` down to `target`, which may overlap it. Returns the byte after the copy. */
static inline char *record_move(char *target, const Record *record)
{
    size_t size = record_size(record);
    if (size == sizeof(Record))
        memmove(target, record, sizeof(Record));
    else
        memmove(target, record, size);
    return target + size;
}

/* The number of words that hold `size` bytes. */
static inline size_t record_words(size_t size)
{
    return (size + sizeof(uint64_t) - 1) / sizeof(uint64_t);
}

/* For a loop over sorted records. They come from many runs and lie far apart in memory, so this
 * prefetches a later one. */
static inline const Record *records_at(const Record *const *records, size_t count, size_t index)
{
    enum { PREFETCH_DISTANCE = 24 };
    if (index + PREFETCH_DISTANCE < count)
        __builtin_prefetch(&records[index + PREFETCH_DISTANCE]->packed);
    return records[index];
}

#endif
