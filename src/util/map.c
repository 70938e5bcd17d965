#include "util/map.h"

enum { FIRST_BITS = 5 };

static void map_grow(Map *map)
{
    Map old = *map;
    map->shift = old.capacity ? old.shift - 1 : 64 - FIRST_BITS;
    map->capacity = (size_t)1 << (64 - map->shift);
    map->slots = g_new0(MapSlot, map->capacity);
    for (size_t i = 0; i < old.capacity; i++)
        if (old.slots[i].value)
            *map_slot(map, old.slots[i].key) = old.slots[i];
    g_free(old.slots);
}

void map_add(Map *map, uint64_t key, void *value)
{
    if (2 * map->count >= map->capacity)
        map_grow(map);
    *map_slot(map, key) = (MapSlot){.key = key, .value = value};
    map->count++;
}

void map_set(Map *map, uint64_t key, void *value)
{
    if (map_get(map, key))
        map_slot(map, key)->value = value;
    else
        map_add(map, key, value);
}

void map_remove(Map *map, uint64_t key)
{
    if (!map_get(map, key))
        return;
    size_t mask = map->capacity - 1;
    size_t hole = (size_t)(map_slot(map, key) - map->slots);
    /* Move up the entries that the hole would cut off from their home slot. */
    for (size_t i = (hole + 1) & mask; map->slots[i].value; i = (i + 1) & mask) {
        if (((i - map_home(map, map->slots[i].key)) & mask) >= ((i - hole) & mask)) {
            map->slots[hole] = map->slots[i];
            hole = i;
        }
    }
    map->slots[hole] = (MapSlot){0};
    map->count--;
}

GPtrArray *map_values(const Map *map)
{
    GPtrArray *values = g_ptr_array_sized_new((guint)map->count);
    for (size_t i = 0; i < map->capacity; i++)
        if (map->slots[i].value)
            g_ptr_array_add(values, map->slots[i].value);
    return values;
}

void map_clear(Map *map, GDestroyNotify free_value)
{
    for (size_t i = 0; free_value && i < map->capacity; i++)
        if (map->slots[i].value)
            free_value(map->slots[i].value);
    g_free(map->slots);
    *map = (Map){0};
}
