/* Chooses the tracks that a chart shows, and their order. */
#ifndef WRITE_SVG_CHOICE_H
#define WRITE_SVG_CHOICE_H

#include "model/schema.h"

/* Process by process: the state tracks, or only the first of each container if they are many. A
 * trace without states gives the first track of named events of each container. */
GPtrArray *choose_tracks(const Schema *schema);

static inline bool track_has_named_events(const Track *track)
{
    return track->type->kind == TYPE_EVENT && track->type->format == EVENT_NAMED;
}

#endif
