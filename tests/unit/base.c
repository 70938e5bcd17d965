#include "suites.h"

#include <inttypes.h>

#include "driver/budget.h"
#include "util/map.h"
#include "util/path.h"
#include "util/text_pool.h"

enum { ROOM = 256 };

/* Numbers of every length, which a uniform choice would not give. */
static uint64_t any_number(GRand *random)
{
    uint64_t bits = (uint64_t)g_rand_int(random) << 32 | g_rand_int(random);
    return bits >> g_rand_int_range(random, 0, 64);
}

START_TEST(numbers_come_out_as_printf_writes_them)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    TimeCache time_cache = {0};
    for (int i = 0; i < 20000; i++) {
        uint64_t n = any_number(random);
        int64_t t = (int64_t)(n >> 1);
        char got[ROOM];
        char *p = put_char(put_unsigned(got, n), ' ');
        p = put_char(put_signed(p, (int64_t)n), ' ');
        p = put_char(put_hex(p, n, 8), ' ');
        p = put_char(put_ns(p, &time_cache, t), ' ');
        p = put_char(put_ms(p, &time_cache, t), ' ');
        p = put_char(put_fixed(p, t, 6), ' ');
        *put_fixed(p, -t - 1, 3) = '\0';
        g_autofree char *ms = g_strdup_printf("%" PRId64 ".%06" PRId64, t / 1000000, t % 1000000);
        g_autofree char *wanted = g_strdup_printf(
            "%" PRIu64 " %" PRId64 " %08" PRIx64 " %" PRId64 " %s %s -%" PRIu64 ".%03" PRIu64, n,
            (int64_t)n, n, t, ms, ms, ((uint64_t)t + 1) / 1000, ((uint64_t)t + 1) % 1000);
        ck_assert_str_eq(got, wanted);
    }
}
END_TEST

START_TEST(different_names_stay_different_and_become_one_valid_line)
{
    static const char *const pieces[] = {"a",    "\\",   "x",  "0",       "\n",
                                         "\xc3", "\xa9", "5c", "\xc2\x9b"};
    g_autoptr(GRand) random = g_rand_new_with_seed(2);
    g_autoptr(TextPool) pool = text_pool_new();
    g_autoptr(GHashTable) raws = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free);
    for (int i = 0; i < 20000; i++) {
        g_autoptr(GString) raw = g_string_new(NULL);
        for (int count = g_rand_int_range(random, 0, 6); count > 0; count--)
            g_string_append(raw, pieces[g_rand_int_range(random, 0, G_N_ELEMENTS(pieces))]);
        const Text *name = text_pool_name(pool, raw->str, raw->len);
        ck_assert_ptr_eq(name, text_pool_name(pool, raw->str, raw->len));
        ck_assert(g_utf8_validate(name->bytes, name->length, NULL));
        ck_assert(!strchr(name->bytes, '\n') && !strstr(name->bytes, "\xc2\x9b"));
        ck_assert(!g_str_has_suffix(name->bytes, "\\"));
        const char *earlier = g_hash_table_lookup(raws, name->bytes);
        ck_assert_str_eq(earlier ? earlier : raw->str, raw->str);
        g_hash_table_insert(raws, (char *)name->bytes, g_strdup(raw->str));
    }
}
END_TEST

START_TEST(a_prefix_splits_no_character)
{
    ck_assert_uint_eq(text_prefix("a\xe2\x86\x92", 4, 3), 1);
    ck_assert_uint_eq(text_prefix("a\xe2\x86\x92", 4, 4), 4);
}
END_TEST

START_TEST(a_map_behaves_like_an_array)
{
    enum { KEYS = 300 };
    g_autoptr(GRand) random = g_rand_new_with_seed(3);
    Map map = {0};
    bool present[KEYS] = {false};
    for (int i = 0; i < 20000; i++) {
        uint64_t key = (uint64_t)g_rand_int_range(random, 0, KEYS);
        ck_assert_ptr_eq(map_get(&map, key * key), present[key] ? &present[key] : NULL);
        if (present[key])
            map_remove(&map, key * key);
        else
            map_add(&map, key * key, &present[key]);
        present[key] = !present[key];
    }
    map_clear(&map, NULL);
}
END_TEST

static void assert_warnings(Diagnostics *diag, const char *wanted)
{
    g_auto(GStrv) lines = diag_warnings(diag);
    g_autofree char *got = g_strjoinv("\n", lines);
    ck_assert_str_eq(got, wanted);
}

