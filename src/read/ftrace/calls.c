/* Handles the entries and exits of system calls and of kernel functions. */
#include <inttypes.h>

#include "read/ftrace/spans.h"
#include "read/ftrace/syscalls.h"

/* One call can be reported twice: by sys_enter, and by sys_enter_NAME. */
enum { BY_NUMBER = 1, BY_NAME = 2 };

typedef enum {
    CALL_RETURNS,
    CALL_UNNAMED,  /* it may be any of the other kinds */
    CALL_EXITS,    /* it ends the thread */
    CALL_EXECUTES, /* its exit can have another number, or another thread's pid */
    CALL_SIGRETURN /* it replaces the register that holds its number, so its exit has another */
} LinuxCallKind;

struct LinuxCall {
    ValueId value;
    LinuxCallKind kind;
};

static LinuxCallKind call_kind(const char *name)
{
    if (strcmp(name, "exit") == 0 || strcmp(name, "exit_group") == 0)
        return CALL_EXITS;
    if (g_str_has_prefix(name, "execve"))
        return CALL_EXECUTES;
    return g_str_has_suffix(name, "sigreturn") ? CALL_SIGRETURN : CALL_RETURNS;
}

static void name_call(LinuxInterpreter *interpreter, LinuxCall *call, const char *name)
{
    call->value = linux_value(interpreter, LINUX_SYSCALL, name, strlen(name));
    call->kind = call_kind(name);
}

static LinuxCall *add_call(LinuxInterpreter *interpreter, int64_t number)
{
    LinuxCall *call = g_new(LinuxCall, 1);
    g_autofree char *name = linux_syscall_name(interpreter->file->machine, number);
    *call = (LinuxCall){.kind = name ? call_kind(name) : CALL_UNNAMED};
    map_add(&interpreter->syscalls, (uint64_t)number, call);
    return call;
}

static inline LinuxCall *find_call(LinuxInterpreter *interpreter, int64_t number)
{
    LinuxCall *call = map_get(&interpreter->syscalls, (uint64_t)number);
    return G_LIKELY(call) ? call : add_call(interpreter, number);
}

static ValueId numbered_value(LinuxInterpreter *interpreter, int64_t number)
{
    g_autofree char *name = linux_syscall_name(interpreter->file->machine, number);
    if (!name)
        name = g_strdup_printf("syscall %" PRId64, number);
    return linux_value(interpreter, LINUX_SYSCALL, name, strlen(name));
}

/* The exit can be in a gap of any CPU, since threads move. */
static bool overlaps_gap(const LinuxInterpreter *interpreter, const LinuxSpan *span)
{
    return span->entry.time < interpreter->lost_until;
}

/* Unless a gap explains it, a missing exit shows that such exits are not all recorded. */
static void note_missing_exit(const LinuxInterpreter *interpreter, const LinuxSpan *span)
{
    if (!overlaps_gap(interpreter, span))
        span->entry.binding->exits |= LINUX_EXIT_MISSED;
}

/* Whether the trace would have the span's exit if there had been one. */
static bool is_exit_recorded(const LinuxInterpreter *interpreter, const LinuxSpan *span)
{
    return span->entry.binding->exits == LINUX_EXIT_SEEN && !overlaps_gap(interpreter, span);
}

/* The thread has left its system call, and the trace has no exit for it. */
static void miss_exit(LinuxInterpreter *interpreter, LinuxThread *thread)
{
    if (thread->call->kind == CALL_RETURNS)
        note_missing_exit(interpreter, thread->syscalls->open);
    linux_span_abandon(interpreter, thread->syscalls, 0);
    thread->syscall_events = 0;
}

static inline bool enter(LinuxInterpreter *interpreter, const LinuxEvent *event, int64_t number,
                         LinuxCall *call, unsigned family)
{
    LinuxThread *thread = linux_writer(interpreter, event);
    if (G_UNLIKELY(!thread->syscalls))
        thread->syscalls =
            linux_spans_new(linux_thread_track(interpreter, thread, LINUX_SYSCALL), thread);
    LinuxSpan *span = linux_innermost(thread->syscalls);
    if (span && span->key == number && !(thread->syscall_events & family)) {
        span->value = call->value;
        thread->syscall_events |= family;
        return true;
    }
    if (span)
        miss_exit(interpreter, thread);
    linux_span_open(interpreter, thread->syscalls, event, number, call->value);
    thread->call = call;
    thread->syscall_events = family;
    thread->exiting = false;
    return true;
}

/* Whether an exit belongs to the thread's call although its number is different. */
static bool is_renumbered(LinuxInterpreter *interpreter, const LinuxThread *thread, int64_t number)
{
    LinuxCallKind kind = thread->call->kind;
    if (kind == CALL_SIGRETURN || (kind == CALL_UNNAMED && number < 0))
        return true;
    return kind == CALL_EXECUTES && find_call(interpreter, number)->kind == CALL_EXECUTES;
}

static inline bool leave(LinuxInterpreter *interpreter, const LinuxEvent *event, unsigned family)
{
    LinuxThread *thread = linux_writer(interpreter, event);
    const LinuxSpan *span = linux_innermost(thread->syscalls);
    bool expected = thread->syscall_events & family;
    thread->syscall_events &= ~family;
    if (!span)
        return expected;
    int64_t number = linux_number(event, 0);
    if (G_UNLIKELY(number != span->key) && !is_renumbered(interpreter, thread, number)) {
        miss_exit(interpreter, thread);
        return false;
    }
    span->entry.binding->exits |= LINUX_EXIT_SEEN;
    if (G_UNLIKELY(thread->call->kind == CALL_UNNAMED) && number == span->key)
        thread->call->kind = CALL_RETURNS;
    linux_span_close(interpreter, thread->syscalls, event->time);
    return true;
}

