/* Owns Texts. One thread adds to a pool; any thread may read the Texts, which never move. */
#ifndef UTIL_TEXT_POOL_H
#define UTIL_TEXT_POOL_H

#include "util/text.h"

typedef struct TextPool TextPool;

TextPool *text_pool_new(void);
void text_pool_free(TextPool *pool);

/* The cleaned form (see put_clean) of a name from a trace. Equal names give one Text. */
const Text *text_pool_name(TextPool *pool, const char *raw, size_t length);

/* These add a new Text, without cleaning it or looking for an equal one. */
const Text *text_pool_add(TextPool *pool, const char *bytes, size_t length);
const Text *text_pool_printf(TextPool *pool, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* For the adding thread only. No Text has index 0, which gives NULL. */
const Text *text_pool_at(const TextPool *pool, uint32_t index);

/* A hash that is the same on every host and in every run. */
uint64_t name_hash(const char *bytes, size_t length);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(TextPool, text_pool_free)

#endif
