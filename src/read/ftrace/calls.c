/* The system calls and kernel functions that a thread is in. */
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
} CallKind;

struct LinuxCall {
    ValueId value;
    CallKind kind;
};

static CallKind call_kind(const char *name)
{
    if (strcmp(name, "exit") == 0 || strcmp(name, "exit_group") == 0)
        return CALL_EXITS;
    if (g_str_has_prefix(name, "execve"))
        return CALL_EXECUTES;
    return g_str_has_suffix(name, "sigreturn") ? CALL_SIGRETURN : CALL_RETURNS;
}

static void name_call(LinuxScene *scene, LinuxCall *call, const char *name)
{
    call->value = linux_value(scene, LINUX_SYSCALL, name, strlen(name));
    call->kind = call_kind(name);
}

static LinuxCall *add_call(LinuxScene *scene, int64_t number)
{
    LinuxCall *call = g_new(LinuxCall, 1);
    g_autofree char *name = linux_syscall_name(scene->file->machine, number);
    *call = (LinuxCall){.kind = name ? call_kind(name) : CALL_UNNAMED};
    map_add(&scene->syscalls, (uint64_t)number, call);
    return call;
}

static inline LinuxCall *find_call(LinuxScene *scene, int64_t number)
{
    LinuxCall *call = map_get(&scene->syscalls, (uint64_t)number);
    return G_LIKELY(call) ? call : add_call(scene, number);
}

static ValueId numbered_value(LinuxScene *scene, int64_t number)
{
    g_autofree char *name = linux_syscall_name(scene->file->machine, number);
    return name ? linux_value(scene, LINUX_SYSCALL, name, strlen(name))
                : linux_value_printf(scene, LINUX_SYSCALL, "syscall %" PRId64, number);
}

/* The exit can be in a gap of any CPU, since threads move. */
static bool overlaps_gap(const LinuxScene *scene, const LinuxSpan *span)
{
    return span->entry.time < scene->lost_until;
}

/* Unless a gap explains it, a missing exit shows that such exits are not all recorded. */
static void note_missing_exit(const LinuxScene *scene, const LinuxSpan *span)
{
    if (!overlaps_gap(scene, span))
        span->entry.role->exits |= LINUX_EXIT_MISSED;
}

/* Whether the trace would have the span's exit if there had been one. */
static bool is_exit_recorded(const LinuxScene *scene, const LinuxSpan *span)
{
    return span->entry.role->exits == LINUX_EXIT_SEEN && !overlaps_gap(scene, span);
}

/* The thread has left its system call, and the trace has no exit for it. */
static void miss_exit(LinuxScene *scene, LinuxThread *thread)
{
    if (thread->call->kind == CALL_RETURNS)
        note_missing_exit(scene, thread->syscalls->open);
    linux_span_abandon(scene, thread->syscalls, 0);
    thread->syscall_events = 0;
}

static inline bool enter(LinuxScene *scene, const LinuxEvent *event, int64_t number,
                         LinuxCall *call, unsigned family)
{
    LinuxThread *thread = linux_writer(scene, event);
    if (G_UNLIKELY(!thread->syscalls))
        thread->syscalls =
            linux_spans_new(linux_thread_track(scene, thread, LINUX_SYSCALL), thread);
    LinuxSpan *span = linux_innermost(thread->syscalls);
    if (span && span->key == number && !(thread->syscall_events & family)) {
        span->value = call->value;
        thread->syscall_events |= family;
        return true;
    }
    if (span)
        miss_exit(scene, thread);
    linux_span_open(scene, thread->syscalls, event, number, call->value);
    thread->call = call;
    thread->syscall_events = family;
    thread->exiting = false;
    return true;
}

/* Whether an exit belongs to the thread's call although its number is different. */
static bool is_renumbered(LinuxScene *scene, const LinuxThread *thread, int64_t number)
{
    CallKind kind = thread->call->kind;
    if (kind == CALL_SIGRETURN || (kind == CALL_UNNAMED && number < 0))
        return true;
    return kind == CALL_EXECUTES && find_call(scene, number)->kind == CALL_EXECUTES;
}

static inline bool leave(LinuxScene *scene, const LinuxEvent *event, unsigned family)
{
    LinuxThread *thread = linux_writer(scene, event);
    const LinuxSpan *span = linux_innermost(thread->syscalls);
    bool expected = thread->syscall_events & family;
    thread->syscall_events &= ~family;
    if (!span)
        return expected;
    int64_t number = linux_number(event, 0);
    if (G_UNLIKELY(number != span->key) && !is_renumbered(scene, thread, number)) {
        miss_exit(scene, thread);
        return false;
    }
    span->entry.role->exits |= LINUX_EXIT_SEEN;
    if (G_UNLIKELY(thread->call->kind == CALL_UNNAMED) && number == span->key)
        thread->call->kind = CALL_RETURNS;
    linux_span_close(scene, thread->syscalls, event->time);
    return true;
}

bool linux_sys_enter(LinuxScene *scene, const LinuxEvent *event)
{
    int64_t number = linux_number(event, 0);
    LinuxCall *call = find_call(scene, number);
    if (G_UNLIKELY(!call->value))
        call->value = numbered_value(scene, number);
    return enter(scene, event, number, call, BY_NUMBER);
}

