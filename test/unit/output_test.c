/* The command's number formatting against the C library's, and its escaping. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

#include "logutils/util/escape.h"

static struct tt_output out;

static const char *printed(void)
{
    tt_print_char(&out, '\0');
    out.size = 0;
    return out.data;
}

static uint64_t next_random(void)
{
    static uint64_t state = 1;
    state ^= state << 13;
    state ^= state >> 7;
    return state ^= state << 17;
}

static void check_integer(uint64_t bits)
{
    char expected[32];
    snprintf(expected, sizeof expected, "%" PRIu64, bits);
    tt_print_unsigned(&out, bits);
    assert_string_equal(printed(), expected);
    snprintf(expected, sizeof expected, "%" PRId64, (int64_t)bits);
    tt_print_integer(&out, (int64_t)bits);
    assert_string_equal(printed(), expected);
}

static void integers_are_as_printf_gives_them(void **state)
{
    (void)state;
    check_integer(UINT64_C(1) << 63);
    uint64_t power = 1;
    for (int digits = 1; digits <= 20; digits++, power *= 10) {
        check_integer(power);
        check_integer(power - 1);
        check_integer(-power);
    }
    for (int i = 0; i < 10000; i++)
        check_integer(next_random() >> i % 64);
    tt_print_nanoseconds(&out, -5);
    assert_string_equal(printed(), "-0.000000005");
    tt_print_nanoseconds(&out, INT64_MIN);
    assert_string_equal(printed(), "-9223372036.854775808");
}

static void check_real(double value)
{
    char expected[400];
    snprintf(expected, sizeof expected, "%f", value);
    tt_print_fixed(&out, value);
    assert_string_equal(printed(), expected);
    tt_print_real(&out, value);
    assert_true(strtod(printed(), NULL) == value);
}

static void reals_round_as_printf_does(void **state)
{
    (void)state;
    const double edges[] = {0, -0.0, -1e-9, 0.9999995, 0.0078125, 0x1p53, DBL_MAX, DBL_MIN};
    for (size_t i = 0; i < sizeof edges / sizeof *edges; i++)
        check_real(edges[i]);
    for (int i = 0; i < 20000; i++) {
        double millionths = (double)(next_random() >> (14 + i % 50));
        check_real((millionths + 0.5) / 1e6);
        check_real(-millionths / 7e5);
    }
}

static void text_stays_text(void **state)
{
    (void)state;
    static const struct {
        const char *text, *escaped, *csv, *json;
    } cases[] = {
        {NULL, "", "", "null"},
        {"", "", "\"\"", "\"\""},
        {"a\"b\\c", "a\"b\\\\c", "\"a\"\"b\\c\"", "\"a\\\"b\\\\c\""},
        {"\r\x7f", "\\r\\x7f", "\"'\r\\x7f\"", "\"\\r\\u007f\""},
        {" @SUM(A1)", " @SUM(A1)", "' @SUM(A1)", "\" @SUM(A1)\""},
        {"a;=b", "a;=b", "\"a;=b\"", "\"a;=b\""},
        {"\xf0\x9f\x90\x9b", "\xf0\x9f\x90\x9b", "\xf0\x9f\x90\x9b", "\"\xf0\x9f\x90\x9b\""},
        /* A high control, an overlong form, a surrogate, and a character that is cut. */
        {"\xc2\x9b", "\\xc2\\x9b", "\\xc2\\x9b", "\"\\u009b\""},
        {"\xc0\xaf", "\\xc0\\xaf", "\\xc0\\xaf", "\"\\udcc0\\udcaf\""},
        {"\xed\xa0\x80", "\\xed\\xa0\\x80", "\\xed\\xa0\\x80", "\"\\udced\\udca0\\udc80\""},
        {"\xe2\x82", "\\xe2\\x82", "\\xe2\\x82", "\"\\udce2\\udc82\""},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        tt_print_escaped(&out, cases[i].text);
        assert_string_equal(printed(), cases[i].escaped);
        tt_print_csv(&out, cases[i].text);
        assert_string_equal(printed(), cases[i].csv);
        tt_print_json(&out, cases[i].text);
        assert_string_equal(printed(), cases[i].json);
    }
}

static void test_wide_numbers(void **state)
{
    (void)state;
    struct tt_output text = {0};
    const tt_int128 big = (tt_int128)1 << 100;
    const struct {
        tt_int128 value;
        int decimals;
    } cases[] = {{0, 0}, {-5, 9}, {big, 0}, {-big - 1, 9}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        tt_print_wide(&text, cases[i].value, cases[i].decimals);
        tt_print_char(&text, i < 3 ? ' ' : '\0');
    }
    assert_string_equal(text.data, "0 -0.000000005 1267650600228229401496703205376 "
                                   "-1267650600228229401496.703205377");
    tt_output_free(&text);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_wide_numbers),
        cmocka_unit_test(integers_are_as_printf_gives_them),
        cmocka_unit_test(reals_round_as_printf_does),
        cmocka_unit_test(text_stays_text),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
