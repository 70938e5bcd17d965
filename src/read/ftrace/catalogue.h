/* The kinds of event that a trace.dat describes, and how to get at their fields. A description is
 * parsed when its event first occurs: a kernel has thousands, and a trace uses few. */
#ifndef READ_FTRACE_CATALOGUE_H
#define READ_FTRACE_CATALOGUE_H

#include "read/ftrace/scan.h"
#include "util/text_pool.h"

/* Every event starts with its id, flags, preemption count and thread. */
enum { DAT_COMMON_SIZE = 8, DAT_IDS = 1 << 16 };

typedef struct {
    const uint8_t *bytes;
    size_t size;
    bool big_endian;
} DatBytes;

typedef enum { DAT_NUMBER, DAT_ADDRESS, DAT_CODE, DAT_TEXT, DAT_ARRAY, DAT_CALLERS } DatShape;

/* Where a field's bytes are: at its offset, from there to the end of the event, or where a word
 * at its offset says, counting from the start of the event or from the end of that word. */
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
} DatKind;

typedef struct {
    DatKind **kinds;          /* by id, once parsed */
    GHashTable *descriptions; /* by id */
    TextPool *pool;
    unsigned long_size; /* the kernel's */
} DatCatalogue;

void dat_catalogue_init(DatCatalogue *catalogue);
void dat_catalogue_clear(DatCatalogue *catalogue);

/* Takes over `description`. */
void dat_catalogue_add(DatCatalogue *catalogue, const char *system, char *description);

/* Fills kinds[id] with all that can be made out. Returns whether that was everything. */
bool dat_catalogue_parse(DatCatalogue *catalogue, unsigned id);

/* These two may give NULL. */
const DatField *dat_field(const DatKind *kind, const char *name);
const Text *dat_label(const DatField *field, uint64_t number);

/* As much of the field as the event holds. */
DatBytes dat_field_bytes(const DatField *field, const DatBytes *event);

static inline unsigned dat_event_id(const DatBytes *event)
{
    return (unsigned)dat_number(event->bytes, 2, event->big_endian);
}

static inline int32_t dat_event_pid(const DatBytes *event)
{
    return (int32_t)dat_number(event->bytes + 4, 4, event->big_endian);
}

/* Whether an interrupt, soft or hard or non-maskable, wrote the event. */
static inline bool dat_event_in_interrupt(const DatBytes *event)
{
    return event->bytes[2] & (0x08 | 0x10 | 0x40);
}

static inline int64_t dat_widen(const DatField *field, const uint8_t *bytes, bool big_endian)
{
    uint64_t number = dat_number(bytes, field->width, big_endian);
    uint64_t sign = (uint64_t)field->is_signed << (8 * field->width - 1) % 64;
    return (int64_t)((number ^ sign) - sign);
}

/* 0 if the event is too short. */
static inline int64_t dat_field_number(const DatField *field, const DatBytes *event)
{
    if (G_UNLIKELY(field->offset + field->width > event->size))
        return 0;
    return dat_widen(field, event->bytes + field->offset, event->big_endian);
}

/* Raw bytes, up to the first NUL. */
static inline const char *dat_field_text(const DatField *field, const DatBytes *event,
                                         size_t *length)
{
    DatBytes text = dat_field_bytes(field, event);
    *length = strnlen((const char *)text.bytes, text.size);
    return (const char *)text.bytes;
}

#endif
