/* Chooses the tracks that a chart shows, and their order. */
#ifndef WRITE_SVG_CHOICE_H
#define WRITE_SVG_CHOICE_H

#include "model/schema.h"

/* Returns the tracks to draw, grouped by process. These are all state tracks, or only the first of
 * each container if there are many. For a trace without states, they are the first track of named
 * events of each container. The caller frees the array, and the schema owns the tracks. */
GPtrArray *choose_tracks(const Schema *schema);

static inline bool track_has_named_events(const Track *track)
{
    return track->type->kind == TYPE_EVENT && track->type->format == EVENT_NAMED;
}

#endif
