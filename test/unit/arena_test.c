/* The arena, in memory and backed by a file. */
#include <pthread.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>

#include <cmocka.h>

#include "runtime/core/arena.h"
#include "runtime/core/budget.h"
#include "runtime/core/lock.h"
#include "runtime/core/system_calls.h"

enum { BUDGET = 1 << 20, POOL = BUDGET - BUDGET / 8, MODULE = 1, CACHE_LINE = 64 };
enum { THREADS = 4, ENTRIES_PER_THREAD = 5000 };
/* Entries that fill many pages, and so make a file grow several times. */
enum { MANY = 20000 };

struct numbered {
    struct tt_entry entry;
    uint64_t number;
};

static char path[32];
static int fd;

static int create(void **state)
{
    (void)state;
    fd = mkstemp(strcpy(path, "/tmp/arena_test.XXXXXX"));
    return fd < 0 || !tt_arena_create(BUDGET);
}

static int destroy(void **state)
{
    (void)state;
    close(fd);
    unlink(path);
    return !tt_arena_detach();
}

static struct numbered *add(uint64_t number)
{
    struct numbered *made = tt_arena_add(MODULE, sizeof *made, false);
    if (made) {
        made->number = number;
        tt_arena_finish(&made->entry, TT_ENTRY_RECORD);
    }
    return made;
}

static void add_range(uint64_t first, uint64_t count)
{
    for (uint64_t number = first; number < first + count; number++)
        assert_non_null(add(number));
}

/* The arena has the entries from 0 up to the count, in that order, and no others. */
static void assert_holds(uint64_t count)
{
    uint64_t seen = 0;
    for (struct numbered *each = NULL; (each = tt_arena_next(each, TT_ENTRY_RECORD));)
        assert_int_equal(each->number, seen++);
    assert_int_equal(seen, count);
}

static bool attach(bool alone)
{
    tt_lock();
    bool attached = tt_arena_attach(fd, path, alone);
    tt_unlock();
    return attached;
}

static uint64_t number_in_file(const struct numbered *entry)
{
    struct numbered copy;
    assert_int_equal(pread(fd, &copy, sizeof copy, tt_arena_offset(entry)), sizeof copy);
    return copy.number;
}

static void assert_file_is_the_arena(void)
{
    static uint8_t contents[BUDGET];
    assert_int_equal(pread(fd, contents, tt_arena_size(), 0), tt_arena_size());
    assert_memory_equal(contents, tt_arena.base, tt_arena_size());
}

/* ---- In memory ---- */

static void entries_follow_the_header_on_8_byte_boundaries(void **state)
{
    static const uint8_t zeros[16];
    size_t start = sizeof(struct tt_spool_header);
    (void)state;
    assert_int_equal(tt_arena_size(), start);
    struct tt_entry *first = tt_arena_add(MODULE, 17, false);
    struct tt_entry *second = tt_arena_add(MODULE, 8, false);
    assert_ptr_equal(first, tt_arena_at((uint32_t)start));
    assert_int_equal(first->size, 24);
    assert_memory_equal(first + 1, zeros, sizeof zeros);
    assert_int_equal(tt_arena_offset(second), start + 24);
    assert_int_equal(tt_arena_size(), start + 32);
}

static void an_entry_apart_shares_no_cache_line(void **state)
{
    (void)state;
    for (int before = 0; before < 8; before++) {
        uint8_t *apart = tt_arena_add(MODULE, CACHE_LINE + 1, true);
        assert_int_equal((uintptr_t)apart % CACHE_LINE, 0);
        assert_ptr_equal(tt_arena_add(MODULE, 8 + 8 * (size_t)before, false),
                         apart + 2 * CACHE_LINE);
    }
}

static void a_walk_passes_over_padding_other_kinds_and_unfinished_entries(void **state)
{
    (void)state;
    assert_holds(0);
    add(0);
    tt_arena_add(MODULE, 40, false);
    struct tt_entry *name = tt_arena_add(MODULE, 40, true);
    tt_arena_finish(name, TT_ENTRY_NAME);
    add(1);
    assert_holds(2);
    assert_ptr_equal(tt_arena_next(NULL, TT_ENTRY_NAME), name);
    assert_null(tt_arena_next(name, TT_ENTRY_NAME));
}

static void a_spent_budget_refuses_modules_and_not_the_reserve(void **state)
{
    (void)state;
    assert_null(tt_arena_add(MODULE, (size_t)UINT32_MAX + 9, false));
    assert_null(tt_arena_allocate_private(MODULE, SIZE_MAX));
    add_range(0, POOL / sizeof(struct numbered));
    assert_null(add(0));
    assert_null(tt_arena_allocate_private(MODULE, 1));
    assert_non_null(tt_arena_add(TT_RESERVE, 100, false));
    assert_holds(POOL / sizeof(struct numbered));
}

/* Alternating small and aligned entries waste the most. */
static void entries_never_reach_private_memory(void **state)
{
    static const int payers[] = {MODULE, TT_RESERVE};
    (void)state;
    uint8_t *lowest = tt_arena_allocate_private(MODULE, 1);
    assert_int_equal((uintptr_t)lowest % CACHE_LINE, 0);
    assert_ptr_equal(tt_arena_allocate_private(MODULE, CACHE_LINE + 1), lowest - 2 * CACHE_LINE);
    lowest -= 2 * CACHE_LINE;
    for (size_t i = 0; i < 2; i++)
        while (tt_arena_add(payers[i], 8, true) && tt_arena_add(payers[i], 8, false))
            continue;
    uint8_t *end = tt_arena.base + tt_arena_size();
    assert_true(tt_arena_size() > TT_BUDGET_SLACK && end <= lowest);
    assert_true(tt_arena_is_allocated_private(lowest));
    assert_false(tt_arena_is_allocated_private(end - 1));
}

