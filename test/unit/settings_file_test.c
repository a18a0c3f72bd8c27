/* Settings files as people save them, and their rules. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "runtime/common/base/bytes.h"
#include "runtime/common/settings/settings.h"

static struct tt_subject subject;

static struct tt_subject describe(void)
{
    return subject;
}

static int reset(void **state)
{
    (void)state;
    subject = (struct tt_subject){"/opt/my apps/lmp_mpi", 64};
    clearenv();
    return setenv("USER", "alice", 1);
}

static void offer_file(const char *variable, const char *bytes, size_t size)
{
    int fd = memfd_create("settings", 0);
    assert_int_equal(write(fd, bytes, size), size);
    char path[32];
    snprintf(path, sizeof path, "/proc/self/fd/%d", fd);
    setenv(variable, path, 1);
}

static void load(const char *site)
{
    offer_file("TELLTALE_SITE_CONFIG", site, strlen(site));
    tt_settings_load_for(describe);
}

static void assert_two_mebibytes_and_a_folder(void)
{
    assert_null(tt_settings_complaint(0));
    assert_true(tt_settings.memory.number == 2097152);
    assert_string_equal(tt_settings.log_dir.text, "/site/job logs");
}

static void reads_every_usual_spelling(void **state)
{
    (void)state;
    static const char *const files[] = {
        "TELLTALE_MEMORY = 2M\n[user alice]\nTELLTALE_LOG_DIR = /site/job logs\n",
        "TELLTALE_MEMORY = 2M\r\n[user alice]\r\nTELLTALE_LOG_DIR = /site/job logs\r\n",
        "TELLTALE_MEMORY = 2M\r[user alice]\rTELLTALE_LOG_DIR = /site/job logs",
        "\xef\xbb\xbf[user alice]\nTELLTALE_MEMORY=2097152\nTELLTALE_LOG_DIR=/site/job logs",
        "TELLTALE_MEMORY = \"2 MiB\"\n[user \"alice\"]\nTELLTALE_LOG_DIR = '/site/job logs'\n",
        "memory = 2mb\n[ USER = alice ]\nTelltale_Log_Dir = \"/site/job logs\" # “mine”\n",
        "export TELLTALE_MEMORY=2048K # enough\n[user: alice] # her\nLOG_DIR=/site/job logs \n",
        "\n\t MEMORY\t=\t2.0 M\n; a remark\n  [user\talice]\nLOG_DIR = /site/job logs\n\n",
    };
    for (size_t i = 0; i < TT_COUNT(files); i++) {
        load(files[i]);
        assert_two_mebibytes_and_a_folder();
    }
}

static void names_utf16(void **state)
{
    (void)state;
    static const uint16_t file[] = u"\ufeffMEMORY=2M\r\n[ranks 64]\r\nLOG_DIR=/site/job logs\r\n";
    offer_file("TELLTALE_SITE_CONFIG", (const char *)file, sizeof file - sizeof *file);
    tt_settings_load_for(describe);
    assert_non_null(strstr(tt_settings_complaint(0), "is UTF-16 or binary; save it as UTF-8"));
    assert_string_equal(tt_settings.memory.origin, "default");
}

static void names_typography_and_skips_its_line_or_rule(void **state)
{
    (void)state;
    static const char *const files[] = {
        "MEMORY = 2M\nLOG_DIR = “/site/job logs”\n",
        "MEMORY = 2M\nLOG_DIR =\xc2\xa0/site\n",
        "MEMORY = 2M\n[not user ‘alice’]\nLOG_DIR = /site\n",
        "MEMORY = 2M\n\xc2\xa0[user bob]\nLOG_DIR = /site\n",
    };
    for (size_t i = 0; i < TT_COUNT(files); i++) {
        load(files[i]);
        assert_non_null(strstr(tt_settings_complaint(0), "line 2: expected plain quotes"));
        assert_true(tt_settings.memory.number == 2097152);
        assert_string_equal(tt_settings.log_dir.origin, "default");
    }
}

static void assert_rules(const char *const *rules, bool sound, bool expected)
{
    for (; *rules; rules++) {
        bool holds;
        if (!tt_rule_evaluate(*rules, &subject, &holds) != sound || holds != expected)
            fail_msg("[%s]", *rules);
    }
}
#define ASSERT_RULES(sound, holds, ...) \
    assert_rules((const char *const[]){__VA_ARGS__, NULL}, sound, holds)

static void rules_ask_for_user_executable_and_size(void **state)
{
    (void)state;
    char by_id[32], by_other_id[32];
    snprintf(by_id, sizeof by_id, "user %u", getuid());
    snprintf(by_other_id, sizeof by_other_id, "user %u", getuid() + 1U);
    ASSERT_RULES(true, true, "all", by_id, "user bob, alice", "user al*", "not user bob",
                 "executable lmp*", "executable a.out lmp_mpi", "executable /opt/*",
                 "executable '/opt/my apps/lmp_mpi'", "ranks 64", "ranks 1, 64-128", "ranks 2-64",
                 "ranks>=64", "ranks > 63", "ranks <= 64", "ranks<65", "ranks = 64",
                 "user alice and ranks >= 2 AND not executable python*");
    ASSERT_RULES(true, false, by_other_id, "user Alice", "user ali", "not user bob alice",
                 "user 'and'", "executable lmp", "executable opt*", "executable /usr/*",
                 "ranks 65-128", "ranks 2-63", "ranks > 64", "ranks < 64", "ranks >= 65",
                 "user alice and ranks 1", "ranks 1 and user alice");
}

static void no_condition_holds_for_what_is_unknown(void **state)
{
    (void)state;
    subject = (struct tt_subject){NULL, -1};
    unsetenv("USER");
    ASSERT_RULES(true, false, "ranks < 4", "not ranks < 4", "executable *", "not executable x",
                 "user *", "not user bob");
}

static void senseless_rules_are_refused(void **state)
{
    (void)state;
    ASSERT_RULES(false, false, "", "users alice", "user", "not", "user alice and", "all user bob",
                 "user alice or ranks 64", "user alice ranks 64", "user != bob", "user 'alice",
                 "user alice ''", "user > 5", "ranks many", "ranks 64k", "ranks 128-2", "ranks >",
                 "ranks <> 2", "ranks >= 1,024", "ranks 1,024", "ranks 2-", "ranks -2",
                 "ranks < 99999999999999999999");
}

static void later_lines_files_and_the_environment_win(void **state)
{
    (void)state;
    static const char user[] = "WRITER = posix\n";
    offer_file("TELLTALE_CONFIG", user, strlen(user));
    setenv("TELLTALE_VERBOSE", "0", 1);
    load("MEMORY = 1M\n[ranks >= 64]\nMEMORY = 2M\nWRITER = spool\nVERBOSE = 1\n"
         "[all]\nSERIAL = 1\n[user bob]\nMEMORY = 3M\n");
    assert_null(tt_settings_complaint(0));
    assert_true(tt_settings.memory.number == 2097152);
    assert_string_equal(tt_setting_rule(&tt_settings.memory), "ranks >= 64");
    assert_string_equal(tt_settings.writer.text, "posix");
    assert_true(tt_settings.verbose.number == 0 && tt_settings.serial.number == 1);
    assert_null(tt_setting_rule(&tt_settings.serial));
}

static void what_follows_a_broken_rule_applies_to_nobody(void **state)
{
    (void)state;
    static const char *const files[] = {"\n[usr bob]\nDISABLE = 1\n", "\n[user bob\nDISABLE = 1\n",
                                        "\n[user=bob\nDISABLE = 1\n"};
    for (size_t i = 0; i < TT_COUNT(files); i++) {
        load(files[i]);
        assert_true(tt_settings.disable.number == 0);
        assert_non_null(strstr(tt_settings_complaint(0), "line 2: expected"));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup(reads_every_usual_spelling, reset),
        cmocka_unit_test_setup(names_utf16, reset),
        cmocka_unit_test_setup(names_typography_and_skips_its_line_or_rule, reset),
        cmocka_unit_test_setup(rules_ask_for_user_executable_and_size, reset),
        cmocka_unit_test_setup(no_condition_holds_for_what_is_unknown, reset),
        cmocka_unit_test_setup(senseless_rules_are_refused, reset),
        cmocka_unit_test_setup(later_lines_files_and_the_environment_win, reset),
        cmocka_unit_test_setup(what_follows_a_broken_rule_applies_to_nobody, reset),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
