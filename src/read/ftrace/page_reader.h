/* Loads the ring-buffer pages of one stream in blocks, and decompresses them if necessary. While
 * one block is in use, an idle thread of the pool prepares the next. A DatCursor owns the reader
 * and calls it from one thread. */
#ifndef READ_FTRACE_PAGE_READER_H
#define READ_FTRACE_PAGE_READER_H

#include "input/readahead.h"
#include "read/ftrace/file.h"

/* A page holds its time, then a long with its size and these flags, then its entries. */
#define DAT_PAGE_LOST (UINT32_C(1) << 31)
#define DAT_PAGE_COUNTED (UINT32_C(1) << 30)

/* Every page is followed by this many more in the same block, except at the end of the stream, so
 * that its time can be checked against theirs. */
enum { DAT_PAGES_AHEAD = 2 };

typedef struct {
    const uint8_t *bytes;
    size_t size;     /* whole pages, unless the stream is truncated */
    size_t usable;   /* the pages past this are also the start of the next block */
    uint64_t offset; /* in the file: of the first page, or of the first new chunk */
    bool last;
    bool truncated; /* it is the last block, and the stream should have continued */
} DatBlock;

typedef struct {
    const DatFile *file;
    const DatStream *stream;
    FutureQueue *queue;
    Readahead *readahead; /* NULL if the stream is empty */
    DatBlock block;
    /* These belong to the thread that fills the next block: */
    ByteCursor bytes;
    int64_t chunks; /* still to come, according to the count that the stream starts with */
    size_t tail;    /* how much the next block repeats of the one before it */
    bool truncated;
} DatPageReader;

/* A NULL `queue` is for a quick look at the stream: blocks are then small and read on demand, and
 * damage is not reported. Otherwise the queue must outlive the reader, which must not move. */
void dat_page_reader_init(DatPageReader *reader, const DatFile *file, const DatStream *stream,
                          FutureQueue *queue);
void dat_page_reader_clear(DatPageReader *reader);

/* Replaces `block`, which must not be the last, with the next one. */
void dat_page_reader_next(DatPageReader *reader);

#endif
