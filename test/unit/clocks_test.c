/* Aligning a clock whose lead and drift are known. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>

#include <cmocka.h>

#include "logutils/views/trace/clocks.h"

#define SECOND INT64_C(1000000000)
#define START (1700000000 * SECOND)

struct pair {
    struct tt_node_clock reference, other;
    int64_t lead, parts_per_million;
};

static int64_t on_other(const struct pair *pair, int64_t time)
{
    return time + pair->lead + (time - START) / 1000000 * pair->parts_per_million;
}

/* Both leave 1000 ns after the later one came. With `early` positive, that is the other node. */
static void meet(struct pair *pair, int mark, int64_t time, int64_t early)
{
    pair->reference.sync_points[mark] =
        (struct tt_clock_sync_point){time - (early > 0 ? early : 0), time + 1000};
    pair->other.sync_points[mark] = (struct tt_clock_sync_point){
        on_other(pair, time + (early < 0 ? early : 0)), on_other(pair, time + 1000)};
}

static int64_t miss_at(const struct pair *pair, int64_t time)
{
    return llabs(tt_clock_align(&pair->other, on_other(pair, time)) - time);
}

static void two_loose_marks_make_a_tight_bound(void **state)
{
    (void)state;
    struct pair pair = {.lead = -7 * SECOND};
    meet(&pair, 0, START, SECOND);
    meet(&pair, 63, START + 5 * SECOND, -SECOND);
    tt_clock_fit(&pair.other, &pair.reference);
    assert_true(pair.other.aligned);
    assert_int_equal(pair.other.error, 1000);
    assert_int_equal(miss_at(&pair, START + SECOND), 0);
}

static void the_error_covers_a_lopsided_mark(void **state)
{
    (void)state;
    struct pair pair = {.lead = SECOND};
    meet(&pair, 0, START, 80000);
    tt_clock_fit(&pair.other, &pair.reference);
    assert_int_equal(pair.other.error, 41000);
    assert_int_equal(miss_at(&pair, START), 40000);
}

static void drift_is_followed(void **state)
{
    (void)state;
    struct pair pair = {.lead = SECOND, .parts_per_million = 20};
    for (int mark = 0; mark <= 10; mark++)
        meet(&pair, mark, START + 100 * SECOND * mark, mark % 2 ? 500000 : 0);
    tt_clock_fit(&pair.other, &pair.reference);
    assert_in_range(pair.other.error, 1000, 1100);
    for (int second = 0; second <= 1000; second += 50)
        assert_in_range(miss_at(&pair, START + second * SECOND), 0, 1100);
}

static void without_a_common_mark_nothing_is_moved(void **state)
{
    (void)state;
    struct pair pair = {0};
    pair.other.sync_points[3] = (struct tt_clock_sync_point){START, START + 1};
    tt_clock_fit(&pair.other, &pair.reference);
    assert_false(pair.other.aligned);
    assert_int_equal(tt_clock_align(&pair.other, START), START);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(two_loose_marks_make_a_tight_bound),
        cmocka_unit_test(the_error_covers_a_lopsided_mark),
        cmocka_unit_test(drift_is_followed),
        cmocka_unit_test(without_a_common_mark_nothing_is_moved),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
