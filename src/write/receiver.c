#include "write/receiver.h"

#include "base/text.h"
#include "write/depths.h"
#include "write/labels.h"

typedef struct {
    const T2pOptions *options;
    Report *report;
    const Schema *schema;
    GPtrArray *labels;
    Depths *depths;
} Receiver;

void *receiver_new(const T2pOptions *options, Report *report)
{
    return g_memdup2(&(Receiver){options, .report = report}, sizeof(Receiver));
}

static void receiver_begin(void *self, const Schema *schema)
{
    Receiver *receiver = self;
    receiver->schema = schema;
    receiver->labels = labels_new(schema);
    receiver->depths = depths_new(schema);
}

static void receiver_free(void *self)
{
    Receiver *receiver = self;
    g_clear_pointer(&receiver->labels, g_ptr_array_unref);
    g_clear_pointer(&receiver->depths, depths_free);
    g_free(receiver);
}

/* Returns false for a record that tells nothing of its own. */
static bool describe(const Receiver *receiver, const Record *record, uint32_t depth, T2pRecord *out)
{
    const Schema *schema = receiver->schema;
    const Track *track = schema->tracks->pdata[record->track];
    const Container *row = track->container;
    const Type *type = track->type;
    *out = (T2pRecord){
        .start = record->key, .end = record->key, .type = type->name, .name = type->name};
    if (record_is_interval(record)) {
        out->kind = T2P_RECORD_STATE;
        out->end = record->number;
        out->depth = depth_after(record, depth) - 1;
        out->resumed = record->kind == RECORD_POP;
    } else if (record->kind >= RECORD_EVENT && record->kind <= RECORD_ADD) {
        out->kind = record->kind == RECORD_EVENT ? T2P_RECORD_EVENT : T2P_RECORD_COUNTER;
        out->value = record->value ? 0 : (double)record->number;
        for (unsigned i = 0; i < type->decimals; i++)
            out->value /= 10;
    } else if (record->kind == RECORD_LINK_START) {
        LinkData link;
        memcpy(&link, record->data, sizeof link);
        row = schema->containers->pdata[record->value];
        out->kind = T2P_RECORD_LINK;
        out->end = record->number;
        out->value = (double)link.size;
        out->to = label_of(receiver->labels, schema->containers->pdata[link.peer]);
    } else {
        return false;
    }
    if (out->kind != T2P_RECORD_LINK && record->value)
        out->name = ((const Value *)schema->values->pdata[record->value & VALUE_INDEX])->name;
    out->process = label_of(receiver->labels, container_process(row));
    out->row = label_of(receiver->labels, row);
    return true;
}

static void receiver_write(const void *self, const Slice *slice)
{
    const Receiver *receiver = self;
    const T2pOptions *options = receiver->options;
    g_autofree uint32_t *depths = depths_before(receiver->depths, slice);
    for (size_t i = 0; i < slice->count && !report_failed(receiver->report); i++) {
        const Record *record = slice->records[i];
        T2pRecord described;
        if (record->kind != RECORD_NONE &&
            describe(receiver, record, record_is_state(record) ? depths[i] : 0, &described) &&
            !options->receive(&described, options->receive_data))
            report_fail(receiver->report, T2P_ERROR_STOPPED, "stopped by the receiver");
    }
}

const Writer receiver_writer = {
    .name = "receiver", .begin = receiver_begin, .write = receiver_write, .free = receiver_free};
