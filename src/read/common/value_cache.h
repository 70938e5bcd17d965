/* A shard's own cache of the schema's values. schema_value() takes a lock and hashes a string,
 * which is too slow to do for each event. All zeros is an empty cache; one thread at a time may use
 * it. */
#ifndef READ_COMMON_VALUE_CACHE_H
#define READ_COMMON_VALUE_CACHE_H

#include "model/schema.h"
#include "util/map.h"
#include "util/text_pool.h"

typedef struct {
    Map values;
} ValueCache;

/* `key` is any number that identifies the value to the reader. Returns 0 if it is not cached. */
static inline ValueId value_cache_get(const ValueCache *cache, uint64_t key)
{
    return GPOINTER_TO_UINT(map_get(&cache->values, key));
}

/* Adds `value` to the schema, and caches it under `key`, which must be absent. */
static inline ValueId value_cache_add(ValueCache *cache, uint64_t key, Schema *schema,
                                      const Value *value)
{
    ValueId id = schema_value(schema, value);
    map_add(&cache->values, key, GUINT_TO_POINTER(id));
    return id;
}

/* A key for a value that is identified by its type and a name from text_pool_name(). */
static inline uint64_t value_cache_name_key(const Type *type, const Text *name)
{
    return (uint64_t)type->id << 32 | name->index;
}

static inline void value_cache_clear(ValueCache *cache)
{
    map_clear(&cache->values, NULL);
}

#endif
