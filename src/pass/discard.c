#include "pass/discard.h"

static void keep_one_record(Pass *pass G_GNUC_UNUSED, RunWriter *block)
{
    const Record *record = (const Record *)block->start;
    while ((const char *)record < block->next && record->kind == RECORD_NONE)
        record = record_next(record);
    bool found = (const char *)record < block->next;
    block->next = found ? record_move(block->start, record) : block->start;
}

Pass *discard_new(Sorter *records)
{
    static const PassClass class = {.filter_block = keep_one_record,
                                    .free = (void (*)(Pass *))g_free};
    Pass *pass = g_new(Pass, 1);
    *pass = pass_of_class(&class);
    pass_set_filter(pass, records);
    return pass;
}
