/* Lists the records of a S.Ha.R.K. recording for --dump. */
#ifndef READ_SHARK_DUMP_H
#define READ_SHARK_DUMP_H

#include "read/shark/cursor.h"

/* Declares the one stream, and returns its number. For the main thread. */
uint32_t shark_dump_declare(RawStreams *raw);

/* Appends the records that --tid keeps, from the cursor's position to the end. */
void shark_dump(const ReadContext *context, SharkCursor *cursor, uint32_t stream,
                RunWriter *records);

#endif
