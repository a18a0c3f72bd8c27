/* The columns of an accounting file, and the numbers in them. */
#ifndef TT_ACCOUNTING_FIELDS_H
#define TT_ACCOUNTING_FIELDS_H

#include <stdbool.h>

enum tt_field {
    TT_FIELD_ID,
    TT_FIELD_RAW_ID,
    TT_FIELD_CLUSTER,
    TT_FIELD_USER,
    TT_FIELD_ACCOUNT,
    TT_FIELD_NAME,
    TT_FIELD_STATE,
    TT_FIELD_START,
    TT_FIELD_END,
    TT_FIELD_CORES,
    TT_FIELD_SECONDS,
    TT_FIELD_ELAPSED,
    TT_FIELD_CORE_SECONDS,
    TT_FIELD_EXIT_CODE,
    TT_FIELDS
};

/* What a heading names, whatever its case and punctuation; or TT_FIELDS. */
enum tt_field tt_field_of_heading(const char *heading);
/* Whether a value is empty, or a word such as Unknown or N/A. */
bool tt_is_absent(const char *text);

/* These return NaN for what they cannot read. */
/* A whole number: 1024, 1,024, 1.024, 1 024, 1024.0, 1.024E+03, or sacct's 1K. */
double tt_read_count(const char *text);
/* Seconds, from [DAYS-]HOURS:MINUTES:SECONDS. */
double tt_read_elapsed(const char *text);

#endif
