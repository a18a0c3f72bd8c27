#include "runtime/common/format/wide.h"

#include "runtime/common/format/set.h"

void tt_set_any_cell(struct tt_set *set, struct telltale_record *record, uint32_t column,
                     tt_int128 value)
{
    /* A sum of ids or timestamps is no amount, and wraps. */
    bool wide = tt_is_wide(value) && tt_may_be_wide(record->schema->columns[column].counter->type);
    record->values[column].integer =
        wide || value == TT_UNKNOWN ? TELLTALE_UNAVAILABLE : (int64_t)value;
    if (record->wide || (wide && set && tt_set_allocate_wide(set, record)))
        record->wide[column] = tt_to_halves(wide ? value : 0);
}

void tt_subtract(struct tt_set *set, struct telltale_record *record, uint32_t column,
                 tt_int128 amount)
{
    tt_int128 opposite;
    bool known = amount != TT_UNKNOWN && !__builtin_sub_overflow(0, amount, &opposite);
    tt_add(set, record, column, known ? opposite : TT_UNKNOWN);
}

bool tt_has_wide_values(const struct tt_set *set)
{
    for (const struct tt_table *table = set->tables; table; table = table->next)
        for (size_t i = 0; i < table->count; i++)
            for (uint32_t column = 0;
                 table->records[i]->wide && column < table->schema->public.column_count; column++)
                if (tt_is_wide(tt_cell(table->records[i], column)))
                    return true;
    return false;
}
