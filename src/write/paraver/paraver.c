/* The Paraver writer's entry points, and the division of the rows into row sets. */
#include <inttypes.h>

#include "write/paraver/paraver.h"

static void paraver_free(void *self)
{
    PrvWriter *paraver = self;
    for (unsigned i = 0; i < paraver->row_set_count; i++)
        prv_rows_clear(&paraver->row_sets[i].rows);
    for (const PrvRowSet *row_set = paraver->row_sets; row_set < paraver->row_sets + ROW_SETS_MAX;
         row_set++) {
        g_free(row_set->path);
        g_free(row_set->stem);
        g_free(row_set->used);
        g_free(row_set->negative);
    }
    g_free(paraver->negative);
    g_free(paraver->type_numbers);
    g_free(paraver->field_numbers);
    g_free(paraver->first_field);
    text_pool_free(paraver->pool);
    g_free(paraver->stem);
    g_free(paraver->tracks);
    g_free(paraver->values);
    g_free(paraver);
}

static void *paraver_open(const WriteContext *context, const char *path)
{
    if (path_is_descriptor(path)) {
        diag_fail(context->diag, T2P_ERROR_USAGE,
                  "%s: a Paraver trace is several files, so it needs a name such as out.prv", path);
        return NULL;
    }
    PrvWriter *paraver = g_new(PrvWriter, 1);
    *paraver = (PrvWriter){.outputs = context->outputs,
                           .diag = context->diag,
                           .stem = paraver_stem(path),
                           .compressed = path_has_suffix(path, ".gz"),
                           .pool = text_pool_new()};
    g_autofree char *views = g_strconcat(paraver->stem, ".cfg", NULL);
    row_set_open(paraver, &paraver->row_sets[0], path);
    if (outputs_make_directory(context->outputs, views))
        return paraver;
    paraver_free(paraver);
    return NULL;
}

static void *paraver_open_directory(const WriteContext *context, const char *path)
{
    if (!outputs_make_directory(context->outputs, path))
        return NULL;
    PrvWriter *paraver = g_new(PrvWriter, 1);
    *paraver = (PrvWriter){.outputs = context->outputs,
                           .diag = context->diag,
                           .stem = g_strdup(path),
                           .in_directory = true,
                           .pool = text_pool_new()};
    return paraver;
}

static void paraver_render_tracks(PrvWriter *paraver, unsigned index, const Container *container)
{
    PrvRowSet *row_set = &paraver->row_sets[index];
    const PrvRow *row = row_set->rows.of_container[container->id];
    if (!row)
        return;
    for (guint i = 0; i < container->tracks->len; i++) {
        const Track *track = container->tracks->pdata[i];
        const Type *type = track->type;
        if (type->kind == TYPE_LINK)
            continue;
        row_set->used[type->id] = true;
        PrvTrack *own = &paraver->tracks[track->id];
        *own = (PrvTrack){.row_set = (uint8_t)index,
                          .is_primary = i == 0 && type->kind == TYPE_STATE,
                          .named = type->kind != TYPE_COUNTER && type->format == EVENT_NAMED};
        own->object_length =
            (uint8_t)g_snprintf(own->object, sizeof own->object, ":%s:", row->object->bytes);
        own->type_length =
            (uint8_t)g_snprintf(own->type, sizeof own->type, ":%u:", type_number(paraver, type));
    }
}

/* Adds a row set, unless it exists or has no rows. NULL names the default row set. The first row
 * set that is added gets the file name that the user gave. */
static void paraver_add_row_set(PrvWriter *paraver, const char *name)
{
    const Schema *schema = paraver->schema;
    for (unsigned i = 0; i < paraver->row_set_count; i++)
        if (g_strcmp0(paraver->row_sets[i].rows.row_set, name) == 0)
            return;
    g_assert(paraver->row_set_count < ROW_SETS_MAX);
    PrvRowSet *row_set = &paraver->row_sets[paraver->row_set_count];
    prv_rows_init(&row_set->rows, schema, name, paraver->pool);
    if (row_set->rows.count == 0) {
        prv_rows_clear(&row_set->rows);
        return;
    }
    g_autofree char *path =
        g_strconcat(paraver->stem, paraver->in_directory ? "/" : ".", name ? name : "thread",
                    paraver->compressed ? ".prv.gz" : ".prv", NULL);
    if (!row_set->path)
        row_set_open(paraver, row_set, path);
    if (row_set->rows.count > OBJECTS_MAX)
        diag_fail(paraver->diag, T2P_ERROR_FAILED,
                  "%s: the trace has %u rows, and Paraver takes %d; choose some with --rows",
                  paraver->stem, row_set->rows.count, OBJECTS_MAX);
    row_set->used = g_new0(bool, schema->types->len);
    row_set->negative = g_new0(bool, schema->types->len);
    for (guint i = 0; i < schema->sorted_containers->len; i++)
        paraver_render_tracks(paraver, paraver->row_set_count, schema->sorted_containers->pdata[i]);
    paraver->row_set_count++;
}

static void paraver_begin(void *self, const Schema *schema)
{
    PrvWriter *paraver = self;
    paraver->schema = schema;
    paraver_number_types(paraver);
    paraver->tracks = g_new0(PrvTrack, schema->tracks->len);
    paraver_add_row_set(paraver, NULL);
    for (guint i = 0; i < schema->sorted_types->len; i++) {
        const Type *type = schema->sorted_types->pdata[i];
        if (type->row_set)
            paraver_add_row_set(paraver, type->row_set);
    }
    if (diag_failed(paraver->diag))
        return;

    paraver_number_values(paraver);
    negatives_init(paraver);
    g_autoptr(GString) out = g_string_new(NULL);
    for (unsigned i = 0; i < paraver->row_set_count; i++) {
        g_string_printf(out, PRV_HEADER_START "%" PRId64 "_ns", schema->duration);
        prv_rows_append_header(&paraver->row_sets[i].rows, out);
        output_append(paraver->row_sets[i].prv, out);
    }
}

/* Labels and views come last, since they depend on which types had negative values. */
static void paraver_end(void *self)
{
    PrvWriter *paraver = self;
    if (diag_failed(paraver->diag))
        return;
    negatives_gather(paraver);
    if (!outputs_are_owned(paraver->outputs))
        return;
    paraver_write_labels(paraver);
    for (unsigned i = 0; i < paraver->row_set_count; i++)
        paraver_write_views(paraver, &paraver->row_sets[i]);
    paraver_delete_old_views(paraver);
}

const Writer paraver_writer = {.name = "paraver",
                               .suffix = ".prv",
                               .open = paraver_open,
                               .begin = paraver_begin,
                               .write = paraver_write_records,
                               .end = paraver_end,
                               .free = paraver_free,
                               .needs = NEEDS_CHANNELS,
                               .viewer = "Paraver",
                               .lists_records = true};

const Writer paraver_directory_writer = {.name = "paraver-folder",
                                         .open = paraver_open_directory,
                                         .begin = paraver_begin,
                                         .write = paraver_write_records,
                                         .end = paraver_end,
                                         .free = paraver_free,
                                         .needs = NEEDS_CHANNELS,
                                         .is_directory = true};
