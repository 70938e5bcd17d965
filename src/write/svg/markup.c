#include "write/svg/markup.h"

#include <inttypes.h>

#include "model/colour.h"
#include "util/text_pool.h"
#include "util/units.h"
#include "write/labels.h"
#include "write/svg/raster.h"

/* Returns the estimated width of a character, in ems. */
static double character_width(const char *at)
{
    if ((unsigned char)*at >= 0x80)
        return g_unichar_iswide(g_utf8_get_char(at)) ? 1 : 0.7;
    if (strchr(" !'(),-./:;I[\\]fijlrt|", *at))
        return 0.33;
    if (strchr("%@MWmw", *at))
        return 0.92;
    return g_ascii_isupper(*at) ? 0.72 : 0.57;
}

double text_width(const char *clean, int font)
{
    double width = 0;
    for (const char *at = visible_name(clean); *at; at = g_utf8_next_char(at))
        width += character_width(at);
    return width * font;
}

/* Appends XML-escaped text, stopping once `limit` bytes are added. Returns where it stopped. */
static const char *append_escaped(GString *out, const char *at, const char *end, size_t limit)
{
    for (size_t start = out->len; at < end && out->len - start < limit; at = g_utf8_next_char(at)) {
        gunichar c = g_utf8_get_char(at);
        if (c == '<' || c == '>' || c == '&')
            g_string_append(out, c == '<' ? "&lt;" : c == '>' ? "&gt;" : "&amp;");
        else if (c == 0xfffe || c == 0xffff) /* valid UTF-8, but not XML */
            g_string_append_printf(out, "\\xef\\xbf\\x%02x", (unsigned char)at[2]);
        else
            g_string_append_unichar(out, c);
    }
    return at;
}

void append_fitted(GString *out, const char *clean, int font, double width)
{
    const char *name = visible_name(clean);
    const char *end = name + strlen(name);
    if (text_width(name, font) <= width) {
        append_escaped(out, name, end, TITLE_MAX);
        return;
    }
    const char *head = name;
    const char *tail = end;
    for (double left = width / font - 2; left > 0 && head < tail;) {
        if (head - name <= 2 * (end - tail)) {
            left -= character_width(head);
            head = g_utf8_next_char(head);
        } else {
            tail = g_utf8_prev_char(tail);
            left -= character_width(tail);
        }
    }
    append_escaped(out, name, head, TITLE_MAX / 2);
    append_escaped(g_string_append(out, "…"), tail, end, TITLE_MAX / 2);
}

void append_name(GString *out, const char *clean, size_t limit)
{
    const char *name = visible_name(clean);
    size_t length = strlen(name);
    if (*append_escaped(out, name, name + length, limit))
        g_string_append_printf(out, "...%016" PRIx64, name_hash(name, length));
}

void append_duration(GString *out, double time)
{
    text_commit(out, put_duration(text_reserve(out, NUMBER_ROOM), time));
}

/* Returns the opacity, in percent, of a background state. The darker its colour, the lower the
 * opacity, so that it looks pale on white. Waiting is paler than being busy, and idling is
 * palest. */
static unsigned opacity(const Value *value)
{
    uint32_t colour = value->colour;
    unsigned darkness =
        256 - (299 * (colour >> 16) + 587 * (colour >> 8 & 0xff) + 114 * (colour & 0xff)) / 1000;
    if (activity_is_busy(value->activity))
        return MIN(100 * 90 / darkness, 60);
    bool idle = value->activity == ACTIVITY_IDLE || value->activity == ACTIVITY_POLLING;
    return 100 * (idle ? 20U : 34U) / darkness;
}

void append_fill(GString *out, const Value *value)
{
    bool own = value->colour != 0 || value->type->kind == TYPE_STATE;
    g_string_append_printf(out, " fill=\"#%06x\"",
                           own ? value->colour : colour_of_name(value->name));
    if (!value_is_foreground(value) && opacity(value) < 100)
        g_string_append_printf(out, " fill-opacity=\".%02u\"", opacity(value));
}

void append_mark(GString *out, const Value *value, unsigned shape, int x, int y)
{
    static const char *const shapes[MARK_SHAPES] = {
        "m-5-4h10l-5 9", "m0-5l5 5-5 5-5-5", "m-5 4h10l-5-9", "m-4 0a4 4 0 0 0 8 0a4 4 0 0 0-8 0",
        "m-4-4h8v8h-8"};
    g_string_append_printf(out, "<path d=\"M%d %d%sz\" stroke=\"#fff\"", x, y, shapes[shape - 1]);
    append_fill(out, value);
}

const char *text_colour_on(const Value *value)
{
    if (value_is_foreground(value))
        return colour_is_dark(value->colour) ? "#fff" : "#111";
    return activity_is_busy(value->activity) ? "#111" : "#666";
}
