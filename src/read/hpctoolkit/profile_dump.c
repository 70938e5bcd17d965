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
} HpcProfileDump;

static void begin(HpcProfileDump *dump, const char *event)
{
    dump->end = put_string(dump->line, event);
}

static char *put_key(const HpcProfileDump *dump, const char *key)
{
    return put_char(put_string(put_char(dump->end, '\t'), key), '=');
}

static void add_number(HpcProfileDump *dump, const char *key, uint64_t number)
{
    dump->end = put_unsigned(put_key(dump, key), number);
}

/* The text is limited to FIELD_MAX bytes, so that two such fields fit in a line. */
static void add_text(HpcProfileDump *dump, const char *key, const char *raw)
{
    dump->end = put_clean(put_key(dump, key), raw, strnlen(raw, FIELD_MAX));
}

static void finish(const HpcProfileDump *dump)
{
    size_t length = (size_t)(dump->end - dump->line);
    Record *record = run_writer_append(dump->run_writer, record_words(length), 0, RECORD_RAW,
                                       dump->stream, 0, (int64_t)length);
    record->data[record->words - 1] = 0;
    memcpy(record->data, dump->line, length);
}

static void list_pair(void *dump, const char *key, const char *value)
{
    begin(dump, "header");
    add_text(dump, "key", key);
    add_text(dump, "value", value);
    finish(dump);
}

static void list_identity(void *dump, uint64_t kind, uint64_t logical, uint64_t physical)
{
    begin(dump, "identity");
    add_number(dump, "kind", kind);
    add_number(dump, "logical", logical);
    add_number(dump, "physical", physical);
    finish(dump);
}

static void list_epoch(void *dump)
{
    begin(dump, "epoch");
    finish(dump);
}

static void list_metric(void *dump, uint32_t id, const char *name)
{
    begin(dump, "metric");
    add_number(dump, "id", id);
    add_text(dump, "name", name);
    finish(dump);
}

static void list_module(void *dump, uint16_t id, const char *path)
{
    begin(dump, "module");
    add_number(dump, "id", id);
    add_text(dump, "path", path);
    finish(dump);
}

static void list_node(void *data, const HpcNode *node)
{
    HpcProfileDump *dump = data;
    char buffer[HPC_PLACEHOLDER_NAME_SIZE];
    const char *placeholder =
        node->module || !node->parent ? NULL : hpc_placeholder_name(node->offset, buffer);
    begin(dump, "context");
    add_number(dump, "id", node->id);
    add_number(dump, "parent", node->parent);
    add_number(dump, "module", node->module);
    dump->end = put_hex(put_string(put_key(dump, "offset"), "0x"), node->offset, 1);
    if (placeholder)
        add_text(dump, "name", placeholder);
    finish(dump);
}

static void list_value(void *dump, uint32_t node, uint32_t metric, const char *text)
{
    begin(dump, "value");
    add_number(dump, "context", node);
    add_number(dump, "metric", metric);
    add_text(dump, "value", text);
    finish(dump);
}

/* A .metric-db file has a row of values for each element of experiment.xml, whose ids count from
 * 1. */
static void list_metrics(HpcProfileDump *dump)
{
    g_auto(HpcBytes) bytes = hpc_bytes_open(&dump->file->source, G_BIG_ENDIAN, HPC_BLOCK);
    uint64_t rows = hpc_number_at(&bytes, METRICS_HEADER_SIZE, 4);
    uint64_t columns = byte_cursor_number(&bytes.cursor, 4);
    begin(dump, "table");
    add_number(dump, "contexts", rows);
    add_number(dump, "metrics", columns);
    finish(dump);
    for (uint64_t i = 0; i < rows * columns && !bytes.cursor.failed; i++) {
        char text[G_ASCII_DTOSTR_BUF_SIZE];
        uint64_t bits = byte_cursor_number(&bytes.cursor, 8);
        if (bits)
            list_value(dump, (uint32_t)(i / columns + 1), (uint32_t)(i % columns),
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
    HpcProfileDump dump = {.file = file, .stream = stream, .run_writer = records};
    if (file->kind == HPC_PROFILE) {
        hpc_profile_check_zeros(&file->source);
        hpc_profile_read(&file->source, &visitor, &dump);
    } else {
        list_metrics(&dump);
    }
    diag_advance(file->source.diag, file->source.size);
}
