/* HPCToolkit's placeholders: frames that stand for a state, such as waiting at a barrier or copying
 * to a GPU, and not for a function of the program. They get the names that hpcprof gives them. */
#ifndef READ_HPCTOOLKIT_PLACEHOLDERS_H
#define READ_HPCTOOLKIT_PLACEHOLDERS_H

#include "model/schema.h"

enum { HPC_PLACEHOLDER_NAME_SIZE = 40 };

#define HPC_NO_ACTIVITY "<no activity>"
#define HPC_PARTIAL_PATHS "<partial call paths>"
#define HPC_UNKNOWN_PROCEDURE "<unknown procedure>"

/* The name of the placeholder at `offset` of module 0. A placeholder that is newer than this
 * program is named by its code, and that name is stored in `buffer`. */
const char *hpc_placeholder_name(uint64_t offset, char buffer[HPC_PLACEHOLDER_NAME_SIZE]);

/* Before profile version 04.00, a placeholder was a function of hpcrun or libmonitor. Returns the
 * placeholder's name if `function` is one of those, and `function` otherwise. */
const char *hpc_placeholder_rename(const char *function);

/* What a thread is doing in the frame with this name. Ordinary functions are useful work. */
Activity hpc_frame_activity(const char *name);

#endif
