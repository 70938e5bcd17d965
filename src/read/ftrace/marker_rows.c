#include "read/ftrace/marker_rows.h"

/* A track holds either 64-bit integers or numbers with decimals. To choose, the first values of a
 * counter are held back until one has a fraction, or until there are so many. */
enum { HELD_VALUES_MAX = 4096, FRACTION_UNIT = 1000000 };

typedef struct {
    int64_t time, number;
} HeldValue;

/* The rows that one name has in one process. Slices that overlap each take a row. */
typedef struct {
    Container *counter_row;
    Track *counter;  /* NULL while its values are held back */
    GArray *held;    /* HeldValues */
    bool is_large;   /* a held value is too large for a track with decimals */
    Map open;        /* Tracks by cookie */
    GPtrArray *free; /* Tracks */
    unsigned rows;
} Marked;

static const Text *row_name(LinuxScene *scene, const Marker *marker)
{
    return text_pool_name(scene->pool, marker->row.start, MIN(marker->row.length, DAT_NAME_MAX));
}

static Marked *find_marked(LinuxScene *scene, const Marker *marker)
{
    uint64_t key = (uint64_t)row_name(scene, marker)->index << 32 | (uint32_t)marker->pid;
    Marked *marked = map_get(&scene->marked, key);
    if (!marked) {
        marked = g_new(Marked, 1);
        *marked = (Marked){.free = g_ptr_array_new()};
        map_add(&scene->marked, key, marked);
    }
    return marked;
}

/* Under the first thread of the process. The second row of a slice is called "name (2)". */
static Container *add_row(LinuxScene *scene, const Marker *marker, unsigned serial)
{
    const char *name = row_name(scene, marker)->bytes;
    g_autofree char *numbered = serial > 1 ? g_strdup_printf("%s (%u)", name, serial) : NULL;
    return linux_add_row(scene, LINUX_MARKED, linux_thread(scene, marker->pid)->row,
                         numbered ? numbered : name, 0);
}

static void release_values(LinuxScene *scene, Marked *marked, LinuxType type)
{
    g_autoptr(GArray) held = g_steal_pointer(&marked->held);
    marked->counter = linux_add_track(scene, marked->counter_row, type);
    for (guint i = 0; i < held->len; i++) {
        HeldValue value = g_array_index(held, HeldValue, i);
        emitter_level(&scene->emitter, marked->counter, value.time,
                      value.number * (type == LINUX_FRACTION ? FRACTION_UNIT : 1));
    }
}

/* Sets the counter to the nearest value that its track can hold. Returns whether that is exact. */
static bool set_counter(LinuxScene *scene, Track *track, int64_t time, const Marker *marker)
{
    int64_t level = marker->number;
    bool exact = true;
    if (track->type->decimals == 0 && marker->is_fraction) {
        level = (level + (level < 0 ? -FRACTION_UNIT : FRACTION_UNIT) / 2) / FRACTION_UNIT;
        exact = false;
    } else if (track->type->decimals > 0 && !marker->is_fraction &&
               __builtin_mul_overflow(marker->number, FRACTION_UNIT, &level)) {
        level = marker->number < 0 ? -INT64_MAX : INT64_MAX;
        exact = false;
    }
    if (!exact)
        diag_add(scene->schema->diag, DIAG_WARNING, scene->emitter.location,
                 "a value of the counter %s is rounded; a point event has it in full",
                 track->container->name);
    emitter_level(&scene->emitter, track, time, level);
    return exact;
}

bool linux_marker_count(LinuxScene *scene, int64_t time, const Marker *marker)
{
    Marked *marked = find_marked(scene, marker);
    if (!marked->counter_row) {
        marked->counter_row = add_row(scene, marker, 1);
        marked->held = g_array_new(FALSE, FALSE, sizeof(HeldValue));
    }
    if (marked->held && (marker->is_fraction || marked->held->len == HELD_VALUES_MAX))
        release_values(scene, marked,
                       marker->is_fraction && !marked->is_large ? LINUX_FRACTION : LINUX_COUNTER);
    if (!marked->held)
        return set_counter(scene, marked->counter, time, marker);
    int64_t scaled;
    marked->is_large |= __builtin_mul_overflow(marker->number, FRACTION_UNIT, &scaled);
    g_array_append_vals(marked->held, &(HeldValue){.time = time, .number = marker->number}, 1);
    return true;
}

bool linux_marker_finish(LinuxScene *scene, int64_t time, const Marker *marker)
{
    Marked *marked = find_marked(scene, marker);
    Track *track = map_get(&marked->open, (uint64_t)marker->number);
    if (!track)
        return false;
    emitter_clear(&scene->emitter, track, time);
    map_remove(&marked->open, (uint64_t)marker->number);
    g_ptr_array_add(marked->free, track);
    return true;
}

bool linux_marker_start(LinuxScene *scene, int64_t time, const Marker *marker)
{
    linux_marker_finish(scene, time, marker);
    Marked *marked = find_marked(scene, marker);
    Track *track =
        marked->free->len
            ? g_ptr_array_remove_index(marked->free, marked->free->len - 1)
            : linux_add_track(scene, add_row(scene, marker, ++marked->rows), LINUX_ASYNC);
    map_add(&marked->open, (uint64_t)marker->number, track);
    emitter_set(&scene->emitter, track, time,
                linux_value(scene, LINUX_ASYNC, marker->name.start, marker->name.length));
    return true;
}

static void marked_free(void *data)
{
    Marked *marked = data;
    map_clear(&marked->open, NULL);
    g_ptr_array_unref(marked->free);
    g_free(marked);
}

void linux_marker_rows_finish(LinuxScene *scene)
{
    g_autoptr(GPtrArray) all = map_values(&scene->marked);
    for (guint i = 0; i < all->len; i++)
        if (((Marked *)all->pdata[i])->held)
            release_values(scene, all->pdata[i], LINUX_COUNTER);
    map_clear(&scene->marked, marked_free);
}
