/* The event formats that a trace.dat describes, and functions that read the fields of an event. A
 * description is parsed when its event first occurs, because a kernel has thousands and a trace
 * uses few. The DatFile owns the formats. Only the thread that reads the file may add or parse
 * them; any thread may use them afterwards. */
#ifndef READ_FTRACE_EVENT_FORMATS_H
#define READ_FTRACE_EVENT_FORMATS_H

#include "util/endian.h"
#include "util/text_pool.h"

/* Every event starts with its id, flags, preemption count and thread. */
enum { DAT_COMMON_SIZE = 8, DAT_IDS = 1 << 16 };

typedef struct {
    const uint8_t *bytes;
    size_t size;
    bool swapped; /* see util/endian.h */
} DatBytes;

typedef enum { DAT_NUMBER, DAT_ADDRESS, DAT_CODE, DAT_TEXT, DAT_ARRAY, DAT_CALLERS } DatShape;

/* Where the bytes of a field are. DAT_FIXED is at its offset, and DAT_TO_END runs from there to
 * the end of the event. The other two have a word at their offset that gives a position and a
 * size: DAT_LOCATED (__data_loc) counts from the start of the event, and DAT_RELATIVE (__rel_loc)
 * from the end of that word. */
typedef enum { DAT_FIXED, DAT_TO_END, DAT_LOCATED, DAT_RELATIVE } DatStorage;

typedef struct {
    uint64_t number;
    const Text *name;
} DatLabel;

typedef struct {
    const Text *name;
    uint32_t offset, size;
    uint32_t width; /* of a number, or of each one in an array: 1, 2, 4 or 8 */
    DatShape shape;
    DatStorage storage;
    bool is_signed;
    bool has_flags; /* the labels name bits, not values */
    GArray *labels; /* may be NULL */
} DatField;

typedef struct {
    const Text *system, *name;
    GArray *fields;
    const char *print_format; /* unparsed; may be empty */
    bool is_bprint;
    bool has_code; /* a field holds the address of kernel code */
} DatEventKind;

typedef struct {
    DatEventKind **kinds;     /* by id, once parsed */
    GHashTable *descriptions; /* by id */
    TextPool *pool;
    unsigned long_size; /* the kernel's */
} DatEventFormats;

void dat_formats_init(DatEventFormats *formats);
void dat_formats_clear(DatEventFormats *formats);

/* Takes ownership of `description`. */
void dat_formats_add(DatEventFormats *formats, const char *system, char *description);

/* Fills kinds[id] with as much as can be parsed. Returns false if the description is missing or
 * partly corrupt. */
bool dat_formats_parse(DatEventFormats *formats, unsigned id);

/* These return NULL if there is no such field or label. */
const DatField *dat_field(const DatEventKind *kind, const char *name);
const Text *dat_label(const DatField *field, uint64_t number);

/* The bytes of the field, or as many of them as the event holds. */
DatBytes dat_field_bytes(const DatField *field, const DatBytes *event);

static inline unsigned dat_event_id(const DatBytes *event)
{
    return load_u16(event->bytes, event->swapped);
}

static inline int32_t dat_event_pid(const DatBytes *event)
{
    return (int32_t)load_u32(event->bytes + 4, event->swapped);
}

/* Whether an interrupt, soft or hard or non-maskable, wrote the event. */
static inline bool dat_event_in_interrupt(const DatBytes *event)
{
    return event->bytes[2] & (0x08 | 0x10 | 0x40);
}

static inline int64_t dat_load_number(const DatField *field, const uint8_t *bytes, bool swapped)
{
    uint64_t number = load_unsigned(bytes, field->width, swapped);
    uint64_t sign = (uint64_t)field->is_signed << (8 * field->width - 1) % 64;
    return (int64_t)((number ^ sign) - sign);
}

/* Returns 0 if the event is too short to hold the field. */
static inline int64_t dat_field_number(const DatField *field, const DatBytes *event)
{
    if (G_UNLIKELY(field->offset + field->width > event->size))
        return 0;
    return dat_load_number(field, event->bytes + field->offset, event->swapped);
}

/* The text of the field up to its first NUL. It has not been cleaned. */
static inline const char *dat_field_text(const DatField *field, const DatBytes *event,
                                         size_t *length)
{
    DatBytes text = dat_field_bytes(field, event);
    *length = strnlen((const char *)text.bytes, text.size);
    return (const char *)text.bytes;
}

#endif
