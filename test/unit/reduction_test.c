/* The runtime's reduction, on simulated ranks. */
#include <math.h>
#include <stdio.h>

#include "runtime/common/format/container.h"
#include "runtime/common/format/section.h"
#include "runtime/mpi/reduction.h"
#include "test/unit/records.h"
#include "test/unit/simulated_comm.h"

enum { GROUP = 8, RANKS_PER_HOST = 4, OWN_FILES = 20 };

static struct tt_set *digest, *body;
static int failing_rank = -1;
static bool with_hosts;

/* "all" is every rank's. "odd" is the odd ranks', and light on each, yet the heaviest of all. */
static struct tt_set *records_of(int rank)
{
    struct tt_set *set = tt_set_create();
    char name[32];
    add_file(set, rank, "all",
             (struct file){.bytes = rank, .time = rank == 5 ? 900 : 1, .longest = 2});
    if (rank % 2)
        add_file(set, rank, "odd", (struct file){.bytes = 100000});
    for (int i = 0; i < OWN_FILES; i++) {
        snprintf(name, sizeof name, "own %d of %d", i, rank);
        add_file(set, rank, name, (struct file){.bytes = i ? 10 : 100001});
    }
    snprintf(name, sizeof name, "node%d", rank / RANKS_PER_HOST);
    for (size_t i = 0; with_hosts && i < set->tables->count; i++)
        set->tables->records[i]->host = tt_set_text(set, name);
    set->failed = rank == failing_rank;
    return set;
}

/* Adds the group's records to `body`, out of the blocks that its first rank gets. */
static void gather(struct tt_comm *comm, struct tt_set *records)
{
    struct tt_buffer blocks = {0};
    struct tt_block_header header;
    tt_gather_group(comm, records, GROUP, TT_CODEC_NONE, &blocks);
    tt_set_table(body, file_schema());
    for (size_t at = 0; at < blocks.size && !blocks.failed; at += header.stored_size) {
        assert_true(tt_load_block_header(blocks.data + at, &header));
        at += TT_BLOCK_HEADER_SIZE;
        assert_true(tt_get_sections(tt_input_of(blocks.data + at, header.stored_size), body, NULL,
                                    SIZE_MAX, NULL));
    }
    tt_buffer_free(&blocks);
}

static void reduce(struct tt_comm *comm)
{
    struct tt_set *records = records_of(comm->rank), *result = tt_reduce(comm, records);
    gather(comm, records);
    digest = comm->rank ? digest : result;
}

static struct load run_comm(int ranks, void (*each_rank)(struct tt_comm *))
{
    tt_set_destroy(digest);
    tt_set_destroy(body);
    body = tt_set_create();
    return simulate_comm(ranks, each_rank);
}

static struct load run(int ranks)
{
    return run_comm(ranks, reduce);
}

static const struct telltale_record *view(enum telltale_record_kind kind, const char *name)
{
    return tt_table_find(tt_set_find(digest, file_schema()->key, true), kind, name);
}

static void check_shared_record(int64_t ranks)
{
    const struct telltale_record *all = tt_table_find(body->tables, TELLTALE_RECORD_PLAIN, "all");
    struct file file = file_of(all);
    char everyone[32];
    snprintf(everyone, sizeof everyone, "0-%d", (int)ranks - 1);
    assert_true(all->rank == -1 && all->processes == ranks);
    assert_string_equal(text_of(all, "RANKS"), everyone);
    assert_true(file.bytes == ranks * (ranks - 1) / 2 && file.slowest == 900 &&
                file.slowest_rank == 5);
    /* The variance of 0 to n - 1. */
    assert_true(fabs(file.variance - (double)(ranks * ranks - 1) / 12) < 1e-6);
    assert_int_equal(body->tables->count, 1 + ranks / 2 + ranks * OWN_FILES);
}

static void check_digest(int64_t ranks)
{
    int64_t own = 100001 + 10 * (OWN_FILES - 1);
    int64_t bytes = ranks * (ranks - 1) / 2 + ranks / 2 * 100000 + ranks * own;
    const struct telltale_record *total = view(TELLTALE_RECORD_TOTAL, "");
    assert_int_equal(file_of(total).bytes, bytes);
    assert_int_equal(file_of(view(TELLTALE_RECORD_BY_GROUP, "/m")).bytes, bytes);
    assert_int_equal(file_of(view(TELLTALE_RECORD_BY_NAME, "odd")).bytes, ranks / 2 * 100000);
    assert_int_equal(view(TELLTALE_RECORD_BY_NAME, "all")->processes, ranks);
    assert_int_equal(file_of(view(TELLTALE_RECORD_BY_HOST, "node0")).bytes, 6 + 200000 + 4 * own);

    struct telltale_spread spread;
    assert_true(
        telltale_record_spread(total, telltale_schema_column(total->schema, "BYTES"), &spread));
    assert_true(spread.least == (double)own && spread.least_rank == 0 &&
                spread.mean == (double)bytes / (double)ranks);
    assert_int_equal(spread.greatest_rank, ranks - 1 - ranks % 2);
    assert_true(
        telltale_record_spread(total, telltale_schema_column(total->schema, "LONGEST"), &spread));
    assert_true(fabs(spread.mean - 2e-9) < 1e-15);
}