/* ---- In a file ---- */

static void the_file_grows_with_the_entries(void **state)
{
    (void)state;
    struct numbered *early = add(0);
    assert_true(attach(true));
    add_range(1, MANY);
    assert_holds(MANY + 1);
    early->number = 7;
    assert_file_is_the_arena();
    assert_int_equal(tt_arena_header()->copied_size, 0);
    assert_int_equal(tt_arena_header()->flags, 0);
}

static void with_other_threads_early_entries_are_copied_and_later_ones_live(void **state)
{
    (void)state;
    struct numbered *early = add(1);
    assert_true(attach(false));
    assert_int_equal(tt_arena_header()->copied_size, sysconf(_SC_PAGESIZE));
    struct numbered *late = add(2);
    early->number = 3;
    assert_int_equal(number_in_file(early), 1);
    assert_int_equal(number_in_file(late), 2);
    tt_arena_update_copy();
    assert_file_is_the_arena();
}

static void a_file_that_cannot_grow_says_so_and_loses_nothing_in_memory(void **state)
{
    struct tt_spool_header header;
    (void)state;
    assert_true(attach(true));
    tt_arena_set_path(NULL);
    add_range(0, MANY);
    assert_holds(MANY);
    assert_int_equal(pread(fd, &header, sizeof header, 0), sizeof header);
    assert_int_equal(header.flags, TT_SPOOL_FULL);
}

static void growing_ahead_makes_room_for_a_process_that_loses_the_file(void **state)
{
    (void)state;
    assert_true(attach(true));
    tt_arena_grow_ahead();
    tt_arena_set_path(NULL);
    add_range(0, MANY / 2);
    assert_file_is_the_arena();
    assert_int_equal(tt_arena_header()->flags, 0);
}

/* Passing the limit would raise SIGXFSZ, and end this test. */
static void a_limit_on_file_sizes_leaves_the_arena_in_memory(void **state)
{
    struct rlimit old;
    (void)state;
    add(0);
    getrlimit(RLIMIT_FSIZE, &old);
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){100, old.rlim_max});
    bool attached = attach(false);
    setrlimit(RLIMIT_FSIZE, &old);
    assert_false(attached);
    add_range(1, MANY);
    assert_holds(MANY + 1);
    assert_int_equal(tt_arena_header()->copied_size, 0);
    assert_int_equal(lseek(fd, 0, SEEK_END), 0);
}

static void a_forked_child_that_detaches_leaves_its_parents_file_alone(void **state)
{
    int status = -1;
    (void)state;
    assert_true(attach(true));
    struct numbered *first = add(0);
    add_range(1, MANY);
    pid_t child = fork();
    if (child == 0) {
        bool is_copy = tt_arena_detach() && first[MANY].number == MANY;
        first->number = 7;
        _exit(is_copy && add(8) ? 0 : 1);
    }
    assert_int_equal(waitpid(child, &status, 0), child);
    assert_int_equal(status, 0);
    assert_holds(MANY + 1);
    assert_int_equal(first[MANY + 1].number, 0);
}

static void *add_from(void *first)
{
    for (uint64_t i = 0; i < ENTRIES_PER_THREAD; i++)
        add((uintptr_t)first + i);
    return NULL;
}

static void threads_lose_no_entry_while_the_file_is_attached_and_grows(void **state)
{
    static bool seen[THREADS * ENTRIES_PER_THREAD];
    pthread_t threads[THREADS];
    size_t count = 0;
    (void)state;
    for (uintptr_t i = 0; i < THREADS; i++)
        assert_int_equal(
            pthread_create(&threads[i], NULL, add_from, (void *)(i * ENTRIES_PER_THREAD)), 0);
    bool attached = attach(false);
    for (int i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
    assert_true(attached);
    for (struct numbered *each = NULL; (each = tt_arena_next(each, TT_ENTRY_RECORD)); count++) {
        assert_true(each->number < sizeof seen && !seen[each->number]);
        seen[each->number] = true;
    }
    assert_int_equal(count, THREADS * ENTRIES_PER_THREAD);
    tt_arena_update_copy();
    assert_file_is_the_arena();
}

#define ARENA_TEST(function) cmocka_unit_test_setup_teardown(function, create, destroy)

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(entries_follow_the_header_on_8_byte_boundaries),
        ARENA_TEST(an_entry_apart_shares_no_cache_line),
        ARENA_TEST(a_walk_passes_over_padding_other_kinds_and_unfinished_entries),
        ARENA_TEST(a_spent_budget_refuses_modules_and_not_the_reserve),
        ARENA_TEST(entries_never_reach_private_memory),
        ARENA_TEST(the_file_grows_with_the_entries),
        ARENA_TEST(with_other_threads_early_entries_are_copied_and_later_ones_live),
        ARENA_TEST(a_file_that_cannot_grow_says_so_and_loses_nothing_in_memory),
        ARENA_TEST(growing_ahead_makes_room_for_a_process_that_loses_the_file),
        ARENA_TEST(a_limit_on_file_sizes_leaves_the_arena_in_memory),
        ARENA_TEST(a_forked_child_that_detaches_leaves_its_parents_file_alone),
        ARENA_TEST(threads_lose_no_entry_while_the_file_is_attached_and_grows),
    };
    tt_calls_inherit(); /* until then the core makes no system call */
    return cmocka_run_group_tests(tests, NULL, NULL);
}
