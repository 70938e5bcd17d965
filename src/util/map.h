/* A hash table from 64-bit numbers to pointers, with linear probing. It is for lookups made once
 * per event, where GHashTable's calls through function pointers would cost more than the rest of
 * the work. It takes no lock, and does not own its values. */
#ifndef UTIL_MAP_H
#define UTIL_MAP_H

#include <glib.h>
#include <stdint.h>

typedef struct {
    uint64_t key;
    void *value; /* NULL in a free slot */
} MapSlot;

/* All zeros is an empty map. */
typedef struct {
    MapSlot *slots;
    size_t capacity, count;
    unsigned shift;
} Map;

/* `key` must be absent, and `value` not NULL. */
void map_add(Map *map, uint64_t key, void *value);
/* For these two functions, `key` may be present or absent. */
void map_set(Map *map, uint64_t key, void *value);
void map_remove(Map *map, uint64_t key);

/* The values, in no useful order. The caller frees the array. */
GPtrArray *map_values(const Map *map);

/* Empties the map, passing each value to `free_value` unless that is NULL. */
void map_clear(Map *map, GDestroyNotify free_value);

static inline size_t map_home(const Map *map, uint64_t key)
{
    return (size_t)((key * 0x9e3779b97f4a7c15U) >> map->shift);
}

/* The slot that holds `key`, or else the free one where it belongs. */
static inline MapSlot *map_slot(const Map *map, uint64_t key)
{
    size_t i = map_home(map, key);
    while (map->slots[i].key != key && map->slots[i].value)
        i = (i + 1) & (map->capacity - 1);
    return &map->slots[i];
}

static inline void *map_get(const Map *map, uint64_t key)
{
    return map->count ? map_slot(map, key)->value : NULL;
}

/* Prefetches the slot that a lookup of `key` will read first. */
static inline void map_prefetch(const Map *map, uint64_t key)
{
    if (map->count)
        __builtin_prefetch(&map->slots[map_home(map, key)]);
}

#endif