static void any_number_of_ranks(void **state)
{
    (void)state;
    static const int sizes[] = {6, 7, 8, 9, 16, 37, 100};
    with_hosts = true;
    for (size_t i = 0; i < TT_COUNT(sizes); i++) {
        run(sizes[i]);
        check_shared_record(sizes[i]);
        check_digest(sizes[i]);
    }
}

static void a_failed_rank_fails_the_digest_and_blocks_nobody(void **state)
{
    (void)state;
    for (failing_rank = 0; failing_rank < 7; failing_rank++) {
        run(7);
        assert_null(digest);
    }
    failing_rank = -1;
}

/* Each rank has half of a grid's blocks, whose names differ in a few evenly spaced digits. */
static void reduce_blocks(struct tt_comm *comm)
{
    enum { SIDE = 12 };
    struct tt_set *records = tt_set_create();
    char name[64];
    for (int shift = 1; shift <= 8; shift++)
        for (int i = comm->rank; i < SIDE * SIDE * SIDE; i += 2) {
            snprintf(name, sizeof name, "%.*s_%03d_%03d_%03d.field", shift, "/scratch", i % SIDE,
                     i / SIDE % SIDE, i / SIDE / SIDE);
            add_file(records, comm->rank, name, (struct file){.bytes = 1000});
        }
    if (comm->rank)
        add_file(records, comm->rank, "biggest", (struct file){.bytes = 1001});
    /* These two differ in their lengths as in their first letters. */
    add_file(records, comm->rank, comm->rank ? "2000000000" : "30000000000", (struct file){0});
    struct tt_set *result = tt_reduce(comm, records);
    digest = comm->rank ? digest : result;
    tt_set_append(body, records);
    tt_set_destroy(records);
}

static void similar_names_stay_apart(void **state)
{
    (void)state;
    run_comm(2, reduce_blocks);
    assert_non_null(view(TELLTALE_RECORD_BY_NAME, "biggest"));
    for (size_t i = 0; i < body->tables->count; i++)
        assert_true(body->tables->records[i]->rank >= 0);
}

static void traffic_grows_with_the_logarithm(void **state)
{
    (void)state;
    with_hosts = false;
    struct load small = run(32);
    size_t digest_memory = digest->memory;
    struct load large = run(32 * 32);
    assert_true(large.messages <= 2 * small.messages && large.bytes <= 2 * small.bytes);
    /* Its records are as many; the texts of its sets of ranks pile up, once for each level. */
    assert_true(digest->memory <= 2 * digest_memory);
}

enum { HEAVY_FILES = 50000 }; /* about 14 MiB, so that no two such ranks fit into a group */

static void gather_heavy_ranks(struct tt_comm *comm)
{
    struct tt_set *records = tt_set_create();
    char name[32];
    for (int i = 0; i < (comm->rank % 3 ? 1 : HEAVY_FILES); i++) {
        snprintf(name, sizeof name, "file %d", i);
        add_file(records, comm->rank, name, (struct file){.bytes = i});
    }
    gather(comm, records);
}

static void a_group_over_its_memory_still_has_one_writer(void **state)
{
    (void)state;
    run_comm(GROUP, gather_heavy_ranks);
    assert_int_equal(body->tables->count, 3 * HEAVY_FILES + 5);
    for (size_t i = 1; i < body->tables->count; i++)
        assert_true(body->tables->records[i - 1]->rank <= body->tables->records[i]->rank);
}

static void groups_are_bounded_and_few(void **state)
{
    (void)state;
    enum { KIB = 1 << 10 };
    assert_int_equal(tt_group_size(100000, 256, 30 * KIB), 256);
    assert_int_equal(tt_group_size(100000, 256, 1024 * KIB), 16);
    assert_int_equal(tt_group_size(100000, 256, 9000 * KIB), 1);
    assert_int_equal(tt_group_size(64, 256, 16 * KIB), 64);
    assert_int_equal(tt_group_size(64, 256, 1024 * KIB), 4);
    assert_int_equal(tt_group_size(2, 256, 1024 * KIB), 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(any_number_of_ranks),
        cmocka_unit_test(a_failed_rank_fails_the_digest_and_blocks_nobody),
        cmocka_unit_test(a_group_over_its_memory_still_has_one_writer),
        cmocka_unit_test(groups_are_bounded_and_few),
        cmocka_unit_test(similar_names_stay_apart),
        cmocka_unit_test(traffic_grows_with_the_logarithm),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
