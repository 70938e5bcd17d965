/* An input format. A reader fills the schema and the records through state machines, and knows no
 * writer. Failures go to the report. */
#ifndef READ_READER_H
#define READ_READER_H

#include "read/dump.h"

typedef struct {
    const char *name;
    const char *description;

    /* From the first 4 KiB of a file. Readers are asked in the order of src/formats.c. */
    bool (*recognises)(const uint8_t *head, size_t length);

    /* `inputs` are the Inputs in this format, at least one. */
    void (*read)(T2pConversion *conversion, const GPtrArray *inputs);
    void (*dump)(T2pConversion *conversion, const GPtrArray *inputs, Dump *dump);

    /* The library that this build lacks for the format, or NULL. It is then only recognised. */
    const char *lacks;

    /* `read` runs its shards through shards_run(), so that a team can share them. */
    bool distributed;
    bool renames; /* it uses schema_rename(), so rows cannot be chosen by name as they come */

    FileNames names;
} Reader;

extern const Reader fxt_reader, ftrace_reader, hpctoolkit_reader, ovni_reader, shark_reader;

#endif
