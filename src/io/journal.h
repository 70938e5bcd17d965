/* A text file that a reader writes as it goes, in parts that follow each other: one for each shard.
 * Shards only note small entries of a fixed size. Idle threads turn those into text as soon as the
 * parts before them are complete; until then they wait in the store. */
#ifndef IO_JOURNAL_H
#define IO_JOURNAL_H

#include "base/crew.h"
#include "io/output.h"
#include "io/store.h"

typedef struct Journal Journal;

/* Appends `count` entries to `out`. `context` is that of their part. Any thread may call it. */
typedef void (*JournalFormat)(const void *context, const void *entries, size_t count, GString *out);

typedef struct {
    char *next, *end, *start;
    Journal *journal;
    const void *context;
    GQueue blocks;
    bool closed;
} JournalPart;

Journal *journal_new(Crew *crew, Store *store, Output *output, JournalFormat format,
                     size_t entry_size);
void journal_free(Journal *journal);

/* Add all parts before writing to any. One thread at a time writes to a part, and closes it. The
 * file is complete once all are closed and the crew is idle. */
JournalPart *journal_add_part(Journal *journal, const void *context);
void journal_part_close(JournalPart *part);
void journal_part_turn(JournalPart *part);

static inline void *journal_entry(JournalPart *part, size_t size)
{
    if (G_UNLIKELY(part->next == part->end))
        journal_part_turn(part);
    part->next += size;
    return part->next - size;
}

/* Notes an entry of `type`, given by its initialisers, unless `part` is NULL. */
#define JOURNAL(part, type, ...) \
    do { \
        if (part) \
            *(type *)journal_entry(part, sizeof(type)) = (type){__VA_ARGS__}; \
    } while (0)

#endif
