/* What each record does to the CPU and the tasks. */
#ifndef READ_SHARK_EVENTS_H
#define READ_SHARK_EVENTS_H

#include "read/shark/cursor.h"

void shark_interpret(T2pConversion *conversion, const SharkSurvey *survey, SharkCursor *cursor);

#endif
