#include "write/svg/choice.h"

#include "write/labels.h"

enum { DETAILED_MAX = 256 };

static bool has_states(const Track *track)
{
    return track->type->kind == TYPE_STATE;
}

static GPtrArray *find_tracks(const Schema *schema, bool (*wanted)(const Track *), bool first_only)
{
    GPtrArray *found = g_ptr_array_new();
    for (guint i = 0; i < schema->sorted_containers->len; i++) {
        const GPtrArray *tracks = ((const Container *)schema->sorted_containers->pdata[i])->tracks;
        guint before = found->len;
        for (guint j = 0; j < tracks->len && !(first_only && found->len > before); j++)
            if (wanted(tracks->pdata[j]))
                g_ptr_array_add(found, tracks->pdata[j]);
    }
    return found;
}

/* Sorts by process, then by container type. `data` maps container ids to their sorted positions. */
static int track_compare(const void *left, const void *right, void *data)
{
    const guint *positions = data;
    const Container *a = (*(const Track *const *)left)->container;
    const Container *b = (*(const Track *const *)right)->container;
    guint first = positions[container_process(a)->id];
    guint second = positions[container_process(b)->id];
    if (first != second)
        return first < second ? -1 : 1;
    return (a->type->order > b->type->order) - (a->type->order < b->type->order);
}

GPtrArray *choose_tracks(const Schema *schema)
{
    GPtrArray *tracks = find_tracks(schema, has_states, false);
    guint count = tracks->len;
    if (count == 0 || count > DETAILED_MAX) {
        g_ptr_array_unref(tracks);
        tracks = find_tracks(schema, count ? has_states : track_has_named_events, true);
    }
    g_autofree guint *positions = g_new(guint, schema->containers->len);
    for (guint i = 0; i < schema->sorted_containers->len; i++)
        positions[((const Container *)schema->sorted_containers->pdata[i])->id] = i;
    g_ptr_array_sort_with_data(tracks, track_compare, positions);
    return tracks;
}
