/* Helpers that append names, durations and colours to SVG text. Names must be clean text (see
 * put_clean), and are escaped for XML here. The functions keep no state. */
#ifndef WRITE_SVG_MARKUP_H
#define WRITE_SVG_MARKUP_H

#include "model/schema.h"

enum { TITLE_MAX = 300, MARK_SHAPES = 5 };

/* Estimates the width of a text in pixels, for common sans-serif fonts of size `font`. */
double text_width(const char *clean, int font);

/* Appends a name. If it is wider than `width` pixels, an ellipsis replaces its middle. */
void append_fitted(GString *out, const char *clean, int font, double width);

/* Appends a name for a tooltip. A name longer than about `limit` bytes is truncated, and ends in a
 * hash of the whole name. */
void append_name(GString *out, const char *clean, size_t limit);

void append_duration(GString *out, double time);

/* Appends the fill attributes of a value. Tasks and events are opaque, and other states are
 * pale. */
void append_fill(GString *out, const Value *value);

/* Appends an event marker centred on (`x`, `y`), and leaves its start tag open. `shape` is from 1
 * to MARK_SHAPES. */
void append_mark(GString *out, const Value *value, unsigned shape, int x, int y);

/* Returns a static colour for text that is readable on the value's fill. */
const char *text_colour_on(const Value *value);

#endif
