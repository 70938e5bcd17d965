#include "read/shark/record.h"

/* With no context to go by, it takes this many records to tell a trace from a table of numbers. */
enum { ANONYMOUS_MIN = 32, BOOT_CYCLES = 1 << 24 };

#define USER(n) [(n) << 4 | 0x09] = {"user_event_" #n, "par1", "par2", false}
#define FILTER(n, family) [SHARK_FILTER | (n)] = {"filter_" family, "hidden", NULL, false}

const SharkMeaning shark_meanings[SHARK_CODES] = {
    [SHARK_RATE] = {"cycles_per_msec", NULL, "rate", false},
    [SHARK_START] = {"trace_start", "context", "rate", false},
    [SHARK_STOP] = {"trace_stop", NULL, NULL, false},
    [0x40] = {"blackout_start", "par1", "par2", false},
    [0x50] = {"blackout_end", "par1", "par2", false},
    [SHARK_ID] = {"id", "context", "pid", true},
    [0x70] = {"event_count", "par1", "par2", false},
    [SHARK_IPOINT] = {"ipoint", "number", NULL, false},
    [SHARK_CREATE] = {"task_create", "context", "pid", true},
    [SHARK_ACTIVATE] = {"task_activate", "context", NULL, true},
    [0x22] = {"task_dispatch", "par1", "par2", false},
    [0x32] = {"task_epilogue", "par1", "par2", false},
    [SHARK_END] = {"task_end", "context", "pid", true},
    [0x52] = {"task_begin_cycle", "par1", "par2", false},
    [SHARK_END_CYCLE] = {"task_end_cycle", "context", "level", true},
    [0x72] = {"task_sleep", "par1", "par2", false},
    [SHARK_SCHEDULE] = {"task_schedule", "context", "chosen", true},
    [SHARK_RELEASE] = {"task_timer", "context", "level", true},
    [SHARK_DISABLE] = {"task_disable", "context", "level", true},
    [SHARK_MISS] = {"task_deadline_miss", "context", "level", true},
    [SHARK_OVERRUN] = {"task_wcet_violation", "context", "level", true},
    [SHARK_IRQ_START] = {"interrupt_start", "irq", NULL, false},
    [SHARK_IRQ_END] = {"interrupt_end", "irq", NULL, false},
    [0x23] = {"interrupt_hit", "par1", "par2", false},
    [0x33] = {"interrupt_count", "par1", "par2", false},
    [0x04] = {"to_real_mode", "par1", "par2", false},
    [0x14] = {"to_protected_mode", "par1", "par2", false},
    [0x24] = {"cli", "par1", "par2", false},
    [0x34] = {"sti", "par1", "par2", false},
    [0x05] = {"set_priority", "par1", "par2", false},
    [SHARK_SWITCH] = {"context_switch", "context", NULL, true},
    [SHARK_INHERIT] = {"inheritance", "context", "chosen", true},
    [0x06] = {"mutex_create", "par1", "par2", false},
    [SHARK_LOCK] = {"mutex_lock", "context", "@mutex", true},
    [0x26] = {"mutex_inherit", "par1", "par2", false},
    [SHARK_UNLOCK] = {"mutex_unlock", "context", "@mutex", true},
    [SHARK_WAIT] = {"mutex_wait", "context", "semaphore", true},
    [SHARK_POST] = {"mutex_post", "context", "semaphore", true},
    [0x07] = {"signal", "par1", "par2", false},
    [0x08] = {"server_create", "par1", "@server", false},
    [0x18] = {"server_replenish", NULL, "@server", false},
    [0x28] = {"server_exhaust", NULL, "@server", false},
    [0x38] = {"server_reclaiming", NULL, "@server", false},
    [0x48] = {"server_remove", "par1", "@server", false},
    [0x58] = {"server_active", "context", "@server", false},
    [0x68] = {"server_using_rec", "amount", "@server", false},
    [0x1a] = {"data_pointer", "par1", "@pointer", false},
    [SHARK_TIMER_POST] = {"timer_post", NULL, NULL, false},
    [SHARK_TIMER_DELETE] = {"timer_delete", NULL, NULL, false},
    [SHARK_TIMER_START] = {"timer_wakeup_start", NULL, NULL, false},
    [SHARK_TIMER_END] = {"timer_wakeup_end", "context", NULL, true},
    /* clang-format off */
    USER(0), USER(1), USER(2), USER(3), USER(4), USER(5), USER(6), USER(7), USER(8), USER(9),
    USER(10), USER(11), USER(12), USER(13), USER(14),
    FILTER(0, "trace"), FILTER(1, "ipoint"), FILTER(2, "task"), FILTER(3, "interrupt"),
    FILTER(4, "cpu"), FILTER(5, "priority"), FILTER(6, "mutex"), FILTER(7, "signal"),
    FILTER(8, "server"), FILTER(9, "user"), FILTER(10, "data"), FILTER(11, "timer"),
    /* clang-format on */
};

bool shark_is_plausible(const SharkRecord *record)
{
    const SharkMeaning *meaning = &shark_meanings[shark_code(record)];
    return meaning->name && (record->type & ~SHARK_FAST) < SHARK_CODES &&
           (!meaning->of_task || shark_is_context(record->par1));
}

/* Small numbers are often valid codes, but seldom have a context beside them. */
static bool is_telling(const SharkRecord *record)
{
    if (shark_code(record) == SHARK_STOP)
        return record->par1 == 0 && record->par2 == 0 && record->cycles >= BOOT_CYCLES;
    return (shark_meanings[shark_code(record)].of_task || shark_code(record) == SHARK_START) &&
           shark_is_context(record->par1);
}

bool shark_recognises(const uint8_t *head, size_t length)
{
    size_t count = 0;
    size_t sound = 0;
    bool telling = false;
    bool wrapped = false;
    uint64_t last = 0;
    for (size_t at = 0; at + SHARK_RECORD_SIZE <= length; at += SHARK_RECORD_SIZE) {
        SharkRecord record = shark_decode(head + at);
        if (record.type == 0 && record.cycles == 0 && count > 0)
            continue;
        count++;
        if (!shark_is_plausible(&record))
            continue;
        bool wraps = record.cycles < last && !wrapped;
        wrapped |= wraps;
        /* No machine has been up for 2^56 cycles, while text in that place always says so. */
        if (record.cycles != last && record.cycles >> 56 == 0 &&
            (last == 0 || wraps || shark_follows(last, record.cycles))) {
            sound++;
            telling |= is_telling(&record);
        }
        last = record.cycles;
    }
    return 4 * sound >= 3 * count && (telling || (sound >= ANONYMOUS_MIN && last >= BOOT_CYCLES));
}
