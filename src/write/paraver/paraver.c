/* The Paraver writer, and the sheets of its output. */
#include <inttypes.h>

#include "write/paraver/paraver.h"

static void paraver_free(void *self)
{
    Paraver *paraver = self;
    for (unsigned i = 0; i < paraver->sheet_count; i++)
        rows_clear(&paraver->sheets[i].rows);
    for (const Sheet *sheet = paraver->sheets; sheet < paraver->sheets + SHEETS_MOST; sheet++) {
        g_free(sheet->path);
        g_free(sheet->stem);
        g_free(sheet->used);
        g_free(sheet->negative);
    }
    g_free(paraver->negative);
    pool_free(paraver->pool);
    g_free(paraver->stem);
    g_free(paraver->tracks);
    g_free(paraver->values);
    g_free(paraver);
}

static void *paraver_open(Outputs *outputs, const char *path, Report *report)
{
    if (path_is_descriptor(path)) {
        report_fail(report, T2P_ERROR_USAGE,
                    "%s: a Paraver trace is several files, so it needs a name such as out.prv",
                    path);
        return NULL;
    }
    Paraver *paraver = g_new(Paraver, 1);
    *paraver = (Paraver){outputs, report, paraver_stem(path),
                         .compressed = path_has_suffix(path, ".gz"), .pool = pool_new()};
    g_autofree char *views = g_strconcat(paraver->stem, ".cfg", NULL);
    sheet_open(paraver, &paraver->sheets[0], path);
    if (outputs_make_folder(outputs, views))
        return paraver;
    paraver_free(paraver);
    return NULL;
}

static void *paraver_open_folder(Outputs *outputs, const char *path, Report *report)
{
    if (!outputs_make_folder(outputs, path))
        return NULL;
    Paraver *paraver = g_new(Paraver, 1);
    *paraver = (Paraver){outputs, report, g_strdup(path), .in_folder = true, .pool = pool_new()};
    return paraver;
}

static void paraver_render_tracks(Paraver *paraver, unsigned index, const Container *container)
{
    Sheet *sheet = &paraver->sheets[index];
    const Row *row = sheet->rows.of_container[container->id];
    if (!row)
        return;
    for (guint i = 0; i < container->tracks->len; i++) {
        const Track *track = container->tracks->pdata[i];
        const Type *type = track->type;
        if (type->kind == TYPE_LINK)
            continue;
        sheet->used[type->id] = true;
        PrvTrack *own = &paraver->tracks[track->id];
        *own = (PrvTrack){.sheet = (uint8_t)index,
                          .leads = i == 0 && type->kind == TYPE_STATE,
                          .named = type->kind != TYPE_COUNTER && type->format == EVENT_NAMED};
        own->object_length =
            (uint8_t)g_snprintf(own->object, sizeof own->object, ":%s:", row->object->bytes);
        own->type_length = (uint8_t)g_snprintf(own->type, sizeof own->type, ":%u:", type->number);
    }
}

/* The first sheet that has rows takes the output's own name. */
static void paraver_add_sheet(Paraver *paraver, const char *name)
{
    const Schema *schema = paraver->schema;
    for (unsigned i = 0; i < paraver->sheet_count; i++)
        if (g_strcmp0(paraver->sheets[i].rows.sheet, name) == 0)
            return;
    g_assert(paraver->sheet_count < SHEETS_MOST);
    Sheet *sheet = &paraver->sheets[paraver->sheet_count];
    rows_init(&sheet->rows, schema, name, paraver->pool);
    if (sheet->rows.count == 0) {
        rows_clear(&sheet->rows);
        return;
    }
    g_autofree char *path =
        g_strconcat(paraver->stem, paraver->in_folder ? "/" : ".", name ? name : "thread",
                    paraver->compressed ? ".prv.gz" : ".prv", NULL);
    if (!sheet->path)
        sheet_open(paraver, sheet, path);
    if (sheet->rows.count > OBJECTS_MOST)
        report_fail(paraver->report, T2P_ERROR_FAILED,
                    "%s: the trace has %u rows, and Paraver takes %d; choose some with --rows",
                    paraver->stem, sheet->rows.count, OBJECTS_MOST);
    sheet->used = g_new0(bool, schema->types->len);
    sheet->negative = g_new0(bool, schema->types->len);
    for (guint i = 0; i < schema->sorted_containers->len; i++)
        paraver_render_tracks(paraver, paraver->sheet_count, schema->sorted_containers->pdata[i]);
    paraver->sheet_count++;
}

static void paraver_begin(void *self, const Schema *schema)
{
    Paraver *paraver = self;
    paraver->schema = schema;
    paraver->tracks = g_new0(PrvTrack, schema->tracks->len);
    paraver_add_sheet(paraver, NULL);
    for (guint i = 0; i < schema->sorted_types->len; i++) {
        const Type *type = schema->sorted_types->pdata[i];
        if (type->sheet)
            paraver_add_sheet(paraver, type->sheet);
    }
    if (report_failed(paraver->report))
        return;

    paraver_number_values(paraver);
    negatives_init(paraver);
    g_autoptr(GString) out = g_string_new(NULL);
    for (unsigned i = 0; i < paraver->sheet_count; i++) {
        g_string_printf(out, PRV_HEADER_START "%" PRId64 "_ns", schema->duration);
        rows_describe(&paraver->sheets[i].rows, out);
        output_append(paraver->sheets[i].prv, out);
    }
}

/* Labels and views come last, since they depend on which types had negative values. */
static void paraver_end(void *self)
{
    Paraver *paraver = self;
    if (report_failed(paraver->report))
        return;
    negatives_gather(paraver);
    if (!outputs_are_owned(paraver->outputs))
        return;
    paraver_write_labels(paraver);
    for (unsigned i = 0; i < paraver->sheet_count; i++)
        paraver_write_views(paraver, &paraver->sheets[i]);
    paraver_delete_old_views(paraver);
}

const Writer paraver_writer = {.name = "paraver",
                               .suffix = ".prv",
                               .open = paraver_open,
                               .begin = paraver_begin,
                               .write = paraver_write_records,
                               .end = paraver_end,
                               .free = paraver_free,
                               .channels = true,
                               .spreads = true};

const Writer paraver_folder_writer = {.name = "paraver-folder",
                                      .open = paraver_open_folder,
                                      .begin = paraver_begin,
                                      .write = paraver_write_records,
                                      .end = paraver_end,
                                      .free = paraver_free,
                                      .channels = true,
                                      .spreads = true};