bool linux_sys_enter(LinuxInterpreter *interpreter, const LinuxEvent *event)
{
    int64_t number = linux_number(event, 0);
    LinuxCall *call = find_call(interpreter, number);
    if (G_UNLIKELY(!call->value))
        call->value = numbered_value(interpreter, number);
    return enter(interpreter, event, number, call, BY_NUMBER);
}

bool linux_sys_exit(LinuxInterpreter *interpreter, const LinuxEvent *event)
{
    return leave(interpreter, event, BY_NUMBER);
}

/* The event's name also names the system call's number, for later raw_syscalls events. */
bool linux_named_enter(LinuxInterpreter *interpreter, const LinuxEvent *event)
{
    LinuxBinding *binding = event->binding;
    int64_t number = linux_number(event, 0);
    LinuxCall *call = find_call(interpreter, number);
    if (G_UNLIKELY(!binding->value || binding->value != call->value)) {
        name_call(interpreter, call, binding->kind->name->bytes + strlen("sys_enter_"));
        binding->value = call->value;
    }
    return enter(interpreter, event, number, call, BY_NAME);
}

bool linux_named_exit(LinuxInterpreter *interpreter, const LinuxEvent *event)
{
    return leave(interpreter, event, BY_NAME);
}

/* Abandons the functions that the kernel counts at `depth` or deeper. */
static void miss_returns(LinuxInterpreter *interpreter, LinuxSpans *spans, int64_t depth)
{
    for (const LinuxSpan *span; (span = linux_innermost(spans)) && span->key >= depth;) {
        note_missing_exit(interpreter, span);
        linux_span_abandon(interpreter, spans, spans->depth - 1);
    }
}

static ValueId function_value(LinuxInterpreter *interpreter, uint64_t address)
{
    ValueId value = value_cache_get(&interpreter->functions, address);
    if (!value) {
        const char *name = dat_symbol(&interpreter->file->names[DAT_SYMBOLS], address);
        g_autofree char *number = g_strdup_printf("0x%" PRIx64, address);
        value = linux_cache_value(interpreter, &interpreter->functions, address, LINUX_FUNCTION,
                                  name ? name : number);
        if (g_strcmp0(name, "do_exit") == 0)
            interpreter->do_exit = value;
    }
    return value;
}

bool linux_function_entry(LinuxInterpreter *interpreter, const LinuxEvent *event)
{
    LinuxThread *thread = linux_writer(interpreter, event);
    if (G_UNLIKELY(!thread->functions))
        thread->functions =
            linux_spans_new(linux_thread_track(interpreter, thread, LINUX_FUNCTION), thread);
    int64_t depth = (int32_t)linux_number(event, 0);
    ValueId value = function_value(interpreter, (uint64_t)linux_number(event, 1));
    thread->exiting |= value == interpreter->do_exit;
    miss_returns(interpreter, thread->functions, depth);
    linux_span_open(interpreter, thread->functions, event, depth, value);
    return true;
}

bool linux_function_exit(LinuxInterpreter *interpreter, const LinuxEvent *event)
{
    LinuxSpans *spans = linux_writer(interpreter, event)->functions;
    int64_t depth = (int32_t)linux_number(event, 0);
    miss_returns(interpreter, spans, depth + 1);
    const LinuxSpan *span = linux_innermost(spans);
    if (!span || span->key != depth || linux_number(&span->entry, 1) != linux_number(event, 1)) {
        miss_returns(interpreter, spans, depth);
        return false;
    }
    span->entry.binding->exits |= LINUX_EXIT_SEEN;
    /* The depth shows that the callers are still running. */
    linux_spans_confirm(interpreter, spans);
    linux_span_close(interpreter, spans, event->time);
    return true;
}

/* Whether the absence of an exit proves that the thread is still in its system call. */
static bool is_in_syscall(const LinuxInterpreter *interpreter, const LinuxThread *thread)
{
    LinuxCallKind kind = thread->call->kind;
    bool recorded = is_exit_recorded(interpreter, thread->syscalls->open);
    if (thread->dead)
        return kind == CALL_EXITS || (kind == CALL_UNNAMED && recorded);
    /* If an unnamed call had ended the thread, a switch would show it. */
    bool returns = kind == CALL_RETURNS || (kind == CALL_UNNAMED && interpreter->scheduler);
    return returns && recorded && !thread->exiting;
}

void linux_end_calls(LinuxInterpreter *interpreter, LinuxThread *thread, int64_t time)
{
    LinuxSpans *functions = thread->functions;
    for (const LinuxSpan *span; (span = linux_innermost(functions));) {
        if (is_exit_recorded(interpreter, span) && (thread->dead || !thread->exiting)) {
            linux_spans_confirm(interpreter, functions);
            linux_span_close(interpreter, functions, time);
        } else {
            linux_span_abandon(interpreter, functions, functions->depth - 1);
        }
    }
    if (linux_innermost(thread->syscalls)) {
        if (is_in_syscall(interpreter, thread))
            linux_span_close(interpreter, thread->syscalls, time);
        else
            linux_span_abandon(interpreter, thread->syscalls, 0);
    }
    emitter_clear(interpreter->emitter, linux_thread_track(interpreter, thread, LINUX_SLICE), time);
    thread->syscall_events = 0;
}

/* The thread will not return to user space. Only a later switch tells when it ends. */
bool linux_process_exit(LinuxInterpreter *interpreter, const LinuxEvent *event)
{
    LinuxThread *thread = linux_writer(interpreter, event);
    thread->exiting = true;
    emitter_clear(interpreter->emitter, linux_thread_track(interpreter, thread, LINUX_SLICE),
                  event->time);
    return false;
}
