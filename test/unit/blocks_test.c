/* The heap module's tree of live blocks, against a plain array. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>

#include <cmocka.h>

#include "modules/heap/blocks.h"

enum { SLOTS = 500, SPACING = 64, SIZE = 40 };

static struct tt_block_node nodes[2 * SLOTS];

static void random_changes_agree_with_an_array(void **state)
{
    bool live[SLOTS] = {0};
    unsigned seed = 1;
    (void)state;
    tt_blocks_reset(nodes, 2 * SLOTS);
    for (int step = 0; step < 100000; step++) {
        size_t slot = (size_t)rand_r(&seed) % SLOTS;
        struct tt_block block = {.address = slot * SPACING, .size = SIZE, .birth = (int64_t)slot};
        assert_int_equal(tt_blocks_take(block.address, &block), live[slot]);
        assert_int_equal(block.birth, slot);
        if ((live[slot] = !live[slot]))
            assert_true(tt_blocks_add(&block));

        size_t address = (size_t)rand_r(&seed) % ((size_t)SLOTS * SPACING);
        const struct tt_block *found = tt_blocks_find(address);
        bool inside = live[address / SPACING] && address % SPACING < SIZE;
        assert_int_equal(found ? found->birth : -1, inside ? (int64_t)(address / SPACING) : -1);
    }
}

static void small_blocks_leave_room_for_large_ones(void **state)
{
    uintptr_t count = 0;
    (void)state;
    tt_blocks_reset(nodes, 81);
    while (tt_blocks_add(&(struct tt_block){.address = count << 16, .size = SIZE}))
        count++;
    assert_int_equal(count, 70);
    while (tt_blocks_add(&(struct tt_block){.address = count << 16, .size = TT_LARGE_BLOCK}))
        count++;
    assert_int_equal(count, 80);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(random_changes_agree_with_an_array),
        cmocka_unit_test(small_blocks_leave_room_for_large_ones),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
