/* Fast formatting without printf. Call text_reserve() on a GString, chain put_* calls, which
 * each return the next free byte, and finish with text_commit(). The put_* functions may
 * overwrite up to TEXT_SLACK bytes past what they return, because copying a fixed size is far
 * cheaper than copying an exact one. */
#ifndef UTIL_TEXT_H
#define UTIL_TEXT_H

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

enum {
    TEXT_SLACK = 64,
    NUMBER_ROOM = 24, /* enough bytes for any number that these functions format */
    NS_PER_MS = 1000000,
    MS_DECIMALS = 6
};

/* Replaces an empty name in formats that do not allow one. put_clean() never produces it. */
#define EMPTY_NAME "\\x00"

/* Immutable text, readable TEXT_SLACK bytes past its start. Made by a TextPool. */
typedef struct {
    uint32_t length;
    uint32_t index; /* for text_pool_at() */
    char bytes[];
} Text;

/* Caches the digits of the last whole millisecond, which consecutive times usually share.
 * Initialise it to zeros; each thread needs its own. */
typedef struct {
    uint64_t floor, ceiling;
    size_t length;
    char digits[NUMBER_ROOM + TEXT_SLACK];
} TimeCache;

extern const char text_triples[1001][4];

void text_grow(GString *out, size_t room);
void time_cache_move(TimeCache *time_cache, uint64_t time);
char *put_large(char *p, uint64_t number);

/* `number` divided by 10^decimals, with every decimal. */
char *put_fixed(char *p, int64_t number, unsigned decimals);

/* Uses 15 significant digits, or 17 if 15 do not round-trip. It ignores the locale. */
char *put_real(char *p, double real);

/* Lower case, with leading zeros up to `width`. */
char *put_hex(char *p, uint64_t number, unsigned width);

/* Turns any bytes into one line of valid UTF-8. Control characters and invalid bytes become
 * \xNN, and different names stay different. Needs room for 4 * `length` bytes. */
char *put_clean(char *p, const char *raw, size_t length);

/* put_clean() into a new string. */
char *text_clean(const char *raw);

/* The longest prefix of valid UTF-8 `text` that fits `limit` bytes and splits no character. */
size_t text_prefix(const char *text, size_t length, size_t limit);

static inline char *text_reserve(GString *out, size_t room)
{
    if (G_UNLIKELY(out->len + room + TEXT_SLACK >= out->allocated_len))
        text_grow(out, room);
    return out->str + out->len;
}

static inline void text_commit(GString *out, char *end)
{
    *end = '\0';
    out->len = (size_t)(end - out->str);
}

static inline char *put_bytes(char *p, const char *bytes, size_t length)
{
    memcpy(p, bytes, length);
    return p + length;
}

static inline char *put_string(char *p, const char *string)
{
    return put_bytes(p, string, strlen(string));
}

static inline char *put_char(char *p, char c)
{
    *p = c;
    return p + 1;
}

static inline char *put_text(char *p, const Text *text)
{
    size_t length = text->length;
    if (G_LIKELY(length <= 32))
        memcpy(p, text->bytes, 32);
    else if (length <= TEXT_SLACK)
        memcpy(p, text->bytes, TEXT_SLACK);
    else
        memcpy(p, text->bytes, length);
    return p + length;
}

static inline char *put_six_digits(char *p, uint32_t number)
{
    memcpy(p, text_triples[number / 1000], 4);
    memcpy(p + 3, text_triples[number % 1000], 4);
    return p + 6;
}

static inline char *put_unsigned(char *p, uint64_t number)
{
    if (number >= 1000)
        return put_large(p, number);
    size_t zeros = (size_t)(number < 10) + (size_t)(number < 100);
    memcpy(p, (const char *)text_triples + 4 * number + zeros, 4);
    return p + 3 - zeros;
}

static inline char *put_signed(char *p, int64_t number)
{
    if (number >= 0)
        return put_unsigned(p, (uint64_t)number);
    return put_unsigned(put_char(p, '-'), -(uint64_t)number);
}

static inline char *put_whole_ms(char *p, TimeCache *time_cache, uint64_t time)
{
    if (G_UNLIKELY(time < time_cache->floor || time >= time_cache->ceiling))
        time_cache_move(time_cache, time);
    memcpy(p, time_cache->digits, 16);
    return p + time_cache->length;
}

/* A time in nanoseconds, not negative, as milliseconds with six decimals. */
static inline char *put_ms(char *p, TimeCache *time_cache, int64_t time)
{
    p = put_char(put_whole_ms(p, time_cache, (uint64_t)time), '.');
    return put_six_digits(p, (uint32_t)((uint64_t)time - time_cache->floor));
}

/* The same time, in nanoseconds. */
static inline char *put_ns(char *p, TimeCache *time_cache, int64_t time)
{
    if (G_UNLIKELY(time < NS_PER_MS))
        return put_unsigned(p, (uint64_t)time);
    p = put_whole_ms(p, time_cache, (uint64_t)time);
    return put_six_digits(p, (uint32_t)((uint64_t)time - time_cache->floor));
}

#endif
