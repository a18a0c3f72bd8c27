#include "logutils/reader/wrapped_sums.h"

#include "runtime/common/format/wide.h"

#define WRAP ((tt_int128)1 << 64)

/* A plugin's sum can be negative, but one below this (104 days, or 8 PiB) has wrapped. */
#define MIN_PLAUSIBLE (-((tt_int128)1 << 53))

static bool is_sum(const struct telltale_counter *counter)
{
    return tt_may_be_wide(counter->type) &&
           (counter->merge == TELLTALE_MERGE_SUM || counter->merge == TELLTALE_MERGE_BINS);
}

/* `spread` is the first column of the spread of what was summed, or -1. */
static tt_int128 true_sum(const struct telltale_record *record, uint32_t column, int spread)
{
    tt_int128 sum = tt_cell(record, column);
    tt_int128 least = tt_record_whole(record, spread < 0 ? -1 : spread + TT_SPREAD_LEAST);
    tt_int128 greatest = tt_record_whole(record, spread < 0 ? -1 : spread + TT_SPREAD_GREATEST);
    if (!tt_fits_cell(sum))
        return sum;
    if (!tt_fits_cell(least) || !tt_fits_cell(greatest))
        return sum < MIN_PLAUSIBLE ? TT_UNKNOWN : sum;
    tt_int128 others = record->processes - 1;
    tt_int128 lowest = greatest + others * least, highest = least + others * greatest;
    if (sum >= lowest || highest < TELLTALE_UNAVAILABLE)
        return sum;
    sum += (lowest - sum + WRAP - 1) / WRAP * WRAP;
    return sum <= highest && sum + WRAP > highest ? sum : TT_UNKNOWN;
}

static bool repair(struct tt_set *set, struct telltale_record *record, uint32_t column, int spread)
{
    tt_int128 sum = true_sum(record, column, spread);
    bool wrapped = sum != tt_cell(record, column);
    if (wrapped)
        tt_set_cell(set, record, column, sum);
    return wrapped;
}

static bool repair_record(struct tt_set *set, struct telltale_record *record)
{
    const struct tt_schema *schema = tt_schema_of(record->schema);
    const struct tt_rule *end = schema->rules + (schema->base ? schema->base : schema)->rule_count;
    bool wrapped = false;
    for (const struct tt_rule *rule = schema->rules; rule < end; rule++) {
        const struct telltale_counter *counter = &rule->counter;
        if (is_sum(counter))
            for (uint32_t i = 0; i < counter->length; i++)
                wrapped |= repair(set, record, rule->column + i, rule->spread);
        else if (rule->spread >= 0 && tt_may_be_wide(counter->type))
            wrapped |= repair(set, record, (uint32_t)rule->spread + TT_SPREAD_SUM, rule->spread);
    }
    return wrapped;
}

bool tt_repair_wrapped_sums(const struct tt_table *table)
{
    bool wrapped = false;
    for (size_t i = 0; i < table->count; i++)
        if (table->records[i]->processes > 1)
            wrapped |= repair_record(table->set, table->records[i]);
    return wrapped;
}
