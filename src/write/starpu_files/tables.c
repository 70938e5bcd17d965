/* The side files with tabs between their columns. */
#include "write/starpu_files/format.h"

static char *put_activity(char *p, TimeCache *time_cache, const StarpuActivityEntry *entry)
{
    if (entry->kind == ACTIVITY_NAME) {
        p = put_char(put_signed(put_string(p, "name\t"), entry->worker), '\t');
        return put_text(p, entry->name);
    }
    if (entry->kind == ACTIVITY_PERIOD_ENDED) {
        p = put_long_ms(put_char(put_signed(p, entry->worker), '\t'), time_cache, entry->time);
        for (size_t i = 0; i < G_N_ELEMENTS(entry->numbers); i++)
            p = put_long_ms(put_char(p, '\t'), time_cache, entry->numbers[i]);
        return p;
    }
    if (entry->kind == ACTIVITY_READY)
        p = put_string(p, "cnt_ready\t");
    else if (entry->kind == ACTIVITY_SUBMITTED)
        p = put_string(p, "cnt_submitted\t");
    else
        p = put_string(p, "set_profiling\t");
    return put_signed(put_char(put_long_ms(p, time_cache, entry->time), '\t'), entry->numbers[0]);
}

static void format_activity(const void *context G_GNUC_UNUSED, const void *entries, size_t count,
                            GString *out)
{
    TimeCache time_cache = {0};
    for (const StarpuActivityEntry *entry = entries; count-- > 0; entry++)
        text_commit(
            out, put_char(put_activity(text_reserve(out, ENTRY_ROOM), &time_cache, entry), '\n'));
}

const StarpuSideFormat activity_format = {.format = format_activity,
                                          .entry_size = sizeof(StarpuActivityEntry)};

static void format_distribution(const void *context, const void *entries, size_t count,
                                GString *out)
{
    const StarpuSideContext *side = context;
    TimeCache time_cache = {0};
    for (const StarpuDistributionEntry *entry = entries; count-- > 0; entry++) {
        char *p = put_text(text_reserve(out, ENTRY_ROOM + entry->name->length), entry->name);
        p = put_signed(put_text(put_char(p, '\t'), side->prefix), entry->worker);
        p = put_unsigned(put_char(p, '\t'), entry->size);
        p = put_hex(put_char(p, '\t'), entry->footprint, 1);
        text_commit(out,
                    put_char(put_long_ms(put_char(p, '\t'), &time_cache, entry->length), '\n'));
    }
}

const StarpuSideFormat distribution_format = {.format = format_distribution,
                                              .entry_size = sizeof(StarpuDistributionEntry)};
