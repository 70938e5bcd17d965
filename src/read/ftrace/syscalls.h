/* The names of system calls, whose numbers depend on the architecture. */
#ifndef READ_FTRACE_SYSCALLS_H
#define READ_FTRACE_SYSCALLS_H

#include <stddef.h>
#include <stdint.h>

/* `machine` is as uname gives it, or NULL. The name has no NUL, and is NULL if unknown. */
const char *linux_syscall_name(const char *machine, int64_t number, size_t *length);

#endif
