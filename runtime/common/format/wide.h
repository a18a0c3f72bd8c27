/* Sums of any size. Over a million ranks, nanoseconds, bytes and cycles pass 64 bits.
 *
 * An integer or duration that does not fit into its cell is "wide": the cell then holds
 * TELLTALE_UNAVAILABLE, and the record's `wide` array has the number. So code that looks at the
 * cell alone never sees a wrong value, but only these functions see every right one. */
#ifndef TT_WIDE_H
#define TT_WIDE_H

#include <math.h>

#include <telltale/log.h>

struct tt_set;

/* Compare these with the usual operators, once TT_UNKNOWN has been ruled out. */
__extension__ typedef __int128 tt_int128;
/* What an unavailable cell reads as. TELLTALE_UNAVAILABLE is an ordinary number in this type. */
#define TT_UNKNOWN ((tt_int128)INT64_MAX << 64 | UINT64_MAX)

static inline bool tt_may_be_wide(enum telltale_type type)
{
    return type == TELLTALE_INTEGER || type == TELLTALE_DURATION;
}

static inline bool tt_fits_cell(tt_int128 value)
{
    return value >= INT64_MIN && value < TELLTALE_UNAVAILABLE;
}

static inline bool tt_is_wide(tt_int128 value)
{
    return !tt_fits_cell(value) && value != TT_UNKNOWN;
}

/* From a number that may be TELLTALE_UNAVAILABLE. */
static inline tt_int128 tt_widen(int64_t value)
{
    return value == TELLTALE_UNAVAILABLE ? TT_UNKNOWN : value;
}

static inline tt_int128 tt_from_halves(struct telltale_wide halves)
{
    return halves.high * ((tt_int128)1 << 64) + halves.low;
}

static inline struct telltale_wide tt_to_halves(tt_int128 value)
{
    return (struct telltale_wide){.low = (uint64_t)value, .high = (int64_t)(value >> 64)};
}

static inline double tt_to_double(tt_int128 value)
{
    return value == TT_UNKNOWN ? NAN : (double)value;
}

/* Unknown if either is, or if numbers from a damaged file overflow. */
static inline tt_int128 tt_sum(tt_int128 one, tt_int128 other)
{
    tt_int128 sum;
    bool known = one != TT_UNKNOWN && other != TT_UNKNOWN;
    return known && !__builtin_add_overflow(one, other, &sum) ? sum : TT_UNKNOWN;
}

/* The value in a column that the record has. Of a real, id or text, it gives the cell's bits. */
static inline tt_int128 tt_cell(const struct telltale_record *record, uint32_t column)
{
    int64_t cell = record->values[column].integer;
    if (__builtin_expect(cell != TELLTALE_UNAVAILABLE, 1))
        return cell;
    tt_int128 wide = record->wide ? tt_from_halves(record->wide[column]) : 0;
    return wide ? wide : TT_UNKNOWN;
}

/* telltale_record_integer at any size: it also takes NULL, -1 and columns of other types. */
tt_int128 tt_record_whole(const struct telltale_record *record, int column);

/* The slow path of tt_set_cell. */
void tt_set_any_cell(struct tt_set *set, struct telltale_record *record, uint32_t column,
                     tt_int128 value);

/* The rest change a record of `set`, whose memory holds the wide values; with no set, those become
 * unavailable. Never write a sum's cell directly, since its wide value would stay behind. */
static inline void tt_set_cell(struct tt_set *set, struct telltale_record *record, uint32_t column,
                               tt_int128 value)
{
    if (__builtin_expect(tt_fits_cell(value) && !record->wide, 1))
        record->values[column].integer = (int64_t)value;
    else
        tt_set_any_cell(set, record, column, value);
}

/* Both are exact, so one undoes the other. An unknown amount makes the cell unavailable. */
static inline void tt_add(struct tt_set *set, struct telltale_record *record, uint32_t column,
                          tt_int128 amount)
{
    tt_set_cell(set, record, column, tt_sum(tt_cell(record, column), amount));
}

void tt_subtract(struct tt_set *set, struct telltale_record *record, uint32_t column,
                 tt_int128 amount);

bool tt_has_wide_values(const struct tt_set *set);

#endif
