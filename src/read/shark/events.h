/* What each record does to the CPU and the tasks. */
#ifndef READ_SHARK_EVENTS_H
#define READ_SHARK_EVENTS_H

#include "read/shark/cursor.h"

/* Adds the types and the container of the system to the schema. For the main thread. */
Container *shark_declare_system(Schema *schema);

/* The number of task rows that shark_interpret() has added to the system. */
unsigned shark_task_count(const Container *system);

/* Interprets all the records of the cursor, and returns the time of the last one. */
int64_t shark_interpret(const ReadContext *context, const SharkSurvey *survey, Container *system,
                        SharkCursor *cursor, Emitter *emitter);

#endif
