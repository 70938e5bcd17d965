/* The tables of a trace.dat that map numbers to names: kernel symbols, constant strings and
 * threads. The DatFile owns them. Once a table is loaded, any thread may search it. */
#ifndef READ_FTRACE_NAMES_H
#define READ_FTRACE_NAMES_H

#include <glib.h>
#include <stdint.h>

enum { DAT_NAME_MAX = 1024 }; /* longer names are truncated */

typedef enum { DAT_SYMBOLS, DAT_STRINGS, DAT_THREADS, DAT_TABLES } DatTable;

/* All zeros is an empty table. The names are raw bytes. */
typedef struct {
    char *text;
    GArray *entries;
} DatNames;

/* Takes ownership of `text`. */
void dat_names_load(DatNames *names, DatTable table, char *text);
void dat_names_clear(DatNames *names);

/* These return NULL if there is no name. dat_symbol() finds the function that contains the
 * address. */
const char *dat_name(const DatNames *names, uint64_t number);
const char *dat_symbol(const DatNames *names, uint64_t address);

#endif
