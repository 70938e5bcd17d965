/* --dump: the raw events of all inputs, in time order, one a line.
 *
 * A reader puts each event into a lane of conversion->records as a RECORD_RAW whose key is its time
 * and whose track is its stream. The other members mean what the stream's format wants. The lines
 * are made once all readers have returned. */
#ifndef READ_DUMP_H
#define READ_DUMP_H

#include "driver/conversion.h"

typedef struct Dump Dump;

/* Appends the event's name, and a tab and NAME=VALUE for each field. Any thread may call it. */
typedef void (*DumpFormat)(const void *data, const Record *record, GString *out);

Dump *dump_new(T2pConversion *conversion);
void dump_free(Dump *dump);

/* These three are for the crew's leader. Names and comments are clean text. */
uint32_t dump_add_stream(Dump *dump, const char *name, DumpFormat format, const void *data);
void dump_comment(Dump *dump, const char *format, ...) G_GNUC_PRINTF(2, 3);
/* Takes over what the formats need. */
void dump_keep(Dump *dump, void *data, GDestroyNotify free_data);

/* Whether --tid lets the events of this thread through. */
bool dump_wants_thread(const Dump *dump, int64_t tid);

/* `path` is for messages. */
void dump_write(Dump *dump, const char *path);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Dump, dump_free)

#endif
