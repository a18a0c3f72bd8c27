/* Numbers for people: the places where a unit or the number of digits changes. */
#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>

#include <cmocka.h>

#include "logutils/util/human.h"

static void test_numbers(void **state)
{
    (void)state;
    static const struct {
        tt_humanize *humanize;
        double value;
        const char *expected;
    } cases[] = {
        {tt_human_bytes, 0, "0 B"},
        {tt_human_bytes, 1023, "1023 B"},
        {tt_human_bytes, 1024, "1.00 KiB"},
        {tt_human_bytes, 1048575, "1.00 MiB"},
        {tt_human_bytes, 1e22, "8.47 ZiB"},
        {tt_human_number, 2.5e24, "2.50 Y"},
        {tt_human_rate, 1.5 * 0x1p30, "1.50 GiB/s"},
        {tt_human_seconds, 0.99996, "1.00 s"},
        {tt_human_seconds, -0.0123, "-12.3 ms"},
        {tt_human_seconds, 1500, "25.0 min"},
        {tt_human_seconds, 7199, "2 h 00 min"},
        {tt_human_seconds, 3600e4, "10,000 h"},
        {tt_human_number, 0.25, "0.25"},
        {tt_human_number, 65536, "65,536"},
        {tt_human_number, 999999, "1.00 M"},
        {tt_human_whole, -1234567, "-1,234,567"},
        {tt_human_percent, 0.99996, "100%"},
        {tt_human_percent, 1e-9, "<0.1%"},
        {tt_human_percent, NAN, "n/a"},
        {tt_human_joules, INFINITY, "n/a"},
        {tt_human_date, 1e300, "n/a"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++)
        assert_string_equal(cases[i].humanize(cases[i].value).text, cases[i].expected);
}

static void test_shortening_keeps_characters_whole(void **state)
{
    (void)state;
    assert_string_equal(tt_shorten("/a/b/c", 6).text, "/a/b/c");
    assert_string_equal(tt_shorten("/a/b/cd", 6).text, ".../cd");
    assert_string_equal(tt_shorten("éééé", 6).text, "...é");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_numbers),
        cmocka_unit_test(test_shortening_keeps_characters_whole),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
