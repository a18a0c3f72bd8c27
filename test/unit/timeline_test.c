/* Sharing a call out among time bins, and widening them. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "modules/timeline/bins.h"

static void a_call_is_shared_by_its_time_in_each_bin(void **state)
{
    struct tt_timeline timeline = {.start = 1000, .width = 8};
    const int64_t expected[TT_TIMELINE_BINS] = {0, 20, 80, 80, 20};
    (void)state;
    tt_timeline_spread(&timeline, timeline.read, 1014, 1034, 200);
    assert_memory_equal(timeline.read, expected, sizeof expected);
}

static void nothing_is_lost_to_rounding_or_overflow(void **state)
{
    struct tt_timeline timeline = {.start = 1000, .width = 1LL << 40};
    int64_t sum = 0;
    (void)state;
    tt_timeline_spread(&timeline, timeline.sent, 1001, 63LL << 40, 7);
    tt_timeline_spread(&timeline, timeline.sent, 1001, 63LL << 40, 1LL << 60);
    tt_timeline_spread(&timeline, timeline.sent, 990, 995, 100);
    for (int bin = 0; bin < TT_TIMELINE_BINS; bin++)
        sum += timeline.sent[bin];
    assert_int_equal(sum, (1LL << 60) + 107);
}

static void bins_double_only_when_outgrown(void **state)
{
    struct tt_timeline timeline = {.start = 1000, .width = 8, .written = {1, 2, 3, 4, 5, [63] = 6}};
    const int64_t expected[TT_TIMELINE_BINS] = {10, 5, [15] = 6};
    (void)state;
    tt_timeline_reach(&timeline, 1000 + 64 * 8 - 1);
    assert_int_equal(timeline.width, 8);
    tt_timeline_reach(&timeline, 1000 + 64 * 16);
    assert_int_equal(timeline.width, 32);
    assert_memory_equal(timeline.written, expected, sizeof expected);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_call_is_shared_by_its_time_in_each_bin),
        cmocka_unit_test(nothing_is_lost_to_rounding_or_overflow),
        cmocka_unit_test(bins_double_only_when_outgrown),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
