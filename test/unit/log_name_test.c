/* A log finds a name in a folder where somebody has taken all that can be foreseen. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "runtime/common/format/log_path.h"

#define ENDING "0123456789ab" TT_LOG_SUFFIX
enum { TAKEN = 200 };

static const char *foreseen(const char *folder, int try)
{
    static char path[PATH_MAX];
    snprintf(path, sizeof path, try ? "%s/job_%d-" ENDING : "%s/job_%.0d" ENDING, folder, try);
    return path;
}

static void taken_names_are_left_alone(void **state)
{
    (void)state;
    char folder[] = "names.XXXXXX";
    assert_non_null(mkdtemp(folder));
    for (int try = 0; try < TAKEN; try++)
        assert_int_equal(symlink("elsewhere", foreseen(folder, try)), 0);

    static struct tt_log_path place;
    struct telltale_error error;
    snprintf(place.path, sizeof place.path, "%s", foreseen(folder, 0));
    memcpy(place.spare, place.path, sizeof place.spare);
    assert_int_equal(close(tt_log_path_create(&place, &error)), 0);
    assert_true(tt_log_path_publish(&place, &error));
    assert_string_equal(place.path + strlen(place.path) - strlen(ENDING), ENDING);

    struct stat status;
    assert_true(lstat(place.path, &status) == 0 && S_ISREG(status.st_mode));
    assert_int_equal(unlink(place.path), 0);
    for (int try = 0; try < TAKEN; try++)
        assert_int_equal(unlink(foreseen(folder, try)), 0);
    assert_int_equal(rmdir(folder), 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(taken_names_are_left_alone)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
