/* A raw record holds the text of its line as its data, and the length of that as its number. */
#include "read/hpctoolkit/profile_dump.h"

#include "read/hpctoolkit/bytes.h"
#include "read/hpctoolkit/placeholders.h"
#include "read/hpctoolkit/profile.h"

enum { METRICS_HEADER_SIZE = 24, FIELD_MAX = 1500 };

typedef struct {
    const HpcFile *file;
    uint32_t stream;
    RunWriter *run_writer;
    char *end; /* of the line so far */
    char line[RECORD_MAX_WORDS * sizeof(uint64_t)];
} Listing;

static void begin(Listing *listing, const char *event)
{
    listing->end = put_string(listing->line, event);
}

static char *put_key(const Listing *listing, const char *key)
{
    return put_char(put_string(put_char(listing->end, '\t'), key), '=');
}

static void add_number(Listing *listing, const char *key, uint64_t number)
{
    listing->end = put_unsigned(put_key(listing, key), number);
}

/* Two such fields fit in a line. */
static void add_text(Listing *listing, const char *key, const char *raw)
{
    listing->end = put_clean(put_key(listing, key), raw, strnlen(raw, FIELD_MAX));
}

static void finish(const Listing *listing)
{
    size_t length = (size_t)(listing->end - listing->line);
    Record *record = run_writer_append(listing->run_writer, record_words(length), 0, RECORD_RAW,
                                       listing->stream, 0, (int64_t)length);
    record->data[record->words - 1] = 0;
    memcpy(record->data, listing->line, length);
}

static void list_pair(void *listing, const char *key, const char *value)
{
    begin(listing, "header");
    add_text(listing, "key", key);
    add_text(listing, "value", value);
    finish(listing);
}

static void list_identity(void *listing, uint64_t kind, uint64_t logical, uint64_t physical)
{
    begin(listing, "identity");
    add_number(listing, "kind", kind);
    add_number(listing, "logical", logical);
    add_number(listing, "physical", physical);
    finish(listing);
}

static void list_epoch(void *listing)
{
    begin(listing, "epoch");
    finish(listing);
}

static void list_metric(void *listing, uint32_t id, const char *name)
{
    begin(listing, "metric");
    add_number(listing, "id", id);
    add_text(listing, "name", name);
    finish(listing);
}

static void list_module(void *listing, uint16_t id, const char *path)
{
    begin(listing, "module");
    add_number(listing, "id", id);
    add_text(listing, "path", path);
    finish(listing);
}

static void list_node(void *data, const HpcNode *node)
{
    Listing *listing = data;
    char buffer[HPC_PLACEHOLDER_NAME_SIZE];
    const char *placeholder =
        node->module || !node->parent ? NULL : hpc_placeholder_name(node->offset, buffer);
    begin(listing, "context");
    add_number(listing, "id", node->id);
    add_number(listing, "parent", node->parent);
    add_number(listing, "module", node->module);
    listing->end = put_hex(put_string(put_key(listing, "offset"), "0x"), node->offset, 1);
    if (placeholder)
        add_text(listing, "name", placeholder);
    finish(listing);
}

static void list_value(void *listing, uint32_t node, uint32_t metric, const char *text)
{
    begin(listing, "value");
    add_number(listing, "context", node);
    add_number(listing, "metric", metric);
    add_text(listing, "value", text);
    finish(listing);
}

/* A row of values for each element of experiment.xml, whose ids count from 1. */
static void list_metrics(Listing *listing)
{
    g_auto(HpcBytes) bytes = hpc_bytes_open(&listing->file->source, G_BIG_ENDIAN, HPC_BLOCK);
    uint64_t rows = hpc_number_at(&bytes, METRICS_HEADER_SIZE, 4);
    uint64_t columns = byte_cursor_number(&bytes.cursor, 4);
    begin(listing, "table");
    add_number(listing, "contexts", rows);
    add_number(listing, "metrics", columns);
    finish(listing);
    for (uint64_t i = 0; i < rows * columns && !bytes.cursor.failed; i++) {
        char text[G_ASCII_DTOSTR_BUF_SIZE];
        uint64_t bits = byte_cursor_number(&bytes.cursor, 8);
        if (bits)
            list_value(listing, (uint32_t)(i / columns + 1), (uint32_t)(i % columns),
                       hpc_real_text(text, bits));
    }
    if (bytes.cursor.failed)
        hpc_damage(&bytes, bytes.cursor.offset, "the file is cut short");
}

void hpc_profile_dump_format(const void *data G_GNUC_UNUSED, const Record *record, GString *out)
{
    g_string_append_len(out, (const char *)record->data, record->number);
}

void hpc_profile_dump(const HpcFile *file, uint32_t stream, RunWriter *records)
{
    static const HpcProfileVisitor visitor = {.pair = list_pair,
                                              .identity = list_identity,
                                              .epoch = list_epoch,
                                              .metric = list_metric,
                                              .module = list_module,
                                              .node = list_node,
                                              .value = list_value};
    Listing listing = {.file = file, .stream = stream, .run_writer = records};
    if (file->kind == HPC_PROFILE) {
        hpc_profile_check_zeros(&file->source);
        hpc_profile_read(&file->source, &visitor, &listing);
    } else {
        list_metrics(&listing);
    }
    diag_advance(file->source.diag, file->source.size);
}
