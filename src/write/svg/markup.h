/* Names and colours in SVG. */
#ifndef WRITE_SVG_MARKUP_H
#define WRITE_SVG_MARKUP_H

#include "model/schema.h"

enum { TITLE_MAX = 300, MARK_SHAPES = 5 };

/* An estimate, for the usual sans-serif fonts. */
double text_width(const char *clean, int font);

/* Leaves out the middle of a name that is wider than `width`. */
void append_fitted(GString *out, const char *clean, int font, double width);

/* For a title. A name is cut after about `limit` bytes, and then ends in a hash of the whole. */
void append_name(GString *out, const char *clean, size_t limit);

void append_duration(GString *out, double time);

/* The attributes that fill a shape. All but tasks are pale, and idleness the palest. */
void append_fill(GString *out, const Value *value);

/* A path around `x` and `y`, whose start tag is left open. Shapes count from 1. */
void append_mark(GString *out, const Value *value, unsigned shape, int x, int y);

/* For text on a value's fill. */
const char *ink_on(const Value *value);

#endif
