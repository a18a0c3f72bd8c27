/* Sums past 64 bits: in a cell, under each merge rule, and in stored form. */
#include "runtime/common/format/wide.h"

#include "runtime/common/format/section.h"
#include "runtime/common/merge/merge.h"
#include "test/unit/records.h"

#define COLUMN(field) ((uint32_t)(offsetof(struct file, field) / sizeof(int64_t)))
#define POWER(bits) ((tt_int128)1 << (bits))

enum { RANKS = 1000000 };
static const int64_t month = INT64_C(30) * 86400 * 1000000000, bytes = INT64_C(10000000000000007);

static void subtracting_undoes_adding(void **state)
{
    (void)state;
    struct tt_set *set = tt_set_create();
    struct telltale_record *record = add_file(set, 0, "", (struct file){.bytes = 5});
    /* The last lands on the bits that mean "unavailable" in a cell. */
    const tt_int128 amounts[] = {1, -9, POWER(63), POWER(100) + 1, -POWER(100), INT64_MAX - 5};
    for (size_t i = 0; i < TT_COUNT(amounts); i++) {
        tt_add(set, record, COLUMN(bytes), amounts[i]);
        assert_true(tt_cell(record, COLUMN(bytes)) == 5 + amounts[i]);
        assert_true(telltale_record_available(record, COLUMN(bytes)));
        assert_int_equal(file_of(record).bytes, i < 2 ? 5 + amounts[i] : TELLTALE_UNAVAILABLE);
        assert_int_equal(tt_has_wide_values(set), i >= 2);
        tt_subtract(set, record, COLUMN(bytes), amounts[i]);
        assert_int_equal(file_of(record).bytes, 5);
    }
    tt_set_destroy(set);
}

static void an_unknown_part_spoils_a_wide_sum(void **state)
{
    (void)state;
    struct tt_set *set = tt_set_create();
    struct telltale_record *record = add_file(set, 0, "", (struct file){0});
    tt_add(set, record, COLUMN(bytes), POWER(70));
    tt_add(set, record, COLUMN(time), POWER(70));
    tt_add(set, record, COLUMN(bytes), tt_widen(TELLTALE_UNAVAILABLE));
    tt_subtract(set, record, COLUMN(time), TT_UNKNOWN);
    tt_subtract(set, record, COLUMN(time), 1);
    assert_false(telltale_record_available(record, COLUMN(bytes)));
    assert_false(telltale_record_available(record, COLUMN(time)));
    tt_set_destroy(set);
}

static void the_public_functions(void **state)
{
    (void)state;
    struct tt_set *set = tt_set_create();
    struct telltale_record *record = add_file(set, 0, "", (struct file){.least = -2, .flags = 1});
    tt_set_cell(set, record, COLUMN(time), 3 * POWER(64) + 7);
    struct telltale_wide value;
    assert_true(telltale_record_wide(record, COLUMN(time), &value));
    assert_true(value.high == 3 && value.low == 7);
    assert_true(telltale_record_wide(record, COLUMN(least), &value));
    assert_true(value.high == -1 && value.low == UINT64_MAX - 1);
    assert_false(telltale_record_wide(record, COLUMN(real), &value));
    assert_false(telltale_record_wide(record, -1, &value));
    assert_int_equal(telltale_record_integer(record, COLUMN(time)), TELLTALE_UNAVAILABLE);
    assert_true(telltale_record_number(record, COLUMN(time)) == 0x3p64 / 1e9);
    assert_true(telltale_record_role(record, TELLTALE_ROLE_TIME) == 0x3p64 / 1e9);
    assert_true(telltale_record_estimated(record, COLUMN(time)));
    tt_set_destroy(set);
}

static void a_million_ranks_for_a_month(void **state)
{
    (void)state;
    struct tt_set *set = tt_set_create();
    const struct file file = {.bytes = bytes,
                              .time = month,
                              .top = {8, 16},
                              .counts = {bytes, 1},
                              .start = 1,
                              .width = month / 4,
                              .bins = {0, bytes}};
    struct telltale_record *sum = add_file(set, 0, "", file), *rank = add_file(set, 1, "", file);
    for (int i = 1; i < RANKS; i++)
        tt_merge_values(set, sum, rank);
    assert_true(tt_cell(sum, COLUMN(bytes)) == (tt_int128)RANKS * bytes);
    assert_true(tt_cell(sum, COLUMN(time)) == (tt_int128)RANKS * month);
    assert_true(tt_cell(sum, COLUMN(bins[1])) == (tt_int128)RANKS * bytes);
    assert_true(tt_cell(sum, COLUMN(counts[0])) == (tt_int128)RANKS * bytes);
    assert_true(file_of(sum).top[0] == 8 && file_of(sum).counts[1] == RANKS);

    /* An axis that starts a quarter of a bin earlier takes a quarter of the bin into the next. */
    sum->values[COLUMN(start)].integer += month / 16;
    tt_merge_values(set, sum, add_file(set, 2, "", (struct file){.start = 1, .width = month / 4}));
    assert_true(tt_cell(sum, COLUMN(bins[1])) == (tt_int128)RANKS / 4 * 3 * bytes);
    assert_true(tt_cell(sum, COLUMN(bins[2])) == (tt_int128)RANKS / 4 * bytes);
    tt_set_destroy(set);
}

