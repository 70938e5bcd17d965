/* Quotes text for Paje. The format has no escape sequences, so a double quote is replaced by the
 * typographic quote U+201D. A U+201D in the original is written as hexadecimal bytes, so that
 * different names stay different. */
#include "write/paje/paje.h"

#define MARK "\xe2\x80\x9d"
#define SPELLED_MARK "\\xe2\\x80\\x9d"

enum { HASH_DIGITS = 16 };

/* Copies what fits in `room`, and advances `*text` past that. */
static char *put_content(char *p, size_t room, const char **text, const char *end)
{
    const char *limit = p + room;
    const char *plain = *text;
    while (plain < end && p < limit && *plain != '"' && (unsigned char)*plain < 0x80)
        *p++ = *plain++;
    for (*text = plain; *text < end;) {
        const char *piece = *text;
        size_t taken = (size_t)(g_utf8_next_char(piece) - piece);
        size_t size = taken;
        if (*piece == '"') {
            piece = MARK;
            size = strlen(MARK);
        } else if (taken == strlen(MARK) && memcmp(piece, MARK, taken) == 0) {
            piece = SPELLED_MARK;
            size = strlen(SPELLED_MARK);
        }
        if (size > (size_t)(limit - p))
            break;
        p = put_bytes(p, piece, size);
        *text += taken;
    }
    return p;
}

char *paje_put_quoted(char *p, const char *text, size_t length, size_t limit)
{
    /* pj_dump misreads "". */
    if (length == 0)
        return put_string(p, "\" \"");
    return put_char(put_content(put_char(p, '"'), limit - 2, &text, text + length), '"');
}

const Text *paje_name(TextPool *pool, const char *name)
{
    char token[NAME_LENGTH_MAX + TEXT_SLACK];
    name = *name ? name : EMPTY_NAME;
    size_t length = strlen(name);
    const char *rest = name;
    char *p = put_content(put_char(token, '"'), NAME_LENGTH_MAX, &rest, name + length);
    if (*rest)
        p = put_hex(put_string(p, "..."), name_hash(name, length), HASH_DIGITS);
    return text_pool_add(pool, token, (size_t)(put_char(p, '"') - token));
}
