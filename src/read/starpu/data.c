/* The data that the application registers, remembered until it is unregistered. */
#include "read/starpu/rank.h"

static Datum *datum_get(Rank *rank, uint64_t handle)
{
    Datum *datum = map_get(&rank->data, handle);
    if (datum)
        return datum;
    datum = g_new(Datum, 1);
    *datum = (Datum){.handle = handle,
                     .serial = rank->data_count++,
                     .max_size = -1,
                     .owner = rank->side->context.rank,
                     .tag = -1};
    map_add(&rank->data, handle, datum);
    return datum;
}

DatumLabel datum_label(Rank *rank, uint64_t handle)
{
    const Datum *datum = datum_get(rank, handle);
    return (DatumLabel){.handle = handle,
                        .name = datum->name,
                        .x = datum->coordinates[0],
                        .y = datum->coordinates[1]};
}

void datum_expect(Rank *rank, uint64_t handle)
{
    rank->expected = handle;
    map_prefetch(&rank->data, handle);
}

void datum_prefetch(const Rank *rank)
{
    const Datum *datum = map_get(&rank->data, rank->expected);
    if (datum) {
        __builtin_prefetch(&datum->name);
        __builtin_prefetch(&datum->coordinates[1]);
    }
}

void datum_fields(const DatumLabel *datum, FieldValue values[4])
{
    static const char unnamed[] = "noname";
    values[0] = (FieldValue){(int64_t)datum->handle, NULL};
    values[1] = datum->name ? (FieldValue){datum->name->length, datum->name->bytes}
                            : (FieldValue){sizeof unnamed - 1, unnamed};
    values[2] = (FieldValue){(int64_t)datum->x, NULL};
    values[3] = (FieldValue){(int64_t)datum->y, NULL};
}

static void datum_retire(Rank *rank, Datum *datum)
{
    DeferredPart *part = rank->side->parts[SIDE_DATA];
    if (part && (datum->description || !rank->false_handles))
        memcpy(deferred_part_add(part, sizeof *datum), datum, sizeof *datum);
    map_remove(&rank->data, datum->handle);
    g_free(datum);
}

static int datum_compare(const void *a, const void *b)
{
    return (*(const Datum *const *)a)->serial < (*(const Datum *const *)b)->serial ? -1 : 1;
}

void data_finish(Rank *rank)
{
    g_autoptr(GPtrArray) left = map_values(&rank->data);
    g_ptr_array_sort(left, datum_compare);
    for (guint i = 0; i < left->len; i++)
        datum_retire(rank, left->pdata[i]);
    map_clear(&rank->data, NULL);
}

void on_data_register(Rank *rank)
{
    const Dialect *dialect = rank->run->dialect;
    Datum *datum = datum_get(rank, word(rank, 0));
    datum->size = word(rank, 1);
    if (dialect->data_max_size != ABSENT)
        datum->max_size = long_word(rank, dialect->data_max_size);
    datum->home = int_word(rank, dialect->data_home);
    datum->parent = word(rank, dialect->data_parent);
    datum->description = event_name(rank);
    if (!rank->options->no_events)
        rank_event(rank, &rank->program, EVENT_REGISTER, (int64_t)datum->handle);
}

void on_data_unregister(Rank *rank)
{
    if (!rank->options->no_events)
        rank_event(rank, &rank->program, EVENT_UNREGISTER, (int64_t)word(rank, 0));
    Datum *datum = datum_get(rank, word(rank, 0));
    /* For a year, master logged the address of a local variable as the handle in all records about
     * data but the registration and a task's buffers. */
    if (!datum->description && !rank->false_handles && !rank->emitter->lossy &&
        rank->run->dialect->revision.version == STARPU_MASTER) {
        rank->false_handles = true;
        diag_add(rank->run->schema->diag, DIAG_NOTICE, &rank->cursor.location,
                 "an unknown handle is unregistered, as happens in StarPU's master from February "
                 "2025 to January 2026, which records false handles; the names and coordinates "
                 "of data, and the data of transfers, are then unknown");
    }
    datum_retire(rank, datum);
}

void on_data_name(Rank *rank)
{
    datum_get(rank, word(rank, 0))->name = event_name(rank);
}

void on_data_coordinates(Rank *rank)
{
    Datum *datum = datum_get(rank, word(rank, 0));
    datum->dimensions = (uint32_t)MIN(word(rank, 1), DIMENSIONS_MAX);
    for (unsigned i = 0; i < DIMENSIONS_MAX; i++)
        datum->coordinates[i] = word(rank, 2 + i);
}

void on_data_owner(Rank *rank)
{
    datum_get(rank, word(rank, 0))->owner = int_word(rank, 1);
}

void on_data_tag(Rank *rank)
{
    datum_get(rank, word(rank, 0))->tag = long_word(rank, 1);
}

void on_wont_use(Rank *rank)
{
    FACT(rank->side, FACT_WONT_USE, word(rank, 2), rank->now, WontUseFact, word(rank, 0),
         word(rank, 1));
}