static void the_greater_of_two_wide_values_wins(void **state)
{
    (void)state;
    struct tt_set *set = tt_set_create();
    struct telltale_record *records[3];
    const tt_int128 times[] = {POWER(70), POWER(70) + 1, 9};
    for (int rank = 0; rank < 3; rank++) {
        records[rank] = add_file(set, rank, "", (struct file){0});
        tt_set_cell(set, records[rank], COLUMN(time), times[rank]);
        tt_merge_seed(set, records[rank]);
    }
    tt_merge_values(set, records[0], records[1]);
    tt_merge_values(set, records[0], records[2]);
    assert_true(tt_cell(records[0], COLUMN(slowest)) == POWER(70) + 1);
    assert_int_equal(file_of(records[0]).slowest_rank, 1);
    tt_set_destroy(set);
}

/* By rank: wide, unavailable, wide and negative, and small. */
static const tt_int128 stored_values[] = {POWER(90) + 1, TT_UNKNOWN, -POWER(70), 4};

static struct tt_buffer store(void)
{
    struct tt_set *set = tt_set_create();
    for (int rank = 0; rank < (int)TT_COUNT(stored_values); rank++)
        for (const char *const *name = (const char *[]){"a", "b", NULL}; *name; name++)
            tt_set_cell(set, add_file(set, rank, *name, (struct file){0}), COLUMN(time),
                        stored_values[rank]);
    struct tt_buffer stored = {0};
    tt_put_set(&stored, set);
    tt_set_destroy(set);
    return stored;
}

static void check_record(const struct telltale_record *record, void *count)
{
    assert_true(tt_cell(record, COLUMN(time)) == stored_values[record->rank]);
    assert_true(tt_cell(record, COLUMN(bytes)) == 0);
    ++*(size_t *)count;
}

static void wide_values_come_back_from_a_section(void **state)
{
    (void)state;
    struct tt_buffer stored = store();
    struct tt_input input = tt_input_of(stored.data, stored.size);
    struct tt_set *read = tt_set_create(), *visited = tt_set_create();
    size_t count = 0;
    assert_true(tt_get_sections(input, read, NULL, SIZE_MAX, NULL));
    for (size_t i = 0; i < read->tables->count; i++)
        check_record(read->tables->records[i], &count);
    assert_true(tt_visit_sections(input, visited, NULL, check_record, &count));
    assert_int_equal(count, 2 * 2 * TT_COUNT(stored_values));
    tt_set_destroy(read);
    tt_set_destroy(visited);
    tt_buffer_free(&stored);
}

/* Damage must not make a number of a cell that holds something else, such as a text. */
static void only_an_unavailable_amount_takes_a_wide_value(void **state)
{
    (void)state;
    struct tt_set *set = tt_set_create();
    struct telltale_record *record =
        add_file(set, 0, "", (struct file){.first_time = TELLTALE_UNAVAILABLE});
    tt_set_cell(set, record, COLUMN(time), POWER(64));
    struct tt_buffer stored = {0};
    tt_put_set(&stored, set);
    for (uint8_t position = 0; position < 128; position++) {
        stored.data[stored.size - 3] = position; /* the halves 0 and 1 follow it */
        struct tt_set *read = tt_set_create();
        assert_int_equal(
            tt_get_sections(tt_input_of(stored.data, stored.size), read, NULL, SIZE_MAX, NULL),
            position == COLUMN(time));
        tt_set_destroy(read);
    }
    tt_buffer_free(&stored);
    tt_set_destroy(set);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(subtracting_undoes_adding),
        cmocka_unit_test(an_unknown_part_spoils_a_wide_sum),
        cmocka_unit_test(the_public_functions),
        cmocka_unit_test(a_million_ranks_for_a_month),
        cmocka_unit_test(the_greater_of_two_wide_values_wins),
        cmocka_unit_test(wide_values_come_back_from_a_section),
        cmocka_unit_test(only_an_unavailable_amount_takes_a_wide_value),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
