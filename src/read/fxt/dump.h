#ifndef READ_FXT_DUMP_H
#define READ_FXT_DUMP_H

#include "read/dump.h"
#include "read/fxt/codes.h"
#include "read/fxt/cursor.h"

/* The program that wrote the files. */
typedef struct {
    const char *name;
    /* NULL for a code that it does not know. May itself be NULL. */
    const FxtMeaning *(*meaning)(const void *data, const FxtEvent *event);
    const void *data;
} FxtProducer;

/* Lists every record of the FxtFiles, in time order. */
void fxt_dump(T2pConversion *conversion, const GPtrArray *files, const FxtProducer *producer,
              Dump *dump);

#endif
