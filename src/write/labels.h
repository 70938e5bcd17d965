/* Names for containers in outputs that have no tree to tell them apart by. */
#ifndef WRITE_LABELS_H
#define WRITE_LABELS_H

#include "model/schema.h"
#include "util/text.h"

/* By container id, for those of the frozen schema: its name, after its parent's label and a slash
 * if others have that name too. No two labels are equal. */
GPtrArray *labels_new(const Schema *schema);

static inline const char *label_of(const GPtrArray *labels, const Container *container)
{
    return labels->pdata[container->id];
}

/* The nearest process that holds it, or else the top of its tree. */
const Container *container_process(const Container *container);

/* The state track that tells what it is doing, or NULL. */
const Track *container_states(const Container *container);

static inline const char *visible_name(const char *name)
{
    return *name ? name : EMPTY_NAME;
}

#endif
