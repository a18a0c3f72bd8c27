/* Revising a merged record must give what merging the later records would have. */
#include <math.h>

#include "runtime/common/merge/merge.h"
#include "runtime/common/recovery/revision.h"
#include "test/unit/records.h"

enum { RANKS = 5 };

/* Rank r writes 10 r bytes in 100 + r ns, as r accesses of 10 bytes. */
static struct file at_finalize(int rank)
{
    return (struct file){
        .bytes = 10 * rank, .time = 100 + rank, .real = 0.5, .top = {10}, .counts = {rank}};
}

/* It goes on to write 10 bytes once more, and 7 bytes three times. */
static struct file at_exit(int rank, int64_t more_time)
{
    return (struct file){.bytes = 10 * rank + 31,
                         .time = 100 + rank + more_time,
                         .real = 2,
                         .longest = more_time,
                         .its_size = 7,
                         .top = {7, 10},
                         .counts = {3, rank + 1}};
}

/* In the digest's form, which has the least and the greatest of each counter too. */
static struct telltale_record *seeded(struct tt_set *set, int rank, struct file file)
{
    struct telltale_record *record = tt_table_copy(
        tt_set_table(set, tt_schema_digest(file_schema())), add_file(set, rank, "all", file));
    tt_merge_seed(set, record);
    return record;
}

static int64_t value_of(const struct telltale_record *record, const char *counter)
{
    return telltale_record_integer(record, telltale_schema_column(record->schema, counter));
}

/* Merges all ranks, and then revises the given ones. */
static const struct telltale_record *revised(const int *ranks, size_t count, int64_t more_time)
{
    static struct tt_set *scratch, *merged;
    tt_set_destroy(scratch);
    tt_set_destroy(merged);
    scratch = tt_set_create();
    merged = tt_set_create();
    struct tt_table *table = tt_set_table(merged, tt_schema_digest(file_schema()));
    for (int rank = 0; rank < RANKS; rank++)
        tt_revise(table, NULL, seeded(scratch, rank, at_finalize(rank)));
    for (const int *rank = ranks; rank < ranks + count; rank++)
        tt_revise(table, seeded(scratch, *rank, at_finalize(*rank)),
                  seeded(scratch, *rank, at_exit(*rank, more_time)));
    assert_true(table->count == 1 && table->records[0]->processes == RANKS);
    return table->records[0];
}

static void sums_and_counts_gain_only_what_is_new(void **state)
{
    (void)state;
    struct file file = file_of(revised((int[]){2, 3}, 2, 50));
    assert_true(file.bytes == 100 + 2 * 31 && file.time == 510 + 2 * 50 && file.real == 5.5);
    assert_true(file.top[0] == 10 && file.counts[0] == 10 + 2);
    assert_true(file.top[1] == 7 && file.counts[1] == 6 && file.counts[2] == 0);
    assert_true(file.longest == 50 && file.its_size == 7);
    /* Of 0, 10, 51, 61 and 40. */
    assert_true(fabs(file.variance - (8022.0 / 5 - 32.4 * 32.4)) < 1e-9);
}

static void a_rank_can_become_the_slowest(void **state)
{
    (void)state;
    const struct telltale_record *record = revised((int[]){2}, 1, 50);
    assert_true(file_of(record).slowest == 152 && file_of(record).slowest_rank == 2);
    assert_true(value_of(record, "TIME.least") == 100 && value_of(record, "TIME.least_rank") == 0);
    assert_string_equal(text_of(record, "RANKS"), "0-4");
}

static void the_least_is_unknown_once_its_rank_has_grown(void **state)
{
    (void)state;
    const struct telltale_record *record = revised((int[]){0, 3}, 2, 50);
    assert_true(value_of(record, "TIME.least") == TELLTALE_UNAVAILABLE);
    assert_true(value_of(record, "TIME.least_rank") == TELLTALE_UNAVAILABLE);
    assert_true(value_of(record, "TIME.greatest") == 153);
    assert_true(value_of(revised((int[]){0}, 1, 0), "TIME.least") == 100);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(sums_and_counts_gain_only_what_is_new),
        cmocka_unit_test(a_rank_can_become_the_slowest),
        cmocka_unit_test(the_least_is_unknown_once_its_rank_has_grown),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
