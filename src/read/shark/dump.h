/* Lists the records of a S.Ha.R.K. recording for --dump. */
#ifndef READ_SHARK_DUMP_H
#define READ_SHARK_DUMP_H

#include "read/dump.h"
#include "read/shark/cursor.h"

void shark_dump(T2pConversion *conversion, SharkCursor *cursor, Dump *dump);

#endif
