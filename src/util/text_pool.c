#include "util/text_pool.h"

#include "util/arena.h"
#include "util/map.h"

typedef struct {
    const Text *text;
    size_t length;
    char raw[];
} Name;

struct TextPool {
    Arena arena;
    GPtrArray *texts;
    Map names; /* of Name, by hash; on a collision, the next free key is used */
};

TextPool *text_pool_new(void)
{
    TextPool *pool = g_new0(TextPool, 1);
    pool->texts = g_ptr_array_new();
    g_ptr_array_add(pool->texts, NULL);
    return pool;
}

void text_pool_free(TextPool *pool)
{
    if (!pool)
        return;
    g_ptr_array_unref(pool->texts);
    arena_clear(&pool->arena);
    map_clear(&pool->names, NULL);
    g_free(pool);
}

const Text *text_pool_add(TextPool *pool, const char *bytes, size_t length)
{
    Text *text = arena_allocate(&pool->arena, sizeof(Text) + MAX(length + 1, TEXT_SLACK));
    text->length = (uint32_t)length;
    text->index = pool->texts->len;
    memcpy(text->bytes, bytes, length);
    g_ptr_array_add(pool->texts, text);
    return text;
}

static uint64_t mix(uint64_t hash, uint64_t word)
{
    hash = (hash ^ word) * 0xff51afd7ed558ccdU;
    return hash ^ (hash >> 32);
}

uint64_t name_hash(const char *bytes, size_t length)
{
    uint64_t hash = length;
    uint64_t word;
    for (; length >= sizeof word; bytes += sizeof word, length -= sizeof word) {
        memcpy(&word, bytes, sizeof word);
        hash = mix(hash, GUINT64_FROM_LE(word));
    }
    for (word = 0; length > 0; length--)
        word = word << 8 | (unsigned char)*bytes++;
    return mix(hash, word);
}

static const Text *pool_add_name(TextPool *pool, uint64_t key, const char *raw, size_t length)
{
    g_autofree char *clean = g_malloc(4 * length + 1);
    Name *name = arena_allocate(&pool->arena, sizeof(Name) + length);
    name->text = text_pool_add(pool, clean, (size_t)(put_clean(clean, raw, length) - clean));
    name->length = length;
    memcpy(name->raw, raw, length);
    map_add(&pool->names, key, name);
    return name->text;
}

const Text *text_pool_name(TextPool *pool, const char *raw, size_t length)
{
    for (uint64_t key = name_hash(raw, length);; key++) {
        const Name *name = map_get(&pool->names, key);
        if (!name)
            return pool_add_name(pool, key, raw, length);
        if (name->length == length && memcmp(name->raw, raw, length) == 0)
            return name->text;
    }
}

const Text *text_pool_printf(TextPool *pool, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *bytes = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    return text_pool_add(pool, bytes, strlen(bytes));
}

const Text *text_pool_at(const TextPool *pool, uint32_t index)
{
    return pool->texts->pdata[index];
}
