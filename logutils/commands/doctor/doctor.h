/* The parts of `telltale doctor`. Each check prints its verdicts, one to a line. */
#ifndef TT_DOCTOR_H
#define TT_DOCTOR_H

#include <telltale/module.h>

enum tt_verdict {
    TT_OK,
    TT_NOTE,    /* worth knowing, though a job that ends normally leaves its log */
    TT_PROBLEM, /* a setting is wrong, or there will be no log */
};

void tt_verdict(enum tt_verdict verdict, const char *format, ...)
    __attribute__((format(printf, 2, 3)));
/* Where a setting got its value, with the rule if any. The text lasts until the next call. */
const char *tt_origin_of(const struct telltale_setting *setting);

void tt_check_log_folder(void);
void tt_check_spool_folder(void);
/* `path` is absolute, with no links. */
void tt_check_program(const char *path);
/* `launcher` is one simple shell command, which starts two ranks of the program after it. */
void tt_self_test(const char *launcher);

#endif
