/* Records come back from their stored form as they were, and damage does no harm. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "runtime/common/format/section.h"
#include "runtime/common/merge/digest.h"
#include "test/unit/records.h"

static int64_t awkward(uint64_t *random)
{
    static const int64_t edges[] = {
        0, 1, -1, INT64_MIN, INT64_MIN + 1, INT64_MAX - 1, TELLTALE_UNAVAILABLE};
    uint64_t draw = next_random(random);
    return draw % 2 ? edges[draw / 2 % TT_COUNT(edges)] : (int64_t)(draw >> draw / 2 % 64);
}

static struct tt_set *random_set(uint64_t random, int ranks, int names)
{
    struct tt_set *set = tt_set_create();
    for (int rank = 0; rank < ranks; rank++) {
        for (int i = 0; i < names; i++) {
            char name[32];
            snprintf(name, sizeof name, "/a/long/common/start/%d", i);
            int64_t time = awkward(&random);
            struct file file = {.bytes = awkward(&random),
                                .time = time,
                                .longest = time,
                                .least = 7,
                                .first_time = 1000000 + rank + i,
                                .real = (double)awkward(&random) / 3};
            struct telltale_record *record = add_file(set, rank, name, file);
            record->host = tt_set_text(set, rank % 3 ? "node" : NULL);
            record->foreign_id = (uint64_t)awkward(&random);
        }
    }
    return set;
}

static void assert_same_text(const char *one, const char *other)
{
    assert_true(one == other || (one && other && strcmp(one, other) == 0));
}

static void assert_round_trip(struct tt_set *set)
{
    struct tt_buffer stored = {0};
    struct tt_set *copy = tt_set_create();
    tt_put_set(&stored, set);
    assert_true(tt_get_sections(tt_input_of(stored.data, stored.size), copy, NULL, SIZE_MAX, NULL));
    assert_int_equal(copy->tables->count, set->tables->count);
    for (size_t i = 0; i < set->tables->count; i++) {
        const struct telltale_record *read = copy->tables->records[i];
        /* Within a rank, a later section may order the names otherwise. */
        size_t twin = i > 100 ? i - 100 : 0;
        while (set->tables->records[twin]->rank != read->rank ||
               strcmp(set->tables->records[twin]->name, read->name) != 0)
            twin++;
        const struct telltale_record *written = set->tables->records[twin];
        struct file one = file_of(written), other = file_of(read);
        one.mount = other.mount = 0;
        assert_memory_equal(&one, &other, sizeof one);
        assert_same_text(written->host, read->host);
        assert_string_equal(text_of(read, "MOUNT"), "/m");
        assert_true(written->foreign_id == read->foreign_id &&
                    read->rank == set->tables->records[i]->rank);
    }
    tt_buffer_free(&stored);
    tt_set_destroy(copy);
    tt_set_destroy(set);
}

static void awkward_values(void **state)
{
    (void)state;
    for (uint64_t seed = 1; seed <= 200; seed++)
        assert_round_trip(random_set(seed, 1 + (int)(seed % 5), 1 + (int)(seed % 7)));
}

static void more_than_one_section(void **state)
{
    (void)state;
    assert_round_trip(random_set(1, 700, 33));
}

static void enough_merged_records_get_their_own_section(void **state)
{
    (void)state;
    for (size_t merged = 63; merged <= 65; merged++) {
        struct tt_set *set = random_set(1, 2, 90);
        for (size_t i = 0; i < merged; i++)
            set->tables->records[i]->rank = -1;
        struct tt_buffer stored = {0};
        assert_int_equal(tt_put_records_section(&stored, set->tables, 0),
                         merged < 64 ? 180 : merged);
        tt_buffer_free(&stored);
        assert_round_trip(set);
    }
}

/* Sanitizers watch what is read, and what the merger then does with it. */
static void damage(void **state)
{
    (void)state;
    struct tt_set *set = random_set(3, 3, 3);
    struct tt_buffer stored = {0};
    tt_put_set(&stored, set);
    uint64_t random = 1;
    size_t refused = 0, trials = 4000;
    for (size_t trial = 0; trial < trials; trial++) {
        size_t size = trial % 4 ? stored.size : 1 + next_random(&random) % stored.size;
        uint8_t *bytes = memcpy(malloc(size), stored.data, size);
        bytes[next_random(&random) % size] = (uint8_t)next_random(&random);
        struct tt_set *read = tt_set_create();
        if (tt_get_sections(tt_input_of(bytes, size), read, NULL, 16 << 20, NULL))
            tt_set_destroy(tt_digest_create(read, 3));
        else
            refused++;
        tt_set_destroy(read);
        free(bytes);
    }
    assert_in_range(refused, trials / 4, trials - 1);
    tt_buffer_free(&stored);
    tt_set_destroy(set);
}

static void a_few_bytes_cannot_take_much_memory(void **state)
{
    (void)state;
    struct tt_set *set = tt_set_create(), *read = tt_set_create();
    for (int i = 0; i < 10000; i++)
        add_file(set, 0, "same", (struct file){0});
    struct tt_buffer stored = {0};
    tt_put_set(&stored, set);
    for (int i = 0; i < 20; i++)
        tt_put_records_section(&stored, set->tables, 0);
    struct telltale_error error;
    assert_true(stored.size < 4096);
    assert_false(
        tt_get_sections(tt_input_of(stored.data, stored.size), read, NULL, 8 << 20, &error));
    assert_non_null(strstr(error.message, "limit"));
    assert_true(read->memory < 16 << 20);
    tt_buffer_free(&stored);
    tt_set_destroy(read);
    tt_set_destroy(set);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(awkward_values),
        cmocka_unit_test(more_than_one_section),
        cmocka_unit_test(enough_merged_records_get_their_own_section),
        cmocka_unit_test(damage),
        cmocka_unit_test(a_few_bytes_cannot_take_much_memory),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
