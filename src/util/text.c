#include "util/text.h"

#define UNITS(p) p "0", p "1", p "2", p "3", p "4", p "5", p "6", p "7", p "8", p "9"
#define TENS(p) \
    UNITS(p "0"), UNITS(p "1"), UNITS(p "2"), UNITS(p "3"), UNITS(p "4"), UNITS(p "5"), \
        UNITS(p "6"), UNITS(p "7"), UNITS(p "8"), UNITS(p "9")

const char text_triples[1001][4] = {TENS("0"), TENS("1"), TENS("2"), TENS("3"), TENS("4"),
                                    TENS("5"), TENS("6"), TENS("7"), TENS("8"), TENS("9")};

static const char hex_digits[] = "0123456789abcdef";

void text_grow(GString *out, size_t room)
{
    size_t length = out->len;
    g_string_set_size(out, length + room + TEXT_SLACK);
    g_string_truncate(out, length);
}

void time_cache_move(TimeCache *time_cache, uint64_t time)
{
    uint64_t ms = time / NS_PER_MS;
    time_cache->floor = ms * NS_PER_MS;
    time_cache->ceiling = time_cache->floor + NS_PER_MS;
    time_cache->length = (size_t)(put_unsigned(time_cache->digits, ms) - time_cache->digits);
}

char *put_large(char *p, uint64_t number)
{
    if (number >= 1000000)
        return put_six_digits(put_unsigned(p, number / 1000000), (uint32_t)(number % 1000000));
    p = put_unsigned(p, number / 1000);
    memcpy(p, text_triples[number % 1000], 4);
    return p + 3;
}

char *put_fixed(char *p, int64_t number, unsigned decimals)
{
    if (decimals == 0)
        return put_signed(p, number);
    uint64_t size = (uint64_t)number;
    if (number < 0) {
        p = put_char(p, '-');
        size = -size;
    }
    if (decimals == 6)
        return put_six_digits(put_char(put_unsigned(p, size / 1000000), '.'),
                              (uint32_t)(size % 1000000));
    uint64_t unit = 1;
    for (unsigned i = 0; i < decimals; i++)
        unit *= 10;
    /* Adding `unit` keeps the fraction's leading zeros. The point then overwrites its digit 1. */
    char *point = put_unsigned(p, size / unit);
    p = put_unsigned(point, size % unit + unit);
    *point = '.';
    return p;
}

char *put_real(char *p, double real)
{
    if (real > -1e15 && real < 1e15 && real == (double)(int64_t)real)
        return put_signed(p, (int64_t)real);
    if (g_ascii_strtod(g_ascii_formatd(p, G_ASCII_DTOSTR_BUF_SIZE, "%.15g", real), NULL) != real)
        g_ascii_dtostr(p, G_ASCII_DTOSTR_BUF_SIZE, real);
    return p + strlen(p);
}

char *put_hex(char *p, uint64_t number, unsigned width)
{
    unsigned digits = (unsigned)(67 - __builtin_clzll(number | 1)) / 4;
    digits = MAX(digits, width);
    for (unsigned i = digits; i-- > 0; number >>= 4)
        p[i] = hex_digits[number & 15];
    return p + digits;
}

/* The length of the character at `raw` if it needs no escaping, and otherwise 0. */
static size_t harmless_length(const char *raw, size_t left)
{
    /* A backslash before an x would look like an escape, and a final one would continue a line
     * of a .rec file. */
    if (*raw == '\\')
        return left > 1 && raw[1] != 'x';
    gunichar c = g_utf8_get_char_validated(raw, (gssize)left);
    if (!g_unichar_validate(c) || g_unichar_iscntrl(c) || c == 0x2028 || c == 0x2029)
        return 0;
    return (size_t)(g_utf8_next_char(raw) - raw);
}

char *put_clean(char *p, const char *raw, size_t length)
{
    const char *end = raw + length;
    while (raw < end) {
        unsigned char byte = (unsigned char)*raw;
        if (G_LIKELY(byte >= ' ' && byte <= '~' && byte != '\\')) {
            *p++ = *raw++;
            continue;
        }
        size_t harmless = harmless_length(raw, (size_t)(end - raw));
        p = harmless ? put_bytes(p, raw, harmless) : put_hex(put_string(p, "\\x"), byte, 2);
        raw += MAX(harmless, 1);
    }
    return p;
}

char *text_clean(const char *raw)
{
    size_t length = strlen(raw);
    char *clean = g_malloc(4 * length + 1);
    *put_clean(clean, raw, length) = '\0';
    return clean;
}

size_t text_prefix(const char *text, size_t length, size_t limit)
{
    if (length <= limit)
        return length;
    while (limit > 0 && (text[limit] & 0xc0) == 0x80)
        limit--;
    return limit;
}
