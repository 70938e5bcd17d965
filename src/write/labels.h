/* Unique labels for containers, for outputs that show a flat list of rows instead of the container
 * tree.
 *
 * All functions need a frozen schema. They only read it, so any thread may call them. */
#ifndef WRITE_LABELS_H
#define WRITE_LABELS_H

#include "model/schema.h"
#include "util/text.h"

/* Returns the label of each visible container, indexed by container id. A label is the container's
 * name. If other containers have that name too, it is "PARENT_LABEL/NAME", and if that is still
 * ambiguous, " #N" is appended. The caller frees the array, which owns the strings. */
GPtrArray *labels_new(const Schema *schema);

static inline const char *label_of(const GPtrArray *labels, const Container *container)
{
    return labels->pdata[container->id];
}

/* Returns the process that is or contains the container, or the root of its tree if there is
 * none. */
const Container *container_process(const Container *container);

/* Returns the container's primary state track, which shows what it is doing, or NULL. */
const Track *container_states(const Container *container);

/* Returns a placeholder for an empty name, and any other name unchanged. */
static inline const char *visible_name(const char *name)
{
    return *name ? name : EMPTY_NAME;
}

#endif
