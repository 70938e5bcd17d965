/* Brings the pages of a stream into memory, in blocks. While one block is in use, an idle thread
 * of the crew reads and unpacks the next. */
#ifndef READ_FTRACE_FEED_H
#define READ_FTRACE_FEED_H

#include "parallel/future.h"
#include "read/ftrace/file.h"

/* A page is its time, a long with its size and these flags, and its entries. */
#define DAT_PAGE_LOST (UINT32_C(1) << 31)
#define DAT_PAGE_COUNTED (UINT32_C(1) << 30)

/* So many pages follow each one in its block, except at the end of the stream. */
enum { DAT_PAGES_AHEAD = 2 };

typedef struct {
    uint8_t *bytes;
    size_t size;   /* whole pages, unless the stream is cut */
    size_t usable; /* the pages past this start the next block too */
    size_t capacity;
    uint64_t offset; /* in the file: of the first page, or of the first new chunk */
    bool last;
    bool cut; /* the stream should have gone on */
} DatBlock;

typedef struct {
    const DatFile *file;
    const DatStream *stream;
    FutureQueue *loader;
    DatBlock block, ahead;
    Future future; /* loads `ahead` */
    DatScan scan;
    int64_t chunks; /* still to come, by the count that the stream starts with */
} DatFeed;

/* A feed without a loader is for a glance: it reads little, and reports no damage. Free a
 * loader before clearing its feeds. */
void dat_feed_init(DatFeed *feed, const DatFile *file, const DatStream *stream,
                   FutureQueue *loader);
void dat_feed_clear(DatFeed *feed);

/* Replaces `block`, which must not be the last. */
void dat_feed_turn(DatFeed *feed);

#endif
