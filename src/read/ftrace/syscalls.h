/* The names of system calls, whose numbers depend on the architecture. */
#ifndef READ_FTRACE_SYSCALLS_H
#define READ_FTRACE_SYSCALLS_H

#include <stdint.h>

/* `emitter` is as uname gives it, or NULL. Returns a new string, or NULL if the name is unknown. */
char *linux_syscall_name(const char *machine, int64_t number);

#endif
