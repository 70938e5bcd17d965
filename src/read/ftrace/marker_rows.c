#include "read/ftrace/marker_rows.h"

/* A track holds either 64-bit integers or numbers with decimals. To choose between them, the first
 * values of a counter are held back until one has a fraction, or until there are
 * HELD_VALUES_MAX. */
enum { HELD_VALUES_MAX = 4096, FRACTION_UNIT = 1000000 };

typedef struct {
    int64_t time, number;
} LinuxHeldValue;

/* The rows that one name has in one process. Slices that overlap each take a row. */
typedef struct {
    Container *counter_row;
    Track *counter;  /* NULL while its values are held back */
    GArray *held;    /* LinuxHeldValues */
    bool is_large;   /* a held value is too large for a track with decimals */
    Map open;        /* Tracks by cookie */
    GPtrArray *free; /* Tracks */
    unsigned rows;
} LinuxMarkerRows;

static const Text *row_name(LinuxInterpreter *interpreter, const LinuxMarker *marker)
{
    return text_pool_name(interpreter->pool, marker->row.start,
                          MIN(marker->row.length, DAT_NAME_MAX));
}

static LinuxMarkerRows *find_marked(LinuxInterpreter *interpreter, const LinuxMarker *marker)
{
    uint64_t key = (uint64_t)row_name(interpreter, marker)->index << 32 | (uint32_t)marker->pid;
    LinuxMarkerRows *marked = map_get(&interpreter->marked, key);
    if (!marked) {
        marked = g_new(LinuxMarkerRows, 1);
        *marked = (LinuxMarkerRows){.free = g_ptr_array_new()};
        map_add(&interpreter->marked, key, marked);
    }
    return marked;
}

/* Adds a row under the main thread of the process. A slice's second row is called "name (2)". */
static Container *add_row(LinuxInterpreter *interpreter, const LinuxMarker *marker, unsigned serial)
{
    const char *name = row_name(interpreter, marker)->bytes;
    g_autofree char *numbered = serial > 1 ? g_strdup_printf("%s (%u)", name, serial) : NULL;
    return linux_add_row(interpreter, LINUX_MARKED, linux_thread(interpreter, marker->pid)->row,
                         numbered ? numbered : name, 0);
}

static void release_values(LinuxInterpreter *interpreter, LinuxMarkerRows *marked,
                           LinuxTypeIndex type)
{
    g_autoptr(GArray) held = g_steal_pointer(&marked->held);
    marked->counter = linux_add_track(interpreter, marked->counter_row, type);
    for (guint i = 0; i < held->len; i++) {
        LinuxHeldValue value = g_array_index(held, LinuxHeldValue, i);
        emitter_level(interpreter->emitter, marked->counter, value.time,
                      value.number * (type == LINUX_FRACTION ? FRACTION_UNIT : 1));
    }
}

/* Sets the counter to the nearest value that its track can hold. Returns whether that is exact. */
static bool set_counter(LinuxInterpreter *interpreter, Track *track, int64_t time,
                        const LinuxMarker *marker)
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
        diag_add(interpreter->schema->diag, DIAG_WARNING, interpreter->emitter->location,
                 "a value of the counter %s is rounded; a point event has it in full",
                 track->container->name);
    emitter_level(interpreter->emitter, track, time, level);
    return exact;
}

bool linux_marker_count(LinuxInterpreter *interpreter, int64_t time, const LinuxMarker *marker)
{
    LinuxMarkerRows *marked = find_marked(interpreter, marker);
    if (!marked->counter_row) {
        marked->counter_row = add_row(interpreter, marker, 1);
        marked->held = g_array_new(FALSE, FALSE, sizeof(LinuxHeldValue));
    }
    if (marked->held && (marker->is_fraction || marked->held->len == HELD_VALUES_MAX))
        release_values(interpreter, marked,
                       marker->is_fraction && !marked->is_large ? LINUX_FRACTION : LINUX_COUNTER);
    if (!marked->held)
        return set_counter(interpreter, marked->counter, time, marker);
    int64_t scaled;
    marked->is_large |= __builtin_mul_overflow(marker->number, FRACTION_UNIT, &scaled);
    g_array_append_vals(marked->held, &(LinuxHeldValue){.time = time, .number = marker->number}, 1);
    return true;
}

bool linux_marker_finish(LinuxInterpreter *interpreter, int64_t time, const LinuxMarker *marker)
{
    LinuxMarkerRows *marked = find_marked(interpreter, marker);
    Track *track = map_get(&marked->open, (uint64_t)marker->number);
    if (!track)
        return false;
    emitter_clear(interpreter->emitter, track, time);
    map_remove(&marked->open, (uint64_t)marker->number);
    g_ptr_array_add(marked->free, track);
    return true;
}

bool linux_marker_start(LinuxInterpreter *interpreter, int64_t time, const LinuxMarker *marker)
{
    linux_marker_finish(interpreter, time, marker);
    LinuxMarkerRows *marked = find_marked(interpreter, marker);
    Track *track = marked->free->len
                       ? g_ptr_array_remove_index(marked->free, marked->free->len - 1)
                       : linux_add_track(interpreter, add_row(interpreter, marker, ++marked->rows),
                                         LINUX_ASYNC);
    map_add(&marked->open, (uint64_t)marker->number, track);
    emitter_set(interpreter->emitter, track, time,
                linux_value(interpreter, LINUX_ASYNC, marker->name.start, marker->name.length));
    return true;
}

static void marked_free(void *data)
{
    LinuxMarkerRows *marked = data;
    map_clear(&marked->open, NULL);
    g_ptr_array_unref(marked->free);
    g_free(marked);
}

void linux_marker_rows_finish(LinuxInterpreter *interpreter)
{
    g_autoptr(GPtrArray) all = map_values(&interpreter->marked);
    for (guint i = 0; i < all->len; i++)
        if (((LinuxMarkerRows *)all->pdata[i])->held)
            release_values(interpreter, all->pdata[i], LINUX_COUNTER);
    map_clear(&interpreter->marked, marked_free);
}
