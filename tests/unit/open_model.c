/* A schema that comes from the trace: no hints, hints that clash, and many fields of any kind. */
#include "suites.h"

#include <glib/gstdio.h>
#include <math.h>

#include "driver/registry.h"
#include "pass/depths.h"

enum { MANY_FIELDS = 100 };

static Container *add_row(Schema *schema, const char *name)
{
    const Type *type = schema_type(schema, &(Type){.kind = TYPE_CONTAINER, .name = "Row"});
    return schema_container(schema, &(Container){.type = type, .name = name});
}

static Track *add_counter(Schema *schema, Container *row, const char *name, uint32_t hint)
{
    Type type = {.kind = TYPE_COUNTER,
                 .parent = row->type,
                 .name = name,
                 .alias = hint ? "C" : NULL,
                 .paraver_type = hint};
    return schema_track(schema, row, schema_type(schema, &type));
}

/* One state, whose fields are named `"Time"`, `Time`, f2, f3 and so on. */
static void add_state(Emitter *emitter, Container *row)
{
    Schema *schema = emitter->schema;
    Field fields[MANY_FIELDS] = {
        {.name = "\"Time\"", .format = FIELD_REAL, .paraver_type = PARAVER_TYPE_ANY},
        {.name = "Time", .format = FIELD_REAL}};
    FieldValue values[MANY_FIELDS] = {field_of_real(0.1), field_of_real(INFINITY)};
    char names[MANY_FIELDS][8];
    for (int i = 2; i < MANY_FIELDS; i++) {
        g_snprintf(names[i], sizeof names[i], "f%d", i);
        fields[i] = (Field){.name = names[i], .format = FIELD_SIGNED};
        values[i] = (FieldValue){.number = -i};
    }
    Layout layout = {.kind = RECORD_PUSH, .fields = fields, .count = MANY_FIELDS};
    ck_assert_ptr_eq(schema_layout(schema, &layout), schema_layout(schema, &layout));
    const Type *type =
        schema_type(schema, &(Type){.kind = TYPE_STATE, .parent = row->type, .name = "Call"});
    emitter_push_fields(emitter, schema_track(schema, row, type), 5,
                        schema_value(schema, &(Value){.type = type, .name = "solve"}),
                        &(Fields){.layout = schema_layout(schema, &layout), .values = values});
}

static void fill(Bench *bench)
{
    Emitter emitter;
    emitter_init(&emitter, bench->schema, sorter_add_run_writer(bench->sorter), NULL);
    Container *row = add_row(bench->schema, "main");
    emitter_level(&emitter, add_counter(bench->schema, row, "first", 77), 1, 11);
    emitter_level(&emitter, add_counter(bench->schema, row, "second", 77), 2, 22);
    emitter_level(&emitter, add_counter(bench->schema, row, "third", 0), 3, 33);
    add_state(&emitter, row);
    emitter_task(&emitter, row, 5, task_id(1, 2), TASK_READY, 0); /* no writer may show it */
    emitter_finish(&emitter, 9);
    sorter_finish(bench->sorter);
    schema_freeze(bench->schema);
}

typedef struct {
    const Writer *writer;
    void *self;
} OpenWriter;

static void write_batch(void *data, Batch *batch)
{
    const OpenWriter *open = data;
    open->writer->write(open->self, batch);
}

/* Appends the text of all files below `path`, and removes them. */
static void take_files(const char *path, GString *out)
{
    g_autoptr(GDir) directory = g_dir_open(path, 0, NULL);
    for (const char *name; directory && (name = g_dir_read_name(directory));) {
        g_autofree char *child = g_build_filename(path, name, NULL);
        take_files(child, out);
    }
    g_autofree char *text = NULL;
    if (!directory && g_file_get_contents(path, &text, NULL, NULL))
        g_string_append(out, text);
    g_remove(path);
}

/* Writes the trace as `name`, and checks that the files hold each of `wanted`. */
static void check_output(const char *name, const char *const *wanted)
{
    Bench bench = bench_new(1, UINT64_MAX);
    fill(&bench);
    g_autofree char *directory = g_dir_make_tmp(NULL, NULL);
    Diagnostics *diag = diag_new(false);
    WriteContext context = {
        .options = &(T2pOptions){0}, .diag = diag, .outputs = outputs_new(diag, directory, NULL)};
    OpenWriter open = {.writer = registry_writer(NULL, name, diag)};
    open.self = open.writer->open(&context, name);
    open.writer->begin(open.self, bench.schema);
    visit_batches(bench.sorter, depths_new(bench.schema), write_batch, &open);
    if (open.writer->end)
        open.writer->end(open.self);
    outputs_commit(context.outputs);
    ck_assert(!diag_failed(diag));
    open.writer->free(open.self);
    outputs_free(context.outputs);
    diag_free(diag);
    bench_free(&bench);

    g_autoptr(GString) text = g_string_new(NULL);
    take_files(directory, text);
    for (; *wanted; wanted++)
        ck_assert_msg(strstr(text->str, *wanted), "%s lacks %s", name, *wanted);
}

