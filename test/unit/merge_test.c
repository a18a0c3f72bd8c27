/* The merge rules, and the checks that a table must pass. */
#include <stdio.h>
#include <string.h>

#include "runtime/common/merge/merge.h"
#include "runtime/common/merge/merge_groups.h"
#include "test/unit/records.h"

static struct file merged(struct file one, struct file other)
{
    struct tt_set *set = tt_set_create();
    struct telltale_record *into = add_file(set, 0, "", one);
    tt_merge_values(set, into, add_file(set, 0, "", other));
    struct file result = file_of(into);
    tt_set_destroy(set);
    return result;
}

static void plain_rules(void **state)
{
    (void)state;
    struct file file = merged(
        (struct file){
            .bytes = 1, .real = 0.5, .least = -2, .longest = 5, .its_size = 50, .flags = 1},
        (struct file){.bytes = 2,
                      .real = 0.25,
                      .least = 3,
                      .first_time = 9,
                      .longest = 6,
                      .its_size = 60,
                      .flags = 4});
    assert_true(file.bytes == 3 && file.real == 0.75 && file.least == -2 && file.first_time == 9);
    assert_true(file.longest == 6 && file.its_size == 60 && file.flags == 5);
    file = merged((struct file){.longest = 5, .its_size = 1, .first_time = 3},
                  (struct file){.longest = 5, .its_size = 2});
    assert_true(file.its_size == 1 && file.first_time == 3);
}

static void an_unavailable_part_spoils_only_a_sum(void **state)
{
    (void)state;
    const int64_t none = TELLTALE_UNAVAILABLE;
    struct file known = {.bytes = 1, .longest = 5, .its_size = 50, .flags = 2};
    struct file unknown = {.bytes = none, .longest = none, .its_size = none, .flags = none};
    struct file results[] = {merged(known, unknown), merged(unknown, known)};
    for (size_t i = 0; i < 2; i++)
        assert_true(results[i].bytes == none && results[i].longest == 5 &&
                    results[i].its_size == 50 && results[i].flags == 2);
}

static void top_values(void **state)
{
    (void)state;
    struct file file = merged((struct file){.top = {8, 16, 32}, .counts = {1, 5, 2}},
                              (struct file){.top = {64, 8}, .counts = {2, 9}});
    assert_memory_equal(file.top, ((int64_t[]){8, 16, 64}), sizeof file.top);
    assert_memory_equal(file.counts, ((int64_t[]){10, 5, 2}), sizeof file.counts);
}

static void bins_widen_and_keep_their_sum(void **state)
{
    (void)state;
    struct file fine = {.start = 100, .width = 10, .bins = {1, 2, 3, 4}};
    struct file file =
        merged(fine, (struct file){.start = 100, .width = 20, .bins = {10, 0, 0, 40}});
    assert_int_equal(file.width, 20);
    assert_memory_equal(file.bins, ((int64_t[]){13, 7, 0, 40}), sizeof file.bins);

    file = merged((struct file){.start = 103, .width = 10, .bins = {100}}, fine);
    assert_true(file.start == 100 && file.width == 10);
    assert_memory_equal(file.bins, ((int64_t[]){71, 32, 3, 4}), sizeof file.bins);

    file = merged(fine, (struct file){.start = 200, .width = 10, .bins = {5}});
    assert_int_equal(file.width, 40);
    assert_memory_equal(file.bins, ((int64_t[]){10, 0, 5, 0}), sizeof file.bins);
    assert_memory_equal(merged((struct file){0}, fine).bins, fine.bins, sizeof fine.bins);
}

static void sets_of_ranks(void **state)
{
    (void)state;
    struct tt_set *set = tt_set_create();
    assert_string_equal(tt_merge_ranks(set, "0-3,8", "4,6,9-10"), "0-4,6,8-10");
    assert_string_equal(tt_merge_ranks(set, "5", "5"), "5");
    const char *even = NULL;
    for (int rank = 0; rank < 200; rank += 2) {
        char text[16];
        snprintf(text, sizeof text, "%d", rank);
        even = tt_merge_ranks(set, even, text);
    }
    assert_true(strncmp(even, "0,2,4,", 6) == 0 && strlen(even) < 130);
    assert_string_equal(even + strlen(even) - 4, ",...");
    /* Nothing is claimed about what lies past a cut. */
    assert_string_equal(tt_merge_ranks(set, "0,2,...", "1,9"), "0-2,...");
    tt_set_destroy(set);
}

static void unsound_tables_are_refused(void **state)
{
    (void)state;
    static const struct telltale_counter second[] = {
        {.name = "A"},
        {.name = "has space"},
        {.name = "NO_STAR", .length = 2},
        {.name = "FEW_*", .length = 3, .labels = "a b"},
        {.name = "HUGE_*", .length = TT_MOST_COLUMNS},
        {.name = "B", .type = TELLTALE_TEXT},
        {.name = "B", .merge = TELLTALE_MERGE_COMPANION},
        {.name = "B", .merge = TELLTALE_MERGE_COMPANION, .of = "C"},
        {.name = "B*", .merge = TELLTALE_MERGE_TOP, .length = 2, .of = "A"},
        {.name = "B*", .merge = TELLTALE_MERGE_BINS, .length = 2, .of = "A A"},
        {.name = "B", .merge = TELLTALE_MERGE_VARIANCE, .from = "A"},
        {.name = "B", .merge = TELLTALE_MERGE_RANKS, .from = "rank"},
        {.name = "B", .estimated_if = "C"},
    };
    for (size_t i = 0; i < TT_COUNT(second); i++) {
        const struct telltale_counter counters[] = {{.name = "A"}, second[i]};
        struct telltale_error error = {0};
        assert_null(tt_schema_create(
            "M", 1, &(struct telltale_table){"t", "", TELLTALE_COUNTERS(counters)}, &error));
        assert_int_equal(error.problem, TELLTALE_DAMAGED);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(plain_rules),   cmocka_unit_test(an_unavailable_part_spoils_only_a_sum),
        cmocka_unit_test(top_values),    cmocka_unit_test(bins_widen_and_keep_their_sum),
        cmocka_unit_test(sets_of_ranks), cmocka_unit_test(unsound_tables_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