START_TEST(warnings_differ_by_cause_but_not_by_name_or_number)
{
    static const char *const causes[] = {"cut at 1", "foreign", "cut at 22"};
    Diagnostics *diag = diag_new(false);
    for (unsigned i = 3; i-- > 0;) {
        Location location = {.path = "f", .order = i, .offset = NO_OFFSET};
        diag_add(diag, DIAG_WARNING, &location, "%.*s %" PRIu64 "%% %.1f %zu: %s; sorry", 1, "ab",
                 (uint64_t)i, 0.5, (size_t)7, causes[i]);
        diag_add(diag, DIAG_WARNING, &location, "row %s", causes[i]);
    }
    assert_warnings(diag, "f: a 0% 0.5 7: cut at 1; sorry (and 1 more like it)\n"
                          "f: row cut at 1 (and 2 more like it)\n"
                          "f: a 1% 0.5 7: foreign; sorry");
    ck_assert_int_eq(diag_status(diag, NULL), T2P_CONVERTED);
    diag_clear_findings(diag);
    diag_add(diag, DIAG_DAMAGE, NULL, "%s", "lost");
    assert_warnings(diag, "the trace: lost");
    ck_assert_int_eq(diag_status(diag, NULL), T2P_DAMAGED);
    diag_free(diag);
}
END_TEST

static void warn_with_a_new_cause(void *diag, size_t index)
{
    char cause[] = {(char)('a' + index % 26), (char)('a' + index / 26 % 26),
                    (char)('a' + index / 26 / 26), '\0'};
    Location location = {.path = "f", .order = (unsigned)index % 3, .offset = (int64_t)index};
    diag_add(diag, DIAG_WARNING, &location, "%s", cause);
}

/* With several threads, timing decides which causes fill the table, but not the total. */
START_TEST(endless_causes_give_few_lines_and_are_all_counted)
{
    Bench bench = bench_new(_i ? 4 : 1, 0);
    parallel_for(bench.thread_pool, 5000, warn_with_a_new_cause, bench.diag);
    g_auto(GStrv) lines = diag_warnings(bench.diag);
    ck_assert_uint_eq(g_strv_length(lines), 16);
    guint64 total = 0;
    for (char **line = lines; *line; line++) {
        const char *more = strstr(*line, "(and ");
        total += 1 + (more ? g_ascii_strtoull(more + strlen("(and "), NULL, 10) : 0);
    }
    ck_assert_uint_eq(total, 5000);
    ck_assert(g_str_has_prefix(lines[0], "f: byte 0: aaa"));
    if (_i == 0) {
        ck_assert_str_eq(lines[0], "f: byte 0: aaa");
        ck_assert_str_eq(lines[15], "f: byte 45: tba (and 4984 more like it)");
    }
    bench_free(&bench);
}
END_TEST

START_TEST(more_cpus_never_shrink_the_store)
{
    const uint64_t mib = 1 << 20;
    const uint64_t spaces[] = {0, 100 * mib, 1024 * mib, UINT64_MAX};
    const uint64_t memories[] = {0, 1, 24 * mib, 256 * mib, 32768 * mib};
    for (size_t i = 0; i < G_N_ELEMENTS(spaces) * G_N_ELEMENTS(memories); i++) {
        uint64_t space = spaces[i % G_N_ELEMENTS(spaces)];
        uint64_t memory = memories[i / G_N_ELEMENTS(spaces)];
        Budget one = budget_plan(0, memory, (Resources){.cpus = 1, .address_space = space});
        for (unsigned cpus = 2; cpus <= 256; cpus++) {
            Budget many = budget_plan(0, memory, (Resources){.cpus = cpus, .address_space = space});
            ck_assert_uint_eq(many.store, one.store);
            ck_assert(many.threads >= 1 && many.threads <= cpus);
            ck_assert_uint_le(many.store + (many.threads - 1) * (64 * mib), space);
            ck_assert(!memory || many.store + (many.threads - 1) * (5 * mib) <= memory);
        }
    }
    Budget node = budget_plan(0, 0, (Resources){.cpus = 128, .address_space = UINT64_MAX});
    ck_assert_uint_eq(node.threads, 128);
    ck_assert_uint_eq(node.store, 192 * mib);
}
END_TEST

START_TEST(paths_are_normalized_without_the_file_system)
{
    static const char *const cases[][3] = {{"a//b/./c/", "/x", "/x/a/b/c"},
                                           {"../../../a", "/x/y", "/a"},
                                           {"/a/../..", "/x", "/"},
                                           {"", "/x/", "/x"},
                                           {"..a/b..", "/", "/..a/b.."}};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *normal = path_normalize(cases[i][0], cases[i][1]);
        ck_assert_str_eq(normal, cases[i][2]);
    }
}
END_TEST

void add_base_tests(TCase *tests)
{
    tcase_add_test(tests, paths_are_normalized_without_the_file_system);
    tcase_add_test(tests, warnings_differ_by_cause_but_not_by_name_or_number);
    tcase_add_loop_test(tests, endless_causes_give_few_lines_and_are_all_counted, 0, 2);
    tcase_add_test(tests, more_cpus_never_shrink_the_store);
    tcase_add_test(tests, numbers_come_out_as_printf_writes_them);
    tcase_add_test(tests, different_names_stay_different_and_become_one_valid_line);
    tcase_add_test(tests, a_prefix_splits_no_character);
    tcase_add_test(tests, a_map_behaves_like_an_array);
}
