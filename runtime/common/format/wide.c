#include "runtime/common/format/wide.h"

#include <string.h>

#include "runtime/common/format/set.h"

static bool make_wide_array(struct tt_set *set, struct telltale_record *record)
{
    size_t size = record->schema->column_count * sizeof *record->wide;
    record->wide = tt_pool_allocate(set->pool, size);
    set->memory = tt_pool_size(set->pool);
    set->failed |= !record->wide;
    return record->wide && memset(record->wide, 0, size);
}

void tt_set_any_cell(struct tt_set *set, struct telltale_record *record, uint32_t column,
                     tt_int128 value)
{
    /* A sum of ids or timestamps is no amount, and wraps. */
    bool wide = tt_is_wide(value) && tt_may_be_wide(record->schema->columns[column].counter->type);
    record->values[column].integer =
        wide || value == TT_UNKNOWN ? TELLTALE_UNAVAILABLE : (int64_t)value;
    if (record->wide || (wide && set && make_wide_array(set, record)))
        record->wide[column] = tt_to_halves(wide ? value : 0);
}

void tt_subtract(struct tt_set *set, struct telltale_record *record, uint32_t column,
                 tt_int128 amount)
{
    tt_int128 opposite;
    bool known = amount != TT_UNKNOWN && !__builtin_sub_overflow(0, amount, &opposite);
    tt_add(set, record, column, known ? opposite : TT_UNKNOWN);
}

void tt_copy_wide(struct tt_set *set, struct telltale_record *copy,
                  const struct telltale_record *record)
{
    if (record->wide && make_wide_array(set, copy))
        memcpy(copy->wide, record->wide, record->schema->column_count * sizeof *copy->wide);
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
