/* Paje, within what both ViTE and pj_dump accept. The event numbers and the order of fields are
 * those of starpu_fxt_tool, on which scripts depend. */
#ifndef WRITE_PAJE_PAJE_H
#define WRITE_PAJE_PAJE_H

#include "util/text_pool.h"
#include "write/writer.h"

enum {
    LINE_LENGTH_MAX = 4095, /* ViTE stops reading at a longer line */
    NAME_LENGTH_MAX = 3000
};

typedef struct {
    const Text *place; /* "\tCONTAINER\tTYPE\t", or the other way round for events and links */
    const Type *type;
    const char *id_prefix;
} PajeTrack;

typedef struct {
    Output *output;
    const Schema *schema;
    TextPool *pool;
    PajeTrack *tracks;       /* by id */
    const Text **containers; /* aliases, by id */
    const Text **values;     /* what stands for each in a record, by index */
    GString *footer;
} Paje;

/* Fills in the tables and the footer. Returns the header. */
GString *paje_define(Paje *paje);

/* Clean text as one token of at most `limit` bytes, which must be at least 8. */
char *paje_put_quoted(char *p, const char *text, size_t length, size_t limit);

/* The same for a whole name, keeping names that are cut short apart. */
const Text *paje_name(TextPool *pool, const char *name);

#endif
