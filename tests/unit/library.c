/* The public interface, as a careless program would call it. */
#include "suites.h"

#include <math.h>
#include <unistd.h>

typedef struct {
    unsigned count;
    gint64 first, last;
} Received;

static gboolean receive(const T2pRecord *record, gpointer data)
{
    Received *received = data;
    ck_assert_ptr_null(t2p_record_field(record, NULL));
    received->first = received->count++ ? received->first : record->start;
    received->last = MAX(received->last, record->end);
    return TRUE;
}

static char *trace_path(void)
{
    const char *root = g_getenv("abs_top_srcdir");
    return g_build_filename(root ? root : ".", "tests/data/starpu-1.4", NULL);
}

/* Runs `options` on a recorded trace. */
static T2pStatus run(T2pOptions options, Received *received, GError **error)
{
    g_autofree char *path = trace_path();
    options.inputs = (char *[]){path, NULL};
    options.receive = receive;
    options.receive_data = received;
    g_autoptr(T2pConversion) conversion = t2p_conversion_new(&options);
    return t2p_conversion_run(conversion, error);
}

static const struct {
    T2pOptions options;
    const char *named;
} bad[] = {
    {{.from.nanoseconds = -5000, .to.nanoseconds = 1000000}, "`from`"},
    {{.to.nanoseconds = -1}, "`to`"},
    {{.min_duration.nanoseconds = -1}, "`min_duration`"},
    {{.from.share = NAN}, "`from`"},
    {{.from.share = -0.5}, "`from`"},
    {{.to.share = INFINITY}, "`to`"},
    {{.min_duration.share = 1.5}, "`min_duration`"},
    {{.clock = (T2pClock)3}, "`clock`"},
    {{.clock = (T2pClock)-1}, "`clock`"},
    {{.clock_rate = NAN}, "`clock_rate`"},
    {{.clock_rate = -1e9}, "`clock_rate`"},
    {{.tid_count = 1}, "`tids`"},
    {{.reserved[30] = 1}, "`reserved`"},
};

START_TEST(bad_options_are_refused_by_name)
{
    Received received = {0};
    g_autoptr(GError) error = NULL;
    ck_assert_int_eq(run(bad[_i].options, &received, &error), T2P_USAGE);
    ck_assert_ptr_nonnull(strstr(error->message, bad[_i].named));
    ck_assert_uint_eq(received.count, 0);
}
END_TEST

START_TEST(times_may_count_back_from_a_share_or_lie_beyond_the_trace)
{
    Received whole = {0}, part = {0}, same = {0}, wide = {0};
    ck_assert_int_eq(run((T2pOptions){.jobs = G_MAXUINT}, &whole, NULL), T2P_CONVERTED);
    T2pOptions back = {.from = {.nanoseconds = -whole.last / 2, .share = 1},
                       .to = {.nanoseconds = -whole.last / 4, .share = 1}};
    ck_assert_int_eq(run(back, &part, NULL), T2P_CONVERTED);
    T2pOptions forward = {.from.nanoseconds = whole.last - whole.last / 2,
                          .to.nanoseconds = whole.last - whole.last / 4};
    ck_assert_int_eq(run(forward, &same, NULL), T2P_CONVERTED);
    ck_assert_uint_eq(part.count, same.count);
    ck_assert_int_gt(part.first, whole.first);
    ck_assert_int_lt(part.last, whole.last);
    T2pOptions beyond = {.from = {.nanoseconds = G_MININT64, .share = 0.5},
                         .to = {.nanoseconds = G_MAXINT64, .share = 0.5}};
    ck_assert_int_eq(run(beyond, &wide, NULL), T2P_CONVERTED);
    ck_assert(wide.first == whole.first && wide.last == whole.last);
}
END_TEST

START_TEST(null_is_accepted_everywhere)
{
    g_autoptr(GError) error = NULL;
    ck_assert_int_eq(t2p_conversion_run(NULL, &error), T2P_USAGE);
    ck_assert_ptr_nonnull(error);
    g_auto(GStrv) warnings = t2p_conversion_warnings(NULL);
    ck_assert_ptr_null(warnings[0]);
    ck_assert(t2p_conversion_progress(NULL, NULL) == 0);
    t2p_conversion_abandon(NULL);
    t2p_conversion_free(NULL);
    ck_assert_ptr_nonnull(t2p_input_format(0, NULL, NULL));
    ck_assert_ptr_null(t2p_printable(NULL));
    ck_assert_ptr_null(t2p_record_field(NULL, "JobId"));
    g_autoptr(T2pConversion) conversion = t2p_conversion_new(NULL);
    ck_assert(t2p_conversion_progress(conversion, NULL) == 0);
    ck_assert_int_eq(t2p_conversion_run(conversion, NULL), T2P_USAGE);
}
END_TEST

START_TEST(a_second_run_or_a_late_cancellation_changes_nothing)
{
    g_autofree char *path = trace_path();
    g_autofree char *directory = g_dir_make_tmp(NULL, NULL);
    g_autofree char *output = g_build_filename(directory, "t.paje", NULL);
    T2pOptions options = {.inputs = (char *[]){path, NULL}, .outputs = (char *[]){output, NULL}};
    g_autoptr(T2pConversion) conversion = t2p_conversion_new(&options);
    ck_assert_int_eq(t2p_conversion_run(conversion, NULL), T2P_CONVERTED);
    t2p_conversion_abandon(conversion);
    g_autoptr(GError) error = NULL;
    ck_assert_int_eq(t2p_conversion_run(conversion, &error), T2P_USAGE);
    ck_assert_str_eq(error->message, "a conversion can run only once");
    ck_assert_int_eq(unlink(output), 0);
    ck_assert_int_eq(rmdir(directory), 0);
}
END_TEST

/* Programs built against 0.2.0 allocate this structure themselves. */
START_TEST(the_options_keep_their_size)
{
    if (sizeof(void *) == 8)
        ck_assert_uint_eq(sizeof(T2pOptions), 552);
}
END_TEST

void add_library_tests(TCase *tests)
{
    tcase_add_loop_test(tests, bad_options_are_refused_by_name, 0, G_N_ELEMENTS(bad));
    tcase_add_test(tests, times_may_count_back_from_a_share_or_lie_beyond_the_trace);
    tcase_add_test(tests, null_is_accepted_everywhere);
    tcase_add_test(tests, a_second_run_or_a_late_cancellation_changes_nothing);
    tcase_add_test(tests, the_options_keep_their_size);
}
