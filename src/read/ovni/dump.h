#ifndef READ_OVNI_DUMP_H
#define READ_OVNI_DUMP_H

#include "read/dump.h"
#include "read/ovni/system.h"

/* Lists every event. The system must last as long as the dump. */
void ovni_dump(const System *system, Dump *dump);

#endif
