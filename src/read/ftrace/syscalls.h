/* The names of system calls, whose numbers depend on the architecture. Any thread may call
 * this. */
#ifndef READ_FTRACE_SYSCALLS_H
#define READ_FTRACE_SYSCALLS_H

#include <stdint.h>

/* `machine` is as uname gives it, or NULL. Returns a new string, or NULL if the name is unknown. */
char *linux_syscall_name(const char *machine, int64_t number);

#endif
