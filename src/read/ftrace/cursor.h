/* Decodes the ring-buffer pages of one stream into events whose times never decrease. Events that
 * the kernel lost become a gap. So does corrupt data, which is also reported. The caller owns the
 * cursor, must not move it in memory, and uses it from one thread. */
#ifndef READ_FTRACE_CURSOR_H
#define READ_FTRACE_CURSOR_H

#include "read/ftrace/page_reader.h"

#define DAT_NEVER INT64_MAX

/* An event, or a gap if it has no bytes. The bytes are valid until the cursor advances. */
typedef struct {
    int64_t time; /* in nanoseconds; a gap starts at the event before it */
    DatBytes data;
    const DatStream *stream;
    int64_t resumed; /* when a gap ends, or DAT_NEVER */
    uint64_t lost;   /* the events in a gap, or 0 if that is unknown */
} DatEvent;

typedef struct {
    DatEvent event;
    const uint8_t *next, *end; /* the entries left in the page */
    int64_t clock;             /* these three are in the trace clock's own units */
    int64_t page_time;         /* negative before the first page */
    int64_t ceiling;           /* a later time in this page is corrupt */
    int64_t origin;
    size_t next_page; /* in the block */
    bool partial;     /* the file ends within this page */
    bool in_gap, uncounted;
    uint64_t lost;
    DatPageReader reader;
} DatCursor;

/* Times count from `origin`, and are not negative. See dat_page_reader_init() for `queue`. */
void dat_cursor_init(DatCursor *cursor, const DatFile *file, const DatStream *stream,
                     FutureQueue *queue, int64_t origin);
void dat_cursor_clear(DatCursor *cursor);

/* Advances `event`. Returns false at the end of the stream. */
bool dat_cursor_next(DatCursor *cursor);

/* The offset of the cursor in the file. It is approximate in compressed data. */
uint64_t dat_cursor_offset(const DatCursor *cursor);

/* The time of the file's first event, or DAT_NEVER. Sets the first time of each buffer. */
int64_t dat_first_time(DatFile *file);

#endif
