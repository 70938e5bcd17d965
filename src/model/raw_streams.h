/* The raw events of --dump, as they pass from the readers to the dump writer.
 *
 * A reader declares a stream for each source of events, such as a file or a thread. It appends each
 * event as a RECORD_RAW whose key is the time and whose track is the stream's number. The rest of
 * the record means whatever the stream's format function wants. Text is made only after sorting. */
#ifndef MODEL_RAW_STREAMS_H
#define MODEL_RAW_STREAMS_H

#include "model/record.h"

/* Appends the event's name, and then a tab and NAME=VALUE for each field. Any thread may call
 * it. */
typedef void (*RawFormat)(const void *data, const Record *record, GString *out);

typedef struct {
    RawFormat format;
    const void *data; /* the reader's; it is not closed until the dump is written */
} RawStream;

typedef struct {
    GArray *streams;
    GPtrArray *names; /* of the streams */
    GString *heading; /* lines that begin with # */
} RawStreams;

RawStreams *raw_streams_new(void);
void raw_streams_free(RawStreams *raw);

/* These two are for the main thread. Names and comments are clean text. The first returns the
 * stream's number. */
uint32_t raw_streams_add(RawStreams *raw, const char *name, RawFormat format, const void *data);
void raw_streams_comment(RawStreams *raw, const char *format, ...) G_GNUC_PRINTF(2, 3);

#endif
