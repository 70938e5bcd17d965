/* The side files in the format of GNU recutils, apart from tasks.rec. */
#include "write/starpu_files/format.h"

static void format_states(const void *context G_GNUC_UNUSED, const void *entries, size_t count,
                          GString *out)
{
    TimeCache time_cache = {0};
    for (const StarpuStateChange *change = entries; count-- > 0; change++) {
        char *p = text_reserve(out, ENTRY_ROOM + change->what->length);
        if (G_LIKELY(change->owner)) {
            p = put_text(put_text(p, change->what), change->owner);
        } else {
            p = put_text_line(p, "E: ProgEvent\nN: ", change->what);
            p = put_string(p, "C: Program\nW: -1\nT: 0\nS: ");
        }
        text_commit(out, put_string(put_ms(p, &time_cache, change->time), "\n\n"));
    }
}

const StarpuSideFormat states_format = {
    .header = "# Changes of state. E is the event, N the name, C the category, W the worker,\n"
              "# T the thread and S the time in milliseconds.\n\n",
    .format = format_states,
    .entry_size = sizeof(StarpuStateChange)};

static char *put_datum(char *p, const StarpuSideContext *side, const StarpuDatum *datum)
{
    p = put_hex_line(p, "Handle: ", datum->handle);
    p = put_signed_line(p, "HomeNode: ", datum->home);
    if (side->rank >= 0)
        p = put_signed_line(p, "MPIRank: ", side->rank);
    p = put_text_line(p, "Name: ", datum->name);
    p = put_unsigned_line(p, "Size: ", datum->size);
    if (datum->max_size != -1)
        p = put_signed_line(p, "MaxSize: ", datum->max_size);
    if (text_length(datum->description) > 0)
        p = put_text_line(p, "Description: ", datum->description);
    if (side->version == STARPU_MASTER)
        p = put_hex_line(p, "ParentHandle: ", datum->parent);
    for (uint32_t i = 0; i < datum->dimensions; i++) {
        p = put_unsigned(i ? p : put_string(p, "Coordinates: "), datum->coordinates[i]);
        p = put_char(p, i + 1 < datum->dimensions ? ' ' : '\n');
    }
    if (datum->owner >= 0)
        p = put_signed_line(p, "MPIOwner: ", datum->owner);
    if (datum->tag >= 0)
        p = put_signed_line(p, "MPITag: ", datum->tag);
    return put_char(p, '\n');
}

static void format_data(const void *context, const void *entries, size_t count, GString *out)
{
    for (const StarpuDatum *datum = entries; count-- > 0; datum++) {
        size_t room = ENTRY_ROOM + text_length(datum->name) + text_length(datum->description);
        text_commit(out, put_datum(text_reserve(out, room), context, datum));
    }
}

const StarpuSideFormat data_format = {.format = format_data, .entry_size = sizeof(StarpuDatum)};

static char *put_message(char *p, TimeCache *time_cache, const StarpuMessageEntry *entry)
{
    const StarpuMessageEntryEnd *send = &entry->send;
    const StarpuMessageEntryEnd *receive = &entry->receive;
    p = put_signed_line(p, "Src: ", send->rank);
    p = put_signed_line(p, "Dst: ", receive->rank);
    p = put_signed_line(p, "Tag: ", entry->tag);
    p = put_long_ms(put_string(p, "SendTime: "), time_cache, send->time);
    p = put_long_ms(put_string(p, "\nRecvTime: "), time_cache, receive->time);
    p = put_hex_line(p, "\nSendHandle: ", send->handle);
    p = put_hex_line(p, "RecvHandle: ", receive->handle);
    if (send->job != NO_JOB)
        p = put_job_line(p, "SendJobId: ", send->prefix, (uint64_t)send->job);
    if (receive->job != NO_JOB)
        p = put_job_line(p, "RecvJobId: ", receive->prefix, (uint64_t)receive->job);
    p = put_unsigned_line(p, "Size: ", entry->size);
    p = put_signed_line(p, "Priority: ", entry->priority);
    p = put_string(put_string(p, "Type: "), message_type_name(entry->type));
    p = put_numa(put_string(p, "\nSendNumaNodes: "), send->numa);
    p = put_numa(put_string(p, "\nRecvNumaNodes: "), receive->numa);
    return put_string(p, "\n\n");
}

static void format_messages(const void *context G_GNUC_UNUSED, const void *entries, size_t count,
                            GString *out)
{
    TimeCache time_cache = {0};
    for (const StarpuMessageEntry *entry = entries; count-- > 0; entry++)
        text_commit(out, put_message(text_reserve(out, ENTRY_ROOM), &time_cache, entry));
}

const StarpuSideFormat messages_format = {.format = format_messages,
                                          .entry_size = sizeof(StarpuMessageEntry)};

static void format_queue(const void *context, const void *entries, size_t count, GString *out)
{
    const StarpuSideContext *side = context;
    TimeCache time_cache = {0};
    for (const StarpuQueueEntry *entry = entries; count-- > 0; entry++) {
        char *p = text_reserve(out, ENTRY_ROOM);
        p = entry->pushed ? put_string(p, "Type: push") : put_string(p, "Type: pop");
        p = put_long_ms(put_string(p, "\nTime: "), &time_cache, entry->time);
        p = put_signed_line(p, "\nPriority: ", entry->priority);
        text_commit(out, put_char(put_job_line(p, "JobId: ", side->prefix, entry->job), '\n'));
    }
}

const StarpuSideFormat queue_format = {.format = format_queue,
                                       .entry_size = sizeof(StarpuQueueEntry)};
