/* Lists every record of FxT files for --dump. Each file is one stream and one shard. */
#ifndef READ_FXT_DUMP_H
#define READ_FXT_DUMP_H

#include "read/context.h"
#include "read/fxt/codes.h"
#include "read/fxt/cursor.h"

/* The program that wrote the files. */
typedef struct {
    const char *name;
    /* NULL for a code that it does not know. May itself be NULL. */
    const FxtMeaning *(*meaning)(const void *data, const FxtEvent *event);
    const void *data;
} FxtProducer;

typedef struct FxtDumpStream FxtDumpStream;

/* Declares a stream for each of the FxtFiles, on the main thread. Returns an array, which the
 * caller frees with g_free() once the dump is written. */
FxtDumpStream *fxt_dump_streams_new(const ReadContext *context, const GPtrArray *files,
                                    const FxtProducer *producer);

/* Appends the records of one file. Different files may be read in parallel. */
void fxt_dump_read(const FxtDumpStream *streams, size_t index, RunWriter *records);

#endif