START_TEST(paje_allocates_aliases_and_folds_the_fields_that_do_not_fit)
{
    check_output("t.paje",
                 (const char *[]){"\n4\tC\tt.0\t\"first\"\n", "\n4\tt.4\tt.0\t\"second\"\n",
                                  "\n13\t0.000002\tc.0\tt.4\t22\n", "PajePushState\t20\n",
                                  "%\t_Time_\tstring\n%\tTime_\tstring\n%\tf2\tstring\n",
                                  "%\tf11\tstring\n%\tMoreFields\tstring\n%EndEventDef",
                                  "\tsolve\t0.1\tinf\t-2\t", "\t-11\t\"f12=-12 f13=-13 ",
                                  " f99=-99\"\n12\t0.000009\t", NULL});
}
END_TEST

START_TEST(paraver_allocates_numbers_that_are_missing_or_clash)
{
    check_output("t.prv", (const char *[]){"0 77 first\n", "0 200000 \"Time\"\nPRECISION 6\n",
                                           "0 200001 Call\n", "0 200002 third\n",
                                           "0 200003 second\n", ":1:77:11\n", ":2:200003:22\n",
                                           ":3:200002:33\n", ":5:200001:32:200000:100000\n", NULL});
}
END_TEST

START_TEST(json_and_csv_hold_every_field)
{
    check_output("t.json", (const char *[]){"{\"\\\"Time\\\"\":0.1,\"Time\":\"inf\",\"f2\":-2,",
                                            ",\"f99\":-99}}", NULL});
    check_output("t.csv", (const char *[]){",to,\"\"\"Time\"\"\",Time,f2,", ",f99\n",
                                           ",solve,5,9,4,0,0,,,0.1,inf,-2,", ",-99\n", NULL});
}
END_TEST

START_TEST(a_repeated_field_name_is_made_unique)
{
    Bench bench = bench_new(1, UINT64_MAX);
    Layout wanted = {.fields = (Field[]){{.name = "k"}, {.name = "k"}, {.name = "k_"}}, .count = 3};
    const Layout *layout = schema_layout(bench.schema, &wanted);
    ck_assert_str_eq(layout->fields[1].name, "k_");
    ck_assert_str_eq(layout->fields[2].name, "k__");
    ck_assert_ptr_eq(schema_layout(bench.schema, &wanted), layout);
    bench_free(&bench);
}
END_TEST

START_TEST(texts_are_shortened_to_fit_a_record)
{
    g_autofree char *text = g_strnfill(FIELD_TEXT_MAX, 'x');
    g_autofree Field *fields = g_new(Field, FIELDS_MAX);
    g_autofree FieldValue *values = g_new(FieldValue, FIELDS_MAX);
    for (size_t i = 0; i < FIELDS_MAX; i++) {
        fields[i] = (Field){.name = "text", .format = FIELD_TEXT};
        values[i] = (FieldValue){.number = FIELD_TEXT_MAX, .text = text};
    }
    Fields all = {.layout = &(Layout){.fields = fields, .count = FIELDS_MAX}, .values = values};
    ck_assert_uint_eq(fields_words(&all) + LINK_WORDS, RECORD_MAX_WORDS);
    g_autofree uint64_t *data = g_new(uint64_t, fields_words(&all));
    fields_pack(&all, data);
    fields_unpack(all.layout, data, values);
    ck_assert_int_eq(values[0].number, FIELD_TEXT_MAX);
    ck_assert_int_eq(values[FIELDS_MAX - 1].number, 0);
}
END_TEST

typedef struct {
    Emitter emitter;
    Track *track;
} Doubler;

static void add_doubles(void *data, Batch *batch)
{
    Doubler *doubler = data;
    for (size_t i = 0; i < batch->count; i++)
        if (batch->records[i]->kind == RECORD_LEVEL)
            emitter_level(&doubler->emitter, doubler->track, batch->records[i]->key,
                          2 * batch->records[i]->number);
}

START_TEST(a_pass_adds_a_track_to_the_trace_that_it_reads)
{
    Bench bench = bench_new(2, _i ? 0 : UINT64_MAX);
    fill(&bench);
    Container *row = add_row(bench.schema, "derived");
    Doubler doubler = {.track = add_counter(bench.schema, row, "twice", 0)};
    emitter_init(&doubler.emitter, bench.schema, sorter_add_run_writer(bench.sorter), NULL);
    visit_batches(bench.sorter, NULL, add_doubles, &doubler);
    emitter_finish(&doubler.emitter, 0);
    schema_freeze(bench.schema);
    ck_assert_uint_eq(bench.schema->sorted_containers->len, 2);
    ck_assert_uint_eq(row->tracks->len, 1);

    g_autoptr(GArray) records = bench_read(&bench);
    for (guint i = 0; i < 6; i++)
        ck_assert_int_eq(g_array_index(records, Record, i).number, (i / 2 + 1) * 11 << i % 2);
    bench_free(&bench);
}
END_TEST

void add_open_model_tests(TCase *tests)
{
    tcase_add_test(tests, paje_allocates_aliases_and_folds_the_fields_that_do_not_fit);
    tcase_add_test(tests, paraver_allocates_numbers_that_are_missing_or_clash);
    tcase_add_test(tests, json_and_csv_hold_every_field);
    tcase_add_test(tests, a_repeated_field_name_is_made_unique);
    tcase_add_test(tests, texts_are_shortened_to_fit_a_record);
    tcase_add_loop_test(tests, a_pass_adds_a_track_to_the_trace_that_it_reads, 0, 2);
}
