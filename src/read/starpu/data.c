/* The data that the application registers, remembered until it is unregistered. */
#include "read/starpu/interpreter.h"

static StarpuDatum *datum_get(StarpuInterpreter *interpreter, uint64_t handle)
{
    StarpuDatum *datum = map_get(&interpreter->data, handle);
    if (datum)
        return datum;
    datum = g_new(StarpuDatum, 1);
    *datum = (StarpuDatum){.handle = handle,
                           .serial = interpreter->data_count++,
                           .max_size = -1,
                           .owner = interpreter->side->context.rank,
                           .tag = -1};
    map_add(&interpreter->data, handle, datum);
    return datum;
}

StarpuDatumLabel datum_label(StarpuInterpreter *interpreter, uint64_t handle)
{
    const StarpuDatum *datum = datum_get(interpreter, handle);
    return (StarpuDatumLabel){.handle = handle,
                              .name = datum->name,
                              .x = datum->coordinates[0],
                              .y = datum->coordinates[1]};
}

void datum_expect(StarpuInterpreter *interpreter, uint64_t handle)
{
    interpreter->expected = handle;
    map_prefetch(&interpreter->data, handle);
}

void datum_prefetch(const StarpuInterpreter *interpreter)
{
    const StarpuDatum *datum = map_get(&interpreter->data, interpreter->expected);
    if (datum) {
        __builtin_prefetch(&datum->name);
        __builtin_prefetch(&datum->coordinates[1]);
    }
}

void datum_fields(const StarpuDatumLabel *datum, FieldValue values[4])
{
    static const char unnamed[] = "noname";
    values[0] = (FieldValue){.number = (int64_t)datum->handle};
    values[1] = datum->name
                    ? (FieldValue){.number = datum->name->length, .text = datum->name->bytes}
                    : (FieldValue){.number = sizeof unnamed - 1, .text = unnamed};
    values[2] = (FieldValue){.number = (int64_t)datum->x};
    values[3] = (FieldValue){.number = (int64_t)datum->y};
}

static void datum_retire(StarpuInterpreter *interpreter, StarpuDatum *datum)
{
    DeferredPart *part = interpreter->side->parts[SIDE_DATA];
    if (part && (datum->description || !interpreter->false_handles))
        memcpy(deferred_part_add(part, sizeof *datum), datum, sizeof *datum);
    map_remove(&interpreter->data, datum->handle);
    g_free(datum);
}

static int datum_compare(const void *a, const void *b)
{
    return (*(const StarpuDatum *const *)a)->serial < (*(const StarpuDatum *const *)b)->serial ? -1
                                                                                               : 1;
}

void data_finish(StarpuInterpreter *interpreter)
{
    g_autoptr(GPtrArray) left = map_values(&interpreter->data);
    g_ptr_array_sort(left, datum_compare);
    for (guint i = 0; i < left->len; i++)
        datum_retire(interpreter, left->pdata[i]);
    map_clear(&interpreter->data, NULL);
}

void on_data_register(StarpuInterpreter *interpreter)
{
    const StarpuEventFormats *formats = interpreter->trace->formats;
    StarpuDatum *datum = datum_get(interpreter, event_word(interpreter, 0));
    datum->size = event_word(interpreter, 1);
    if (formats->data_max_size != ABSENT)
        datum->max_size = event_long(interpreter, formats->data_max_size);
    datum->home = event_int(interpreter, formats->data_home);
    datum->parent = event_word(interpreter, formats->data_parent);
    datum->description = event_name(interpreter);
    if (!interpreter->options->no_events)
        emit_event(interpreter, &interpreter->program, EVENT_REGISTER, (int64_t)datum->handle);
}

void on_data_unregister(StarpuInterpreter *interpreter)
{
    if (!interpreter->options->no_events)
        emit_event(interpreter, &interpreter->program, EVENT_UNREGISTER,
                   (int64_t)event_word(interpreter, 0));
    StarpuDatum *datum = datum_get(interpreter, event_word(interpreter, 0));
    /* For a year, master logged the address of a local variable as the handle in all records about
     * data but the registration and a task's buffers. */
    if (!datum->description && !interpreter->false_handles && !interpreter->emitter->lossy &&
        interpreter->trace->formats->revision.version == STARPU_MASTER) {
        interpreter->false_handles = true;
        diag_add(interpreter->trace->schema->diag, DIAG_NOTICE, &interpreter->cursor.location,
                 "an unknown handle is unregistered, as happens in StarPU's master from February "
                 "2025 to January 2026, which records false handles; the names and coordinates "
                 "of data, and the data of transfers, are then unknown");
    }
    datum_retire(interpreter, datum);
}

void on_data_name(StarpuInterpreter *interpreter)
{
    datum_get(interpreter, event_word(interpreter, 0))->name = event_name(interpreter);
}

void on_data_coordinates(StarpuInterpreter *interpreter)
{
    StarpuDatum *datum = datum_get(interpreter, event_word(interpreter, 0));
    datum->dimensions = (uint32_t)MIN(event_word(interpreter, 1), DIMENSIONS_MAX);
    for (unsigned i = 0; i < DIMENSIONS_MAX; i++)
        datum->coordinates[i] = event_word(interpreter, 2 + i);
}

void on_data_owner(StarpuInterpreter *interpreter)
{
    datum_get(interpreter, event_word(interpreter, 0))->owner = event_int(interpreter, 1);
}

void on_data_tag(StarpuInterpreter *interpreter)
{
    datum_get(interpreter, event_word(interpreter, 0))->tag = event_long(interpreter, 1);
}

void on_wont_use(StarpuInterpreter *interpreter)
{
    SIDE_UPDATE(interpreter->side, UPDATE_WONT_USE, event_word(interpreter, 2), interpreter->now,
                StarpuWontUseUpdate, .handle = event_word(interpreter, 0),
                .order = event_word(interpreter, 1));
}
