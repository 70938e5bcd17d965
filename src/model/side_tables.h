/* Side tables carry data that is no part of the timeline from a reader to a writer, such as the
 * entries of StarPU's tasks.rec and dag.dot.
 *
 * A writer requests a table by name when it is opened, which is before any input is read. A reader
 * that can fill the table claims it. The name and the layout of the entries are a contract between
 * the two, and are in a header of this directory, so that neither includes the other. A reader
 * stays open until its tables are written, so entries may point to its data.
 *
 * Side tables need all shards in one process. */
#ifndef MODEL_SIDE_TABLES_H
#define MODEL_SIDE_TABLES_H

#include "sort/deferred_writer.h"
#include "sort/sorter.h"

/* The writer owns the table, and sets one of `entries` and `records`. */
typedef struct {
    const char *name;
    DeferredWriter *entries; /* for entries that are written in shard order, while the shards run */
    Sorter *records;         /* for records that the writer sorts once all shards have ended */
    const char *missing; /* the failure to report if no reader claims the table; NULL for none */
    /* Set by the reader: */
    bool claimed;
    const void *context; /* what the writer needs to know of the whole table */
} SideTable;

/* `tables` is the array of requested SideTables. Returns NULL if this one was not requested. */
static inline SideTable *side_table_claim(const GPtrArray *tables, const char *name)
{
    for (guint i = 0; i < tables->len; i++) {
        SideTable *table = tables->pdata[i];
        if (strcmp(table->name, name) == 0) {
            table->claimed = true;
            return table;
        }
    }
    return NULL;
}

#endif
