/* Interprets the records: follows what the CPU runs, and passes on to tasks.h what happens to each
 * task. shark_interpret() runs in the one shard, and owns all of its state. */
#ifndef READ_SHARK_INTERPRETER_H
#define READ_SHARK_INTERPRETER_H

#include "read/shark/cursor.h"

/* Adds the types and the container of the system to the schema. For the main thread. */
Container *shark_declare_system(Schema *schema);

/* The number of task rows that shark_interpret() has added to the system. */
unsigned shark_task_count(const Container *system);

/* Interprets all the records of the cursor, and returns the time of the last one. */
int64_t shark_interpret(const ReadContext *context, const SharkPrescan *prescan, Container *system,
                        SharkCursor *cursor, Emitter *emitter);

#endif
