/* What the unit tests of the log format share: cmocka, and a table that uses every merge rule. */
#ifndef TT_TEST_RECORDS_H
#define TT_TEST_RECORDS_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "runtime/common/format/set.h"

/* clang-format off */
#define FILE_COUNTERS(X) \
    X(bytes, INTEGER, "BYTES", BYTES, SUM, "", .role = TELLTALE_ROLE_BYTES_OUT) \
    X(time, DURATION, "TIME", SECONDS, SUM, "", .role = TELLTALE_ROLE_TIME, .estimated_if = "FLAGS") \
    X(real, REAL, "REAL", NONE, SUM, "") \
    X(least, INTEGER, "LEAST", NONE, MIN, "") \
    X(first_time, TIMESTAMP, "FIRST_TIME", SECONDS, MIN_NONZERO, "") \
    X(longest, DURATION, "LONGEST", SECONDS, MAX, "", .role = TELLTALE_ROLE_HEADLINE) \
    X(its_size, INTEGER, "ITS_SIZE", BYTES, COMPANION, "", .of = "LONGEST") \
    X(flags, INTEGER, "FLAGS", NONE, OR, "") \
    X(mount, TEXT, "MOUNT", NONE, FIRST, "", .role = TELLTALE_ROLE_MOUNT) \
    X(top[3], INTEGER, "TOP*", BYTES, TOP, "", .of = "TOP*_COUNT", .labels = "1 2 3") \
    X(counts[3], INTEGER, "TOP*_COUNT", COUNT, COMPANION, "", .of = "TOP*", .labels = "1 2 3") \
    X(bins[4], INTEGER, "BIN_*", BYTES, BINS, "", .of = "START WIDTH") \
    X(start, TIMESTAMP, "START", SECONDS, COMPANION, "", .of = "BIN_*") \
    X(width, DURATION, "WIDTH", SECONDS, COMPANION, "", .of = "BIN_*") \
    X(slowest, DURATION, "SLOWEST", SECONDS, MAX, "", .from = "TIME") \
    X(slowest_rank, INTEGER, "SLOWEST_RANK", RANK, COMPANION, "", .of = "SLOWEST", .from = "rank") \
    X(variance, REAL, "VARIANCE", NONE, VARIANCE, "", .from = "BYTES") \
    X(ranks, TEXT, "RANKS", NONE, RANKS, "", .from = "rank")
struct file { FILE_COUNTERS(TELLTALE_FIELD) };
/* clang-format on */

static inline struct tt_schema *file_schema(void)
{
    static const struct telltale_counter counters[] = {FILE_COUNTERS(TELLTALE_ROW)};
    static const struct telltale_table table = {"files", "", TELLTALE_COUNTERS(counters),
                                                .flags = TELLTALE_SHARED | TELLTALE_BY_HOST,
                                                .digest_names = 2};
    static struct tt_schema *schema;
    return schema ? schema : (schema = tt_schema_create("TEST", 1, &table, NULL));
}

static inline struct file file_of(const struct telltale_record *record)
{
    struct file file;
    assert_non_null(record);
    __builtin_memcpy(&file, record->values, sizeof file);
    return file;
}

static inline const char *text_of(const struct telltale_record *record, const char *counter)
{
    return telltale_record_text(record, telltale_schema_column(record->schema, counter));
}

/* The record lies on the mount "/m". */
static inline struct telltale_record *add_file(struct tt_set *set, int rank, const char *name,
                                               struct file file)
{
    struct telltale_record *record = tt_table_add(tt_set_table(set, file_schema()), name);
    record->rank = rank;
    __builtin_memcpy(record->values, &file, sizeof file);
    record->values[telltale_schema_column(record->schema, "MOUNT")].text = tt_set_text(set, "/m");
    return record;
}

/* xorshift64: the same numbers everywhere. */
static inline uint64_t next_random(uint64_t *state)
{
    *state ^= *state << 13;
    *state ^= *state >> 7;
    return *state ^= *state << 17;
}

#endif