bool linux_sys_exit(LinuxScene *scene, const LinuxEvent *event)
{
    return leave(scene, event, BY_NUMBER);
}

/* From here on, the number alone gives this name too. */
bool linux_named_enter(LinuxScene *scene, const LinuxEvent *event)
{
    LinuxRole *role = event->role;
    int64_t number = linux_number(event, 0);
    LinuxCall *call = find_call(scene, number);
    if (G_UNLIKELY(!role->value || role->value != call->value)) {
        name_call(scene, call, role->kind->name->bytes + strlen("sys_enter_"));
        role->value = call->value;
    }
    return enter(scene, event, number, call, BY_NAME);
}

bool linux_named_exit(LinuxScene *scene, const LinuxEvent *event)
{
    return leave(scene, event, BY_NAME);
}

/* Abandons the functions that the kernel counts at `depth` or deeper. */
static void miss_returns(LinuxScene *scene, LinuxSpans *spans, int64_t depth)
{
    for (const LinuxSpan *span; (span = linux_innermost(spans)) && span->key >= depth;) {
        note_missing_exit(scene, span);
        linux_span_abandon(scene, spans, spans->depth - 1);
    }
}

static ValueId function_value(LinuxScene *scene, uint64_t address)
{
    ValueId value = GPOINTER_TO_UINT(map_get(&scene->functions, address));
    if (!value) {
        const char *name = dat_symbol(&scene->file->names[DAT_SYMBOLS], address);
        value = name ? linux_value(scene, LINUX_FUNCTION, name, strlen(name))
                     : linux_value_printf(scene, LINUX_FUNCTION, "0x%" PRIx64, address);
        map_add(&scene->functions, address, GUINT_TO_POINTER(value));
        if (g_strcmp0(name, "do_exit") == 0)
            scene->do_exit = value;
    }
    return value;
}

bool linux_function_entry(LinuxScene *scene, const LinuxEvent *event)
{
    LinuxThread *thread = linux_writer(scene, event);
    if (G_UNLIKELY(!thread->functions))
        thread->functions =
            linux_spans_new(linux_thread_track(scene, thread, LINUX_FUNCTION), thread);
    int64_t depth = (int32_t)linux_number(event, 0);
    ValueId value = function_value(scene, (uint64_t)linux_number(event, 1));
    thread->exiting |= value == scene->do_exit;
    miss_returns(scene, thread->functions, depth);
    linux_span_open(scene, thread->functions, event, depth, value);
    return true;
}

bool linux_function_exit(LinuxScene *scene, const LinuxEvent *event)
{
    LinuxSpans *spans = linux_writer(scene, event)->functions;
    int64_t depth = (int32_t)linux_number(event, 0);
    miss_returns(scene, spans, depth + 1);
    const LinuxSpan *span = linux_innermost(spans);
    if (!span || span->key != depth || linux_number(&span->entry, 1) != linux_number(event, 1)) {
        miss_returns(scene, spans, depth);
        return false;
    }
    span->entry.role->exits |= LINUX_EXIT_SEEN;
    /* The depth shows that the callers are still running. */
    linux_spans_confirm(scene, spans);
    linux_span_close(scene, spans, event->time);
    return true;
}

/* Whether the thread is known to be in its system call still, for lack of an exit. */
static bool is_in_syscall(const LinuxScene *scene, const LinuxThread *thread)
{
    CallKind kind = thread->call->kind;
    bool recorded = is_exit_recorded(scene, thread->syscalls->open);
    if (thread->dead)
        return kind == CALL_EXITS || (kind == CALL_UNNAMED && recorded);
    /* If an unnamed call had ended the thread, a switch would show it. */
    bool returns = kind == CALL_RETURNS || (kind == CALL_UNNAMED && scene->scheduler);
    return returns && recorded && !thread->exiting;
}

void linux_cut_calls(LinuxScene *scene, LinuxThread *thread, int64_t time)
{
    LinuxSpans *functions = thread->functions;
    for (const LinuxSpan *span; (span = linux_innermost(functions));) {
        if (is_exit_recorded(scene, span) && (thread->dead || !thread->exiting)) {
            linux_spans_confirm(scene, functions);
            linux_span_close(scene, functions, time);
        } else {
            linux_span_abandon(scene, functions, functions->depth - 1);
        }
    }
    if (linux_innermost(thread->syscalls)) {
        if (is_in_syscall(scene, thread))
            linux_span_close(scene, thread->syscalls, time);
        else
            linux_span_abandon(scene, thread->syscalls, 0);
    }
    emitter_clear(&scene->emitter, linux_thread_track(scene, thread, LINUX_SLICE), time);
    thread->syscall_events = 0;
}

/* The thread will not return to its program. When it ends is known only from a switch. */
bool linux_process_exit(LinuxScene *scene, const LinuxEvent *event)
{
    LinuxThread *thread = linux_writer(scene, event);
    thread->exiting = true;
    emitter_clear(&scene->emitter, linux_thread_track(scene, thread, LINUX_SLICE), event->time);
    return false;
}
