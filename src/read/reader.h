/* An input format. A reader fills the schema and the records through state machines, and knows no
 * writer. Failures go to the report. */
#ifndef READ_READER_H
#define READ_READER_H

#include "conversion.h"

typedef struct {
    const char *name;
    const char *description;

    /* From the first bytes of a file. */
    bool (*recognises)(const uint8_t *head, size_t length);

    /* `inputs` are the Inputs in this format, at least one. */
    void (*read)(T2pConversion *conversion, const GPtrArray *inputs);
    void (*dump)(T2pConversion *conversion, const GPtrArray *inputs, Output *output);
} Reader;

extern const Reader fxt_reader;

#endif
