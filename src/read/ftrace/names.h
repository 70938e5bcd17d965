/* The tables of a trace.dat that give numbers a name: kernel symbols, constant strings, threads. */
#ifndef READ_FTRACE_NAMES_H
#define READ_FTRACE_NAMES_H

#include <glib.h>
#include <stdint.h>

enum { DAT_NAME_MAX = 1024 }; /* longer names are cut */

typedef enum { DAT_SYMBOLS, DAT_STRINGS, DAT_THREADS, DAT_TABLES } DatTable;

/* All zeros is an empty table. The names are raw bytes. */
typedef struct {
    char *text;
    GArray *entries;
} DatNames;

/* Takes over `text`. */
void dat_names_load(DatNames *names, DatTable table, char *text);
void dat_names_clear(DatNames *names);

/* These two give NULL for what has no name. */
const char *dat_name(const DatNames *names, uint64_t number);
const char *dat_symbol(const DatNames *names, uint64_t address);

#endif
