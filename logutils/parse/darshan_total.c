/* darshan-parser's fold of a module's records into one that starts as zeros. */
#include "logutils/parse/darshan_total.h"

#include <stdlib.h>

#include "logutils/darshan/layout.h"
#include "logutils/darshan/modules.h"
#include "logutils/format/merge.h"

struct tt_darshan_total {
    const struct tt_schema *schema;
    const struct tt_darshan_layout *layout;
    int64_t origin;
    uint64_t records, first_id;
    bool several_files;
    union telltale_value *offered; /* a record's values, with its own as the fastest and slowest */
    union telltale_value values[];
};

bool tt_darshan_is_totalled(const struct telltale_schema *table)
{
    const struct tt_darshan_module *module = tt_darshan_module_named(table->module);
    return module && module->layout && module->layout->totalled;
}

struct tt_darshan_total *tt_darshan_total_create(const struct telltale_schema *table,
                                                 int64_t origin)
{
    struct tt_darshan_total *total =
        calloc(1, sizeof *total + 2 * sizeof *total->values * table->column_count);
    if (total) {
        total->schema = tt_schema_of(table);
        total->layout = tt_darshan_module_named(table->module)->layout;
        total->origin = origin;
        total->offered = total->values + table->column_count;
    }
    return total;
}

/* As Darshan stores it. */
static int64_t integer_of(union telltale_value value)
{
    return value.integer == TELLTALE_UNAVAILABLE ? -1 : value.integer;
}

static double real_of(union telltale_value value)
{
    return value.integer == TELLTALE_UNAVAILABLE ? -1 : value.real;
}

/* For the rules that choose: whether the offered value replaces the total's. */
static bool wins(const struct tt_darshan_total *total, uint32_t column)
{
    const struct telltale_counter *counter = total->schema->public.columns[column].counter;
    union telltale_value ours = total->values[column], theirs = total->offered[column];
    bool least = counter->merge != TELLTALE_MERGE_MAX;
    if (counter->merge == TELLTALE_MERGE_FIRST || (counter->from && total->records == 0))
        return true;
    if (counter->type == TELLTALE_REAL)
        return least ? real_of(theirs) < real_of(ours) : real_of(theirs) > real_of(ours);
    if (counter->type == TELLTALE_TIMESTAMP && integer_of(theirs) < total->origin)
        return false;
    return least ? !ours.integer || theirs.integer < ours.integer
                 : integer_of(theirs) > ours.integer;
}

static void add(struct tt_darshan_total *total, enum telltale_type type, uint32_t column)
{
    union telltale_value *sum = &total->values[column], part = total->offered[column];
    bool clamps = total->layout != &tt_darshan_mpiio && total->layout != &tt_darshan_stdio;
    if (type == TELLTALE_REAL) {
        sum->real += real_of(part);
        return;
    }
    sum->id += (uint64_t)integer_of(part);
    if (clamps && sum->integer < 0)
        sum->integer = -1;
}

static void add_commonest(struct tt_darshan_total *total, const struct tt_rule *rule)
{
    size_t length = rule->counter.length;
    union telltale_value *values = total->values + rule->column;
    union telltale_value *counts = total->values + rule->of[0];
    union telltale_value *new_values = total->offered + rule->column;
    const union telltale_value *new_counts = total->offered + rule->of[0];
    bool matched[TT_MOST_TOP] = {false};
    if (total->layout == &tt_darshan_mpiio && !new_values[0].integer)
        return;
    for (size_t i = 0; i < length; i++) {
        new_values[i].integer = integer_of(new_values[i]);
        for (size_t at = 0; at < length; at++) {
            if (values[at].integer == new_values[i].integer) {
                counts[at].id += (uint64_t)integer_of(new_counts[i]);
                matched[i] = true;
            }
        }
    }
    for (size_t i = 0; i < length; i++) {
        int64_t value = new_values[i].integer, count = integer_of(new_counts[i]);
        size_t at = 0;
        if (matched[i])
            continue;
        while (at < length && (counts[at].integer > count ||
                               (counts[at].integer == count && values[at].integer > value)))
            at++;
        if (!value || at == length)
            return;
        memmove(values + at + 1, values + at, (length - at - 1) * sizeof *values);
        memmove(counts + at + 1, counts + at, (length - at - 1) * sizeof *counts);
        values[at].integer = value;
        counts[at].integer = count;
    }
}

static void apply(struct tt_darshan_total *total, const struct tt_rule *rule, uint32_t column)
{
    enum telltale_merge merge = rule->counter.merge;
    if (merge == TELLTALE_MERGE_SUM)
        add(total, rule->counter.type, column);
    else if (merge == TELLTALE_MERGE_TOP && column == rule->column)
        add_commonest(total, rule);
    else if (merge <= TELLTALE_MERGE_FIRST && wins(total, column))
        total->values[column] = total->offered[column];
}

void tt_darshan_total_add(struct tt_darshan_total *total, const struct telltale_record *record)
{
    const struct tt_rule *rule, *end = total->schema->rules + total->schema->rule_count;
    struct telltale_record seeded = *record;
    seeded.values = memcpy(total->offered, record->values,
                           record->schema->column_count * sizeof *record->values);
    tt_merge_seed(NULL, &seeded);
    /* Companions go first, while their leaders are as they were. */
    for (rule = total->schema->rules; rule < end; rule++)
        if (rule->counter.merge == TELLTALE_MERGE_COMPANION && rule->counter.length == 1 &&
            rule->counter.type != TELLTALE_TEXT && wins(total, (uint32_t)rule->of[0]))
            total->values[rule->column] = total->offered[rule->column];
    for (rule = total->schema->rules; rule < end; rule++)
        for (uint32_t i = 0; rule->counter.type != TELLTALE_TEXT && i < rule->counter.length; i++)
            apply(total, rule, rule->column + i);
    if (total->records++ == 0)
        total->first_id = telltale_record_id(record);
    total->several_files |= telltale_record_id(record) != total->first_id;
}

const union telltale_value *tt_darshan_total_values(struct tt_darshan_total *total)
{
    const struct tt_rule *rule, *end = total->schema->rules + total->schema->rule_count;
    for (rule = total->schema->rules; total->several_files && rule < end; rule++)
        if (rule->counter.from)
            total->values[rule->column].integer = rule->counter.type == TELLTALE_INTEGER ? -1 : 0;
    return total->values;
}
