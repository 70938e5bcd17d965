/* Paje, within what both ViTE and pj_dump accept. The event numbers and the order of fields are
 * those of starpu_fxt_tool, on which scripts depend. */
#ifndef WRITE_PAJE_PAJE_H
#define WRITE_PAJE_PAJE_H

#include "util/text_pool.h"
#include "write/writer.h"

enum {
    LINE_LENGTH_MAX = 4095, /* ViTE stops reading at a longer line */
    NAME_LENGTH_MAX = 3000,
PAJE_FIELDS_MAX = 13 /* pj_dump takes 20 tokens on a line, of which a link has 7 */
};

typedef struct {
    const Text *place; /* "\tCONTAINER\tTYPE\t", or the other way round for events and links */
    const Type *type;
    const char *id_prefix, *key_prefix;
} PajeTrack;

typedef struct {
    Output *output;
    const Schema *schema;
    TextPool *pool;
    PajeTrack *tracks;       /* by id */
    const Text **containers; /* aliases, by id */
    const Text **values;     /* what stands for each in a record, by index */
    const char **type_aliases; /* by id */
uint32_t *layout_events; /* by id: the number of its event definition */
GString *footer;
} Paje;

/* These two fill in `type_aliases` and `layout_events`. */
void paje_name_types(Paje *paje);
void paje_number_layouts(Paje *paje);

/* How many fields of a layout get a column of their own. Any others share one further column, as
 * NAME=VALUE between blanks. */
static inline size_t paje_own_fields(const Layout *layout)
{
    return layout->count <= PAJE_FIELDS_MAX ? layout->count : PAJE_FIELDS_MAX - 1;
}

/* The names of those columns, as words that are safe in an event definition. */
char **paje_field_names(const Layout *layout);

/* Fills in the tables and the footer. Returns the header. */
GString *paje_define(Paje *paje);

/* Clean text as one token of at most `limit` bytes, which must be at least 8. */
char *paje_put_quoted(char *p, const char *text, size_t length, size_t limit);

/* The same for a whole name, keeping names that are cut short apart. */
const Text *paje_name(TextPool *pool, const char *name);

#endif
