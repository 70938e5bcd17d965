/* A writer that passes each record to the T2pReceiver callback of a program that uses the library.
 * The callback runs on the main thread, and gets the records in time order. */

#include "util/text.h"
#include "write/labels.h"
#include "write/writer.h"

typedef struct {
    const T2pOptions *options;
    Diagnostics *diag;
    const Schema *schema;
    GPtrArray *labels;
} ReceiverWriter;

/* The public record and the context that t2p_record_field() needs. The public record must be the
 * first member, because that function casts its argument to this type. */
typedef struct {
    T2pRecord public_record;
    const Schema *schema;
    const Record *record;
} ReceivedRecord;

static bool receiver_requested(const T2pOptions *options)
{
    return options->receive != NULL;
}

static void *receiver_open(const WriteContext *context, const char *path G_GNUC_UNUSED)
{
    ReceiverWriter *receiver = g_new(ReceiverWriter, 1);
    *receiver = (ReceiverWriter){.options = context->options, .diag = context->diag};
    return receiver;
}

static void receiver_begin(void *self, const Schema *schema)
{
    ReceiverWriter *receiver = self;
    receiver->schema = schema;
    receiver->labels = labels_new(schema);
}

static void receiver_free(void *self)
{
    ReceiverWriter *receiver = self;
    g_clear_pointer(&receiver->labels, g_ptr_array_unref);
    g_free(receiver);
}

static double level_of(const Type *type, int64_t number)
{
    double unit = 1;
    for (unsigned i = 0; i < type->decimals; i++)
        unit *= 10;
    return (double)number / unit;
}

/* Fills in `out`. Returns false for a record that the callback does not get, such as the end of a
 * link, whose start already describes the whole link. */
static bool describe(const ReceiverWriter *receiver, const Record *record, uint32_t depth,
                     T2pRecord *out)
{
    const Schema *schema = receiver->schema;
    const Track *track = schema->tracks->pdata[record->track];
    const Container *row = track->container;
    const Type *type = track->type;
    const char *type_name = visible_name(type->name);
    bool named = false;
    *out =
        (T2pRecord){.start = record->key, .end = record->key, .type = type_name, .name = type_name};
    if (record_is_interval(record)) {
        out->kind = T2P_RECORD_STATE;
        out->end = record->number;
        out->depth = stack_depth_after(depth, record) - 1;
        out->resumed = record->kind == RECORD_POP;
        named = true;
    } else if (record->kind == RECORD_EVENT) {
        out->kind = T2P_RECORD_EVENT;
        named = type->format == EVENT_NAMED;
        out->number = named ? 0 : (guint64)record->number;
    } else if (record->kind > RECORD_EVENT && record->kind <= RECORD_ADD) {
        out->kind = T2P_RECORD_COUNTER;
        out->level = level_of(type, record->number);
    } else if (record->kind == RECORD_LINK_START) {
        LinkData link = record_link(record);
        row = schema->containers->pdata[record->value];
        out->kind = T2P_RECORD_LINK;
        out->end = record->number;
        out->number = link.size;
        out->to = label_of(receiver->labels, schema->containers->pdata[link.peer]);
    } else {
        return false;
    }
    if (named)
        out->name =
            visible_name(((const Value *)schema->values->pdata[record->value & VALUE_INDEX])->name);
    out->process = label_of(receiver->labels, container_process(row));
    out->row = label_of(receiver->labels, row);
    return true;
}

static void receiver_write(const void *self, const Batch *batch)
{
    const ReceiverWriter *receiver = self;
    const T2pOptions *options = receiver->options;
    for (size_t i = 0; i < batch->count && !diag_failed(receiver->diag); i++) {
        const Record *record = batch_record(batch, i);
        ReceivedRecord received = {.schema = receiver->schema, .record = record};
        if (record->kind != RECORD_NONE &&
            describe(receiver, record, record_is_state(record) ? batch->depths[i] : 0,
                     &received.public_record) &&
            !options->receive(&received.public_record, options->receive_data))
            diag_fail(receiver->diag, T2P_ERROR_STOPPED, "stopped by the receiver");
    }
}

char *t2p_record_field(const T2pRecord *record, const char *name)
{
    if (!record || !name)
        return NULL;
    const ReceivedRecord *received = (const ReceivedRecord *)record;
    FieldValue values[FIELDS_MAX];
    const Layout *layout = record_fields(received->schema, received->record, values);
    for (size_t i = 0; layout && i < layout->count; i++) {
        const Field *field = &layout->fields[i];
        if (strcmp(field->name, name) != 0)
            continue;
        if (field->format == FIELD_TEXT)
            return g_strndup(values[i].text, (gsize)values[i].number);
        const Track *track = received->schema->tracks->pdata[received->record->track];
        const char *prefix = track->container->id_prefix;
        char *text = g_malloc(strlen(prefix) + FIELD_NUMBER_ROOM);
        *put_field(text, field, prefix, values[i].number) = '\0';
        return text;
    }
    return NULL;
}

const Writer receiver_writer = {.requested = receiver_requested,
                                .needs = NEEDS_DEPTHS | NEEDS_ALL_BATCHES | NEEDS_MAIN_THREAD,
                                .open = receiver_open,
                                .begin = receiver_begin,
                                .write = receiver_write,
                                .free = receiver_free};
