#include "read/shark/record.h"

/* If no record has a context, it takes ANONYMOUS_MIN records to tell a trace from a table of
 * numbers. */
enum { ANONYMOUS_MIN = 32, BOOT_CYCLES = 1 << 24 };

#define USER(n) [(n) << 4 | 0x09] = {.name = "user_event_" #n, .par1 = "par1", .par2 = "par2"}
#define FILTER(n, family) [SHARK_FILTER | (n)] = {.name = "filter_" family, .par1 = "hidden"}

const SharkCodeInfo shark_codes[SHARK_CODES] = {
    [SHARK_RATE] = {.name = "cycles_per_msec", .par2 = "rate"},
    [SHARK_START] = {.name = "trace_start", .par1 = "context", .par2 = "rate"},
    [SHARK_STOP] = {.name = "trace_stop"},
    [0x40] = {.name = "blackout_start", .par1 = "par1", .par2 = "par2"},
    [0x50] = {.name = "blackout_end", .par1 = "par1", .par2 = "par2"},
    [SHARK_ID] = {.name = "id", .par1 = "context", .par2 = "pid", .of_task = true},
    [0x70] = {.name = "event_count", .par1 = "par1", .par2 = "par2"},
    [SHARK_IPOINT] = {.name = "ipoint", .par1 = "number"},
    [SHARK_CREATE] = {.name = "task_create", .par1 = "context", .par2 = "pid", .of_task = true},
    [SHARK_ACTIVATE] = {.name = "task_activate", .par1 = "context", .of_task = true},
    [0x22] = {.name = "task_dispatch", .par1 = "par1", .par2 = "par2"},
    [0x32] = {.name = "task_epilogue", .par1 = "par1", .par2 = "par2"},
    [SHARK_END] = {.name = "task_end", .par1 = "context", .par2 = "pid", .of_task = true},
    [0x52] = {.name = "task_begin_cycle", .par1 = "par1", .par2 = "par2"},
    [SHARK_END_CYCLE] = {.name = "task_end_cycle",
                         .par1 = "context",
                         .par2 = "level",
                         .of_task = true},
    [0x72] = {.name = "task_sleep", .par1 = "par1", .par2 = "par2"},
    [SHARK_SCHEDULE] = {.name = "task_schedule",
                        .par1 = "context",
                        .par2 = "chosen",
                        .of_task = true},
    [SHARK_RELEASE] = {.name = "task_timer", .par1 = "context", .par2 = "level", .of_task = true},
    [SHARK_DISABLE] = {.name = "task_disable", .par1 = "context", .par2 = "level", .of_task = true},
    [SHARK_MISS] = {.name = "task_deadline_miss",
                    .par1 = "context",
                    .par2 = "level",
                    .of_task = true},
    [SHARK_OVERRUN] = {.name = "task_wcet_violation",
                       .par1 = "context",
                       .par2 = "level",
                       .of_task = true},
    [SHARK_IRQ_START] = {.name = "interrupt_start", .par1 = "irq"},
    [SHARK_IRQ_END] = {.name = "interrupt_end", .par1 = "irq"},
    [0x23] = {.name = "interrupt_hit", .par1 = "par1", .par2 = "par2"},
    [0x33] = {.name = "interrupt_count", .par1 = "par1", .par2 = "par2"},
    [0x04] = {.name = "to_real_mode", .par1 = "par1", .par2 = "par2"},
    [0x14] = {.name = "to_protected_mode", .par1 = "par1", .par2 = "par2"},
    [0x24] = {.name = "cli", .par1 = "par1", .par2 = "par2"},
    [0x34] = {.name = "sti", .par1 = "par1", .par2 = "par2"},
    [0x05] = {.name = "set_priority", .par1 = "par1", .par2 = "par2"},
    [SHARK_SWITCH] = {.name = "context_switch", .par1 = "context", .of_task = true},
    [SHARK_INHERIT] = {.name = "inheritance", .par1 = "context", .par2 = "chosen", .of_task = true},
    [0x06] = {.name = "mutex_create", .par1 = "par1", .par2 = "par2"},
    [SHARK_LOCK] = {.name = "mutex_lock", .par1 = "context", .par2 = "@mutex", .of_task = true},
    [0x26] = {.name = "mutex_inherit", .par1 = "par1", .par2 = "par2"},
    [SHARK_UNLOCK] = {.name = "mutex_unlock", .par1 = "context", .par2 = "@mutex", .of_task = true},
    [SHARK_WAIT] = {.name = "mutex_wait", .par1 = "context", .par2 = "semaphore", .of_task = true},
    [SHARK_POST] = {.name = "mutex_post", .par1 = "context", .par2 = "semaphore", .of_task = true},
    [0x07] = {.name = "signal", .par1 = "par1", .par2 = "par2"},
    [0x08] = {.name = "server_create", .par1 = "par1", .par2 = "@server"},
    [0x18] = {.name = "server_replenish", .par2 = "@server"},
    [0x28] = {.name = "server_exhaust", .par2 = "@server"},
    [0x38] = {.name = "server_reclaiming", .par2 = "@server"},
    [0x48] = {.name = "server_remove", .par1 = "par1", .par2 = "@server"},
    [0x58] = {.name = "server_active", .par1 = "context", .par2 = "@server"},
    [0x68] = {.name = "server_using_rec", .par1 = "amount", .par2 = "@server"},
    [0x1a] = {.name = "data_pointer", .par1 = "par1", .par2 = "@pointer"},
    [SHARK_TIMER_POST] = {.name = "timer_post"},
    [SHARK_TIMER_DELETE] = {.name = "timer_delete"},
    [SHARK_TIMER_START] = {.name = "timer_wakeup_start"},
    [SHARK_TIMER_END] = {.name = "timer_wakeup_end", .par1 = "context", .of_task = true},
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
    const SharkCodeInfo *info = &shark_codes[shark_code(record)];
    return info->name && (record->type & ~SHARK_FAST) < SHARK_CODES &&
           (!info->of_task || shark_is_context(record->par1));
}

/* Whether the record is good evidence of a trace. Small numbers in other files are often valid
 * codes, but seldom have a valid context beside them. */
static bool is_distinctive(const SharkRecord *record)
{
    if (shark_code(record) == SHARK_STOP)
        return record->par1 == 0 && record->par2 == 0 && record->cycles >= BOOT_CYCLES;
    return (shark_codes[shark_code(record)].of_task || shark_code(record) == SHARK_START) &&
           shark_is_context(record->par1);
}

bool shark_recognises(const uint8_t *head, size_t length)
{
    size_t count = 0;
    size_t valid = 0;
    bool distinctive = false;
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
        /* No computer has been up for 2^56 cycles, but text in these bytes always decodes to more
         * than that. */
        if (record.cycles != last && record.cycles >> 56 == 0 &&
            (last == 0 || wraps || shark_follows(last, record.cycles))) {
            valid++;
            distinctive |= is_distinctive(&record);
        }
        last = record.cycles;
    }
    return 4 * valid >= 3 * count &&
           (distinctive || (valid >= ANONYMOUS_MIN && last >= BOOT_CYCLES));
}
