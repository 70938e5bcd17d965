/* Formats clean text (see put_clean) as a CSV cell. The functions keep no state.
 *
 * Text that a spreadsheet, R or pandas would interpret as something else is prefixed with an
 * apostrophe. So is text that starts with an apostrophe, which keeps the escaping reversible. */
#ifndef WRITE_CSV_CELL_H
#define WRITE_CSV_CELL_H

#include "util/text.h"

/* Writes a text field at `p`, and returns the end of the cell. Only formulas are escaped, because a
 * text field may hold a number. `p` needs room for 2 * `length` + 3 bytes. */
char *csv_put_field(char *p, const char *text, size_t length);

/* Returns the cell for a name. Names that look like numbers, dates or missing values are escaped
 * too. The caller frees the result. */
char *csv_name(const char *name);

#endif
