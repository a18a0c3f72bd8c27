/* Narrow counters that wrap, stick and are reset. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "modules/lib/system/meter.h"

#define TWO_TO(bits) (UINT64_C(1) << (bits))

static const struct tt_meter_kind wide = {0};
static const struct tt_meter_kind sticks = {.ceiling = TWO_TO(32) - 1};
static const struct tt_meter_kind wraps = {.modulus = 1000, .fastest = 100};

/* Readings that are a second apart. */
#define AFTER(kind, ...) \
    after(&(kind), (uint64_t[]){__VA_ARGS__}, sizeof((uint64_t[]){__VA_ARGS__}) / sizeof(uint64_t))

static struct tt_meter after(const struct tt_meter_kind *kind, const uint64_t *readings,
                             size_t count)
{
    struct tt_meter meter = {0};
    for (size_t index = 0; index < count; index++)
        tt_meter_update(&meter, kind, readings[index], 5000 + (double)index);
    return meter;
}

static void assert_exactly(struct tt_meter meter, uint64_t total)
{
    assert_null(tt_meter_fault(&meter));
    assert_int_equal(meter.total, total);
}

static void counts_from_the_first_reading(void **state)
{
    (void)state;
    assert_exactly(AFTER(wide, 70), 0);
    assert_exactly(AFTER(wide, 70, 70, 100), 30);
    assert_exactly(AFTER(wide, TWO_TO(63) - 1, TWO_TO(63) + 1), 2);
}

static void follows_many_wraps(void **state)
{
    (void)state;
    assert_exactly(AFTER(wraps, 999, 0), 1);
    struct tt_meter meter = {0};
    for (uint64_t second = 0; second <= 100; second++)
        tt_meter_update(&meter, &wraps, second * 90 % 1000, (double)second);
    assert_exactly(meter, 9000);
}

static void tells_a_reset_from_a_wrap(void **state)
{
    (void)state;
    assert_int_equal(AFTER(wraps, 600, 5).state, TT_METER_RESET);
    assert_int_equal(AFTER(wraps, 1050, 60).state, TT_METER_RESET);
    assert_int_equal(AFTER(wide, 600, 5).state, TT_METER_RESET);
    assert_int_equal(AFTER(sticks, TWO_TO(32) - 2, 5).state, TT_METER_RESET);
}

static void remembers_a_reset_that_the_counter_outgrows(void **state)
{
    (void)state;
    assert_int_equal(AFTER(wide, 600, 5, 9000).state, TT_METER_RESET);
    assert_int_equal(AFTER(sticks, TWO_TO(32) - 1, 5, TWO_TO(32) - 1).state, TT_METER_RESET);
}

static void sticks_at_its_ceiling(void **state)
{
    (void)state;
    assert_int_equal(AFTER(sticks, TWO_TO(32) - 1).state, TT_METER_STUCK);
    assert_int_equal(AFTER(sticks, 5, TWO_TO(32) - 1).state, TT_METER_STUCK);
    assert_int_equal(AFTER(wide, UINT64_MAX, UINT64_MAX).state, TT_METER_STUCK);
    assert_exactly(AFTER(sticks, 0, TWO_TO(32) - 1, TWO_TO(33)), TWO_TO(33));
}

static void doubts_readings_that_are_far_apart(void **state)
{
    (void)state;
    struct tt_meter meter = {0};
    tt_meter_update(&meter, &wraps, 0, 0);
    tt_meter_update(&meter, &wraps, 500, 10); /* 1500 would take 15 s */
    assert_exactly(meter, 500);
    tt_meter_update(&meter, &wraps, 600, 30);
    tt_meter_update(&meter, &wraps, 700, 31);
    assert_int_equal(meter.state, TT_METER_LATE);
    assert_int_equal(meter.total, 700);
}

static void refuses_a_total_that_would_overflow(void **state)
{
    (void)state;
    assert_int_equal(AFTER(wide, 0, TWO_TO(62)).state, TT_METER_RESET);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(counts_from_the_first_reading),
        cmocka_unit_test(follows_many_wraps),
        cmocka_unit_test(tells_a_reset_from_a_wrap),
        cmocka_unit_test(remembers_a_reset_that_the_counter_outgrows),
        cmocka_unit_test(sticks_at_its_ceiling),
        cmocka_unit_test(doubts_readings_that_are_far_apart),
        cmocka_unit_test(refuses_a_total_that_would_overflow),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
