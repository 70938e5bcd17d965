/* The functions that turn the entries of model/starpu_tables.h into the text of each side file.
 * They keep no state, and several threads call them at once. */
#ifndef WRITE_STARPU_FILES_FORMAT_H
#define WRITE_STARPU_FILES_FORMAT_H

#include "model/starpu_tables.h"

enum { ENTRY_ROOM = 1024 }; /* for all of an entry but its names */

typedef struct {
    const char *header, *footer; /* may be NULL */
    /* For a table of entries; see DeferredTarget. */
    void (*format)(const void *context, const void *entries, size_t count, GString *out);
    size_t entry_size;
} StarpuSideFormat;

extern const StarpuSideFormat states_format, dag_format, data_format, messages_format, queue_format,
    papi_format, activity_format, distribution_format, page_format;

/* tasks.rec: appends the records of a batch of updates to its text. `contexts` holds the
 * StarpuSideContext of each shard. */
void tasks_format(const GPtrArray *contexts, SortedBatch *batch);

/* Milliseconds with nine decimals, as some of these files have them. */
static inline char *put_long_ms(char *p, TimeCache *time_cache, int64_t time)
{
    return put_string(put_ms(p, time_cache, time), "000");
}

/* Lines of a .rec file. `key` includes its colon and blank. */
static inline char *put_signed_line(char *p, const char *key, int64_t number)
{
    return put_char(put_signed(put_string(p, key), number), '\n');
}

static inline char *put_unsigned_line(char *p, const char *key, uint64_t number)
{
    return put_char(put_unsigned(put_string(p, key), number), '\n');
}

static inline char *put_hex_line(char *p, const char *key, uint64_t number)
{
    return put_char(put_hex(put_string(p, key), number, 1), '\n');
}

static inline char *put_text_line(char *p, const char *key, const Text *text)
{
    return text ? put_char(put_text(put_string(p, key), text), '\n') : p;
}

static inline char *put_job_line(char *p, const char *key, const Text *prefix, uint64_t job)
{
    return put_char(put_unsigned(put_text(put_string(p, key), prefix), job), '\n');
}

static inline size_t text_length(const Text *text)
{
    return text ? text->length : 0;
}

#endif
