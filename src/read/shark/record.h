/* The 16-byte records of S.Ha.R.K.'s tracer, and what their codes mean. Nothing here has state, so
 * any thread may use it. */
#ifndef READ_SHARK_RECORD_H
#define READ_SHARK_RECORD_H

#include "util/endian.h"

enum { SHARK_RECORD_SIZE = 16, SHARK_CODES = 256, SHARK_FAST = 0x8000 };

enum {
    SHARK_EMPTY = 0x00,
    SHARK_RATE = 0x10,
    SHARK_START = 0x20,
    SHARK_STOP = 0x30,
    SHARK_ID = 0x60,
    SHARK_IPOINT = 0x01,
    SHARK_CREATE = 0x02,
    SHARK_ACTIVATE = 0x12,
    SHARK_END = 0x42,
    SHARK_END_CYCLE = 0x62,
    SHARK_SCHEDULE = 0x82,
    SHARK_RELEASE = 0x92,
    SHARK_DISABLE = 0xa2,
    SHARK_MISS = 0xb2,
    SHARK_OVERRUN = 0xc2,
    SHARK_IRQ_START = 0x03,
    SHARK_IRQ_END = 0x13,
    SHARK_SWITCH = 0x15,
    SHARK_INHERIT = 0x25,
    SHARK_LOCK = 0x16,
    SHARK_UNLOCK = 0x36,
    SHARK_WAIT = 0x46,
    SHARK_POST = 0x56,
    SHARK_TIMER_POST = 0x0b,
    SHARK_TIMER_DELETE = 0x1b,
    SHARK_TIMER_START = 0x2b,
    SHARK_TIMER_END = 0x3b,
    SHARK_FILTER = 0xf0,
    SHARK_FILTER_TASKS = 0xf2
};

/* A context is an x86 selector. The kernel has 155; there is room here for a larger build. */
enum { SHARK_CONTEXT_STEP = 8, SHARK_SLOTS = 512, SHARK_IDLE_CONTEXT = 264 };

typedef struct {
    uint64_t cycles;
    uint32_t par2; /* 0 in a fast record */
    uint16_t type, par1;
} SharkRecord;

/* The names of a code and of its parameters. A parameter's name is NULL if it is unused, and starts
 * with @ if it is an address. */
typedef struct {
    const char *name, *par1, *par2;
    bool of_task; /* par1 is a context */
} SharkCodeInfo;

/* The name of an unknown code is NULL. */
extern const SharkCodeInfo shark_codes[SHARK_CODES];

/* Whether the kernel could have written the record. Its time is not checked. */
bool shark_is_plausible(const SharkRecord *record);

bool shark_recognises(const uint8_t *head, size_t length);

static inline SharkRecord shark_decode(const uint8_t *bytes)
{
    const bool swapped = SWAP_IF_LITTLE_ENDIAN_DATA;
    uint32_t first = load_u32(bytes, swapped);
    return (SharkRecord){.cycles = (uint64_t)load_u32(bytes + 4, swapped) << 32 |
                                   load_u32(bytes + 8, swapped),
                         .par2 = first & SHARK_FAST ? 0 : load_u32(bytes + 12, swapped),
                         .type = (uint16_t)first,
                         .par1 = (uint16_t)(first >> 16)};
}

static inline uint8_t shark_code(const SharkRecord *record)
{
    return (uint8_t)record->type;
}

static inline bool shark_is_context(uint32_t number)
{
    return number != 0 && number % SHARK_CONTEXT_STEP == 0 &&
           number / SHARK_CONTEXT_STEP < SHARK_SLOTS;
}

/* Whether the record holds a clock rate. An application may log trace_start without one, so only a
 * rate from 1 MHz to 20 GHz is accepted. */
static inline bool shark_gives_rate(const SharkRecord *record)
{
    return (record->type == SHARK_RATE || record->type == SHARK_START) && record->par2 >= 1000 &&
           record->par2 <= 20000000;
}

/* Whether `later` can be the next record's time: within some 25 minutes at 3 GHz. */
static inline bool shark_follows(uint64_t earlier, uint64_t later)
{
    return later >= earlier && later - earlier < (uint64_t)1 << 42;
}

#endif
