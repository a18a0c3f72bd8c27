/* Paths, exclusions, size bins and tallies, which the I/O modules share. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>

#include <cmocka.h>

#include "modules/lib/io/exclusions.h"
#include "modules/lib/io/path.h"
#include "modules/lib/io/sizes.h"

/* In the core's stead. */
static int notes;
static bool budget_is_spent;

void telltale_note(struct telltale_module *module, const char *format, ...)
{
    (void)module, (void)format;
    notes++;
}

void *telltale_allocate(struct telltale_module *module, size_t size)
{
    static int64_t memory[128];
    (void)module;
    assert_true(size <= sizeof memory);
    return budget_is_spent ? NULL : memset(memory, 0, size);
}

static void paths_become_normal(void **state)
{
    static const char *const rows[][3] = {
        {"/a/b", "c", "/a/b/c"},
        {"/a/b", "/c", "/c"},
        {"/a/b", "", "/a/b"},
        {"/a/b", "./c//d/", "/a/b/c/d"},
        {"/a/b", "../c", "/a/c"},
        {"/a/b", "../../../..", "/"},
        {"/", "c", "/c"},
        {"/", ".", "/"},
        {"/a", "..b/.../.c", "/a/..b/.../.c"},
    };
    (void)state;
    for (size_t i = 0; i < sizeof rows / sizeof *rows; i++) {
        char buffer[32];
        size_t length = strlen(rows[i][0]);
        memcpy(buffer, rows[i][0], length);
        assert_int_equal(tt_path_follow(buffer, length, sizeof buffer, rows[i][1]),
                         strlen(rows[i][2]));
        assert_string_equal(buffer, rows[i][2]);
    }
}

static void a_long_path_is_cut_at_a_folder(void **state)
{
    char buffer[8];
    (void)state;
    assert_int_equal(tt_path_follow(buffer, 0, sizeof buffer, "/abc/de"), 7);
    assert_int_equal(tt_path_follow(buffer, 0, sizeof buffer, "/abc/def"), sizeof buffer);
    assert_string_equal(buffer, "/abc");
}

static void exclusions_follow_the_setting(void **state)
{
    static const struct {
        const char *setting, *path;
        bool excluded;
        int notes;
    } rows[] = {
        {"", "/usr/lib/x", true, 0},
        {"", "/usr", true, 0},
        {"", "/usrdata/x", false, 0},
        {"", "/tmp/x", false, 0},
        {"", "/var/tmp/x", false, 0},
        {"", "/", false, 0},
        {"+/var/tmp", "/var/tmp/x", true, 0},
        {" +/a b/ , ", "/a b/x", true, 0},
        {"-/opt/data", "/opt/data/x", false, 0},
        {"-/opt/data", "/opt/x", true, 0},
        {"/home", "/usr/x", false, 0},
        {"None", "/proc/x", false, 0},
        {"-/scratch,/", "/scratch/x", false, 0},
        {"-/scratch,/", "/home/x", true, 0},
        {"+*.pyc,-/scratch", "/scratch/x.pyc", true, 0},
        {"-*.h5", "/opt/x.h5", false, 0},
        {"scratch,+,/a/*/b", "/scratch", false, 3},
        {"scratch", "/usr/x", true, 1},
    };
    (void)state;
    for (size_t i = 0; i < sizeof rows / sizeof *rows; i++) {
        notes = 0;
        tt_exclude_setting.text = rows[i].setting;
        tt_exclusions_load(NULL);
        if (tt_path_is_excluded(rows[i].path, strlen(rows[i].path)) != rows[i].excluded)
            fail_msg("'%s' is wrong about %s", rows[i].setting, rows[i].path);
        assert_int_equal(notes, rows[i].notes);
    }
}

static void a_bin_includes_its_upper_edge(void **state)
{
    static const int64_t edges[] = {100,     1024,     10240,     102400,    1048576,
                                    4194304, 10485760, 104857600, 1073741824};
    (void)state;
    for (int bin = 0; bin < TT_SIZE_BINS - 1; bin++) {
        assert_int_equal(tt_size_bin(edges[bin]), bin);
        assert_int_equal(tt_size_bin(edges[bin] + 1), bin + 1);
    }
    assert_int_equal(tt_size_bin(0), 0);
    assert_int_equal(tt_size_bin(INT64_MAX), TT_SIZE_BINS - 1);
}

/* Tallies 1 to 40 once each, then `value` twice more, and returns the count that it shows. */
static int64_t count_of_latecomer(int64_t value)
{
    struct tt_tally tally = {0};
    int64_t values[TT_COMMON_VALUES] = {0}, counts[TT_COMMON_VALUES] = {0};
    for (int i = 0; i <= 42; i++)
        tt_tally_add(&tally, NULL, values, counts, i <= 40 ? i : value);
    for (int i = 0; i < TT_COMMON_VALUES; i++)
        if (values[i] == value)
            return counts[i];
    return 0;
}

static void a_tally_is_exact_for_the_values_that_it_has_room_for(void **state)
{
    (void)state;
    assert_int_equal(count_of_latecomer(1), 3);
    assert_int_equal(count_of_latecomer(32), 3);
    assert_int_equal(count_of_latecomer(33), 0);
    budget_is_spent = true;
    assert_int_equal(count_of_latecomer(4), 3);
    assert_int_equal(count_of_latecomer(5), 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(paths_become_normal),
        cmocka_unit_test(a_long_path_is_cut_at_a_folder),
        cmocka_unit_test(exclusions_follow_the_setting),
        cmocka_unit_test(a_bin_includes_its_upper_edge),
        cmocka_unit_test(a_tally_is_exact_for_the_values_that_it_has_room_for),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
