/* The states in which a signal may find the loader's lock, set by hand. */
#include "modules/lib/stacks/loader_lock.c" /* NOLINT(bugprone-suspicious-include) */

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

static void it_is_the_lock_that_dl_iterate_phdr_takes(void **state)
{
    (void)state;
    assert_null(tt_loader_lock_find());
    assert_int_equal(dl_iterate_phdr(read_depth, lock), 1);
    assert_true(tt_loader_lock());
    assert_int_equal(dl_iterate_phdr(read_depth, lock), 2);
    tt_loader_unlock();
    assert_int_equal(lock->__data.__lock, 0);
}

/* Nesting there would end by releasing the lock under the interrupted thread. */
static void it_is_refused_in_the_middle_of_its_release(void **state)
{
    (void)state;
    assert_null(tt_loader_lock_find());
    assert_true(tt_loader_lock());
    lock->__data.__count = 0;
    bool taken = tt_loader_lock();
    lock->__data.__count = 1;
    tt_loader_unlock();
    assert_false(taken);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(it_is_the_lock_that_dl_iterate_phdr_takes),
        cmocka_unit_test(it_is_refused_in_the_middle_of_its_release),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
