/* Text written to trace_marker, in the convention of Android's atrace:
 *
 *     B|pid|name    E    C|pid|name|value    S|pid|name|cookie    F|pid|name|cookie
 */
#include "read/ftrace/handlers.h"

/* The rows that one name has in one process. Slices that overlap each take a row. */
typedef struct {
    Track *counter;
    Map open;        /* Tracks by cookie */
    GPtrArray *free; /* Tracks */
    unsigned rows;
} Marked;

typedef struct {
    int32_t pid;
    const char *name;
    size_t length;
    int64_t number;
} Marker;

static bool parse_integer(const char *start, const char *end, int64_t *number)
{
    while (start < end && *start == ' ')
        start++;
    bool negative = start < end && *start == '-';
    start += start < end && (negative || *start == '+');
    *number = 0;
    for (const char *p = start; p < end; p++)
        if (!g_ascii_isdigit(*p) || __builtin_mul_overflow(*number, 10, number) ||
            __builtin_add_overflow(*number, negative ? '0' - *p : *p - '0', number))
            return false;
    return start < end;
}

/* From "pid|name", or from "pid|name|number" if `numbered`. A name can hold bars. */
static bool parse_marker(const char *start, const char *end, bool numbered, Marker *marker)
{
    const char *bar = memchr(start, '|', (size_t)(end - start));
    int64_t pid;
    if (!bar || !parse_integer(start, bar, &pid) || pid < 0 || pid > INT32_MAX)
        return false;
    *marker = (Marker){(int32_t)pid, bar + 1, .length = (size_t)(end - bar - 1)};
    if (!numbered)
        return true;
    const char *number = end;
    while (number[-1] != '|')
        number--;
    marker->length = number == marker->name ? 0 : (size_t)(number - 1 - marker->name);
    return number != marker->name && parse_integer(number, end, &marker->number);
}

static const Text *name_of(LinuxScene *scene, const Marker *marker)
{
    return pool_name(scene->pool, marker->name, MIN(marker->length, DAT_NAME_MOST));
}

static Marked *find_marked(LinuxScene *scene, const Marker *marker)
{
    uint64_t key = (uint64_t)name_of(scene, marker)->index << 32 | (uint32_t)marker->pid;
    Marked *marked = map_get(&scene->marked, key);
    if (!marked) {
        marked = g_new(Marked, 1);
        *marked = (Marked){.free = g_ptr_array_new()};
        map_add(&scene->marked, key, marked);
    }
    return marked;
}

/* Under the first thread of the process. The second row of a slice is called "name (2)". */
static Track *add_row(LinuxScene *scene, const Marker *marker, LinuxType type, unsigned serial)
{
    const char *name = name_of(scene, marker)->bytes;
    g_autofree char *numbered = serial > 1 ? g_strdup_printf("%s (%u)", name, serial) : NULL;
    Container *row = linux_add_row(scene, LINUX_MARKED, linux_thread(scene, marker->pid)->row,
                                   numbered ? numbered : name, 0);
    return linux_add_track(scene, row, type);
}

static bool count(LinuxScene *scene, int64_t time, const Marker *marker)
{
    Marked *marked = find_marked(scene, marker);
    if (!marked->counter)
        marked->counter = add_row(scene, marker, LINUX_COUNTER, 1);
    machine_level(&scene->machine, marked->counter, time, marker->number);
    return true;
}

static bool finish_slice(LinuxScene *scene, int64_t time, const Marker *marker)
{
    Marked *marked = find_marked(scene, marker);
    Track *track = map_get(&marked->open, (uint64_t)marker->number);
    if (!track)
        return false;
    machine_clear(&scene->machine, track, time);
    map_remove(&marked->open, (uint64_t)marker->number);
    g_ptr_array_add(marked->free, track);
    return true;
}

static bool start_slice(LinuxScene *scene, int64_t time, const Marker *marker)
{
    finish_slice(scene, time, marker);
    Marked *marked = find_marked(scene, marker);
    Track *track = marked->free->len ? g_ptr_array_steal_index(marked->free, marked->free->len - 1)
                                     : add_row(scene, marker, LINUX_ASYNC, ++marked->rows);
    map_add(&marked->open, (uint64_t)marker->number, track);
    machine_set(&scene->machine, track, time,
                linux_value(scene, LINUX_ASYNC, marker->name, marker->length));
    return true;
}

static Track *slices_of(LinuxScene *scene, const LinuxEvent *event)
{
    return linux_thread_track(scene, linux_writer(scene, event), LINUX_SLICE);
}

bool linux_marker(LinuxScene *scene, const LinuxEvent *event)
{
    size_t length;
    const char *text = linux_text(event, 0, &length);
    while (length > 0 && g_ascii_isspace(text[length - 1]))
        length--;
    if (length == 0 || !strchr("BECSF", *text) || (length > 1 && text[1] != '|'))
        return false;
    if (*text == 'E') {
        Track *track = slices_of(scene, event);
        if (track->depth == 0)
            return false;
        machine_pop(&scene->machine, track, event->time);
        return true;
    }
    Marker marker;
    if (length == 1 || !parse_marker(text + 2, text + length, *text != 'B', &marker))
        return false;
    if (*text == 'B') {
        machine_push(&scene->machine, slices_of(scene, event), event->time,
                     linux_value(scene, LINUX_SLICE, marker.name, marker.length));
        return true;
    }
    if (*text == 'C')
        return count(scene, event->time, &marker);
    return (*text == 'S' ? start_slice : finish_slice)(scene, event->time, &marker);
}

static void marked_free(void *data)
{
    Marked *marked = data;
    map_clear(&marked->open, NULL);
    g_ptr_array_unref(marked->free);
    g_free(marked);
}

void linux_markers_clear(LinuxScene *scene)
{
    map_clear(&scene->marked, marked_free);
}
