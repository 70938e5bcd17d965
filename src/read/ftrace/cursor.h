/* Walks the ring-buffer pages of one stream. Times never go back. What is corrupt is reported, and
 * becomes a gap, as do the events that the kernel lost. */
#ifndef READ_FTRACE_CURSOR_H
#define READ_FTRACE_CURSOR_H

#include "read/ftrace/feed.h"

#define DAT_NEVER INT64_MAX

/* An event, or a gap if it has no bytes. They last until the cursor moves. */
typedef struct {
    int64_t time; /* nanoseconds; a gap starts at the event before it */
    DatBytes data;
    const DatStream *stream;
    int64_t resumed; /* when a gap ends, or DAT_NEVER */
    uint64_t lost;   /* the events in a gap, or 0 if that is unknown */
} DatEvent;

typedef struct {
    DatEvent event;
    const uint8_t *next, *end; /* the entries left in the page */
    int64_t clock;             /* these three as recorded */
    int64_t page_time;         /* negative before the first page */
    int64_t ceiling;           /* a later time in this page is corrupt */
    int64_t origin;
    size_t next_page; /* in the block */
    bool partial;     /* the file ends within this page */
    bool in_gap, uncounted;
    uint64_t lost;
    DatFeed feed;
} DatCursor;

/* Times count from `origin`, and are not negative. */
void dat_cursor_init(DatCursor *cursor, const DatFile *file, const DatStream *stream,
                     FutureQueue *loader, int64_t origin);
void dat_cursor_clear(DatCursor *cursor);

/* Moves `event` on, or returns false. */
bool dat_cursor_next(DatCursor *cursor);

/* Where the cursor is in the file; in compressed data, roughly. */
uint64_t dat_cursor_offset(const DatCursor *cursor);

/* The time of the file's first event, or DAT_NEVER. Sets the first time of each buffer. */
int64_t dat_first_time(DatFile *file);

#endif
