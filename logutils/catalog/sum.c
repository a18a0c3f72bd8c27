#include "logutils/catalog/sum.h"

#include "runtime/common/format/wide.h"

struct sum {
    tt_int128 integers;
    double reals, rounding; /* the second is what rounding has taken from the first */
    int64_t values, real_values;
};

/* SQLite aligns its memory to only 8 bytes. */
typedef struct sum loose_sum __attribute__((aligned(8)));

/* Neumaier's summation, so that a huge run does not swallow many small ones. */
static void add_real(loose_sum *sum, double real)
{
    double next = sum->reals + real;
    if (isfinite(next))
        sum->rounding +=
            fabs(sum->reals) > fabs(real) ? (sum->reals - next) + real : (real - next) + sum->reals;
    sum->reals = next;
}

static void change(sqlite3_context *context, sqlite3_value *value, int sign)
{
    int type = sqlite3_value_numeric_type(value);
    loose_sum *sum = type == SQLITE_NULL ? NULL : sqlite3_aggregate_context(context, sizeof *sum);
    if (!sum)
        return;
    sum->values += sign;
    if (type == SQLITE_INTEGER) {
        sum->integers += sign * (tt_int128)sqlite3_value_int64(value);
    } else {
        sum->real_values += sign;
        add_real(sum, sign * sqlite3_value_double(value));
    }
}

static void add_row(sqlite3_context *context, int count, sqlite3_value **arguments)
{
    (void)count;
    change(context, arguments[0], 1);
}

/* For a row that leaves a window. */
static void remove_row(sqlite3_context *context, int count, sqlite3_value **arguments)
{
    (void)count;
    change(context, arguments[0], -1);
}

static void give_result(sqlite3_context *context)
{
    const loose_sum *sum = sqlite3_aggregate_context(context, 0);
    if (!sum || !sum->values)
        return;
    if (!sum->real_values && sum->integers >= INT64_MIN && sum->integers <= INT64_MAX)
        sqlite3_result_int64(context, (int64_t)sum->integers);
    else
        sqlite3_result_double(context, (double)sum->integers + (sum->reals + sum->rounding));
}

void tt_replace_sum(sqlite3 *db)
{
    sqlite3_create_window_function(db, "sum", 1, SQLITE_UTF8 | SQLITE_DETERMINISTIC, NULL, add_row,
                                   give_result, give_result, remove_row, NULL);
}
