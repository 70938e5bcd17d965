/* Handles negative event values, on which Paraver's cutter never terminates. The magnitude of such
 * a value is written under a second event type, NEGATIVE_TYPE_OFFSET above the original one.
 *
 * The .pcf and the views must know which tracks and fields had negative values. That is known only
 * once the records are formatted, so the formatting threads record it in atomic flags. */
#include "write/paraver/paraver.h"

static size_t flag_count(const PrvWriter *paraver)
{
    return paraver->schema->tracks->len + paraver->field_count;
}

void negatives_init(PrvWriter *paraver)
{
    paraver->negative = g_new0(atomic_bool, flag_count(paraver));
}

size_t negatives_field_flag(const PrvWriter *paraver, const Layout *layout, size_t field)
{
    return paraver->schema->tracks->len + paraver->first_field[layout->id] + field;
}

char *put_negative(char *p, const PrvWriter *paraver, size_t flag, uint32_t type, int64_t value)
{
    /* Testing first keeps threads from contending for the cache line. */
    if (!paraver->negative[flag])
        paraver->negative[flag] = true;
    p = put_unsigned(put_char(p, ':'), (uint64_t)type + NEGATIVE_TYPE_OFFSET);
    return put_signed(put_char(p, ':'), -MAX(value, -INT64_MAX));
}

static void serialize_flags(void *data, Serializer *serializer)
{
    const PrvWriter *paraver = data;
    g_autoptr(GArray) raised = g_array_new(FALSE, FALSE, sizeof(size_t));
    for (size_t i = 0; !serializer->unpacking && i < flag_count(paraver); i++)
        if (paraver->negative[i])
            g_array_append_val(raised, i);
    serialize_array(serializer, raised);
    for (guint i = 0; i < raised->len; i++)
        paraver->negative[g_array_index(raised, size_t, i)] = true;
}

void negatives_gather(PrvWriter *paraver)
{
    outputs_all_gather(paraver->outputs, serialize_flags, paraver);
    for (guint i = 0; i < paraver->schema->tracks->len; i++) {
        const Track *track = paraver->schema->tracks->pdata[i];
        if (paraver->negative[i])
            paraver->row_sets[paraver->tracks[i].row_set].negative[track->type->id] = true;
    }
}
