/* Internal interface of the Paje writer, whose output both ViTE and pj_dump accept. The event
 * numbers and the order of fields are those of starpu_fxt_tool, because scripts depend on them.
 *
 * paje_define() fills in the PajeWriter on the main thread. After that it is read-only, so that
 * threads can format batches in parallel. Its pool owns all rendered text. */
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
    const Text *target; /* "\tCONTAINER\tTYPE\t"; the type comes first for events and links */
    const Type *type;
    const char *id_prefix, *key_prefix;
} PajeTrack;

typedef struct {
    Output *output;
    const Schema *schema;
    TextPool *pool;
    PajeTrack *tracks;         /* by id */
    const Text **containers;   /* aliases, by id */
    const Text **values;       /* by index: the alias or quoted name that records use */
    const char **type_aliases; /* by id */
    uint32_t *layout_events;   /* by id: the number of its event definition */
    GString *footer;
} PajeWriter;

/* These two fill in `type_aliases` and `layout_events`. */
void paje_name_types(PajeWriter *paje);
void paje_number_layouts(PajeWriter *paje);

/* Returns how many fields of a layout get their own column. The remaining fields share one last
 * column, as NAME=VALUE pairs separated by spaces. */
static inline size_t paje_own_fields(const Layout *layout)
{
    return layout->count <= PAJE_FIELDS_MAX ? layout->count : PAJE_FIELDS_MAX - 1;
}

/* Returns unique column names that are valid in an event definition. Free with g_strfreev(). */
char **paje_field_names(const Layout *layout);

/* Fills in the lookup tables and the footer. Returns the header, which the caller frees. */
GString *paje_define(PajeWriter *paje);

/* Writes clean text as one quoted token, truncated to `limit` bytes. `limit` must be at least 8. */
char *paje_put_quoted(char *p, const char *text, size_t length, size_t limit);

/* Returns a name as a quoted token, which `pool` owns. A name that is too long is truncated and
 * ends in a hash of the whole name, so that different names stay different. */
const Text *paje_name(TextPool *pool, const char *name);

#endif
