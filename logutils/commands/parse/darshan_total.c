/* Folds a module's records into a total that starts as zeros, as darshan-parser does. */
#include "logutils/commands/parse/darshan_total.h"

#include <stdlib.h>

#include "logutils/reader/darshan/layout.h"
#include "logutils/reader/darshan/modules.h"
#include "logutils/util/message.h"
#include "runtime/common/merge/merge.h"

struct tt_darshan_total {
    const struct tt_schema *schema;
    const struct tt_darshan_layout *layout;
    int64_t origin;
    uint64_t records, first_id;
    bool several_files;
    struct tt_set *set; /* holds the next two */
    struct telltale_record *sum;
    struct telltale_record *current; /* the record being added, seeded for merging */
};

bool tt_darshan_is_totalled(const struct telltale_schema *table)
{
    const struct tt_darshan_module *module = tt_darshan_module_named(table->module);
    return module && module->layout && module->layout->totalled;
}

struct tt_darshan_total *tt_darshan_total_create(const struct telltale_schema *table,
                                                 int64_t origin)
{
    struct tt_darshan_total *total = tt_check_alloc(malloc(sizeof *total));
    *total = (struct tt_darshan_total){
        .schema = tt_schema_of(table),
        .layout = tt_darshan_module_named(table->module)->layout,
        .origin = origin,
        .set = tt_set_create(),
    };
    struct tt_table *records = tt_set_table(total->set, tt_schema_of(table));
    total->sum = tt_check_alloc(tt_table_add(records, "sum"));
    total->current = tt_check_alloc(tt_table_add(records, "current"));
    return total;
}

void tt_darshan_total_destroy(struct tt_darshan_total *total)
{
    tt_set_destroy(total->set);
    free(total);
}

/* Gives -1 for unavailable, as Darshan stores it. */
static tt_int128 integer_of(const struct telltale_record *record, uint32_t column)
{
    tt_int128 value = tt_cell(record, column);
    return value == TT_UNKNOWN ? -1 : value;
}

static double real_of(union telltale_value value)
{
    return value.integer == TELLTALE_UNAVAILABLE ? -1 : value.real;
}

/* For the merge rules MIN, MAX and FIRST: whether the current value replaces the total's. */
static bool replaces_total(const struct tt_darshan_total *total, uint32_t column)
{
    const struct telltale_counter *counter = total->schema->public.columns[column].counter;
    bool least = counter->merge != TELLTALE_MERGE_MAX;
    if (counter->merge == TELLTALE_MERGE_FIRST || (counter->from && total->records == 0))
        return true;
    if (counter->type == TELLTALE_REAL) {
        double ours = real_of(total->sum->values[column]);
        double theirs = real_of(total->current->values[column]);
        return least ? theirs < ours : theirs > ours;
    }
    tt_int128 ours = tt_cell(total->sum, column), theirs = integer_of(total->current, column);
    if (counter->type == TELLTALE_TIMESTAMP && theirs < total->origin)
        return false;
    return least ? !ours || tt_cell(total->current, column) < ours : theirs > ours;
}

static void take(struct tt_darshan_total *total, uint32_t column)
{
    tt_set_cell(total->set, total->sum, column, tt_cell(total->current, column));
}

static void add(struct tt_darshan_total *total, enum telltale_type type, uint32_t column)
{
    bool clamps = total->layout != &tt_darshan_mpiio && total->layout != &tt_darshan_stdio;
    if (type == TELLTALE_REAL) {
        total->sum->values[column].real += real_of(total->current->values[column]);
        return;
    }
    tt_int128 sum = tt_sum(tt_cell(total->sum, column), integer_of(total->current, column));
    tt_set_cell(total->set, total->sum, column, clamps && sum < 0 ? -1 : sum);
}

/* Moves the array's elements from `at` on back by one, and drops the last. */
static void insert(struct tt_darshan_total *total, const struct tt_rule *array, uint32_t at,
                   tt_int128 value)
{
    for (uint32_t column = array->column + array->counter.length - 1; column > array->column + at;
         column--)
        tt_set_cell(total->set, total->sum, column, tt_cell(total->sum, column - 1));
    tt_set_cell(total->set, total->sum, array->column + at, value);
}

static void add_commonest(struct tt_darshan_total *total, const struct tt_rule *rule)
{
    struct telltale_record *sum = total->sum;
    uint32_t length = rule->counter.length, values = rule->column, counts = (uint32_t)rule->of[0];
    bool matched[TT_MOST_TOP] = {false};
    if (total->layout == &tt_darshan_mpiio && !integer_of(total->current, values))
        return;
    for (uint32_t i = 0; i < length; i++) {
        for (uint32_t at = 0; at < length; at++) {
            if (tt_cell(sum, values + at) == integer_of(total->current, values + i)) {
                tt_add(total->set, sum, counts + at, integer_of(total->current, counts + i));
                matched[i] = true;
            }
        }
    }
    for (uint32_t i = 0; i < length; i++) {
        tt_int128 value = integer_of(total->current, values + i);
        tt_int128 count = integer_of(total->current, counts + i);
        uint32_t at = 0;
        if (matched[i])
            continue;
        while (at < length &&
               (tt_cell(sum, counts + at) > count ||
                (tt_cell(sum, counts + at) == count && tt_cell(sum, values + at) > value)))
            at++;
        if (!value || at == length)
            return;
        insert(total, rule, at, value);
        insert(total, tt_column_rule(sum->schema, rule->of[0]), at, count);
    }
}

static void apply(struct tt_darshan_total *total, const struct tt_rule *rule, uint32_t column)
{
    enum telltale_merge merge = rule->counter.merge;
    if (merge == TELLTALE_MERGE_SUM)
        add(total, rule->counter.type, column);
    else if (merge == TELLTALE_MERGE_TOP && column == rule->column)
        add_commonest(total, rule);
    else if (merge <= TELLTALE_MERGE_FIRST && replaces_total(total, column))
        take(total, column);
}

void tt_darshan_total_add(struct tt_darshan_total *total, const struct telltale_record *record)
{
    const struct tt_rule *rule, *end = total->schema->rules + total->schema->rule_count;
    for (uint32_t column = 0; column < record->schema->column_count; column++)
        tt_set_cell(total->set, total->current, column, tt_cell(record, column));
    total->current->rank = record->rank;
    tt_merge_seed(total->set, total->current);
    /* Companion counters go first, before the counters that decide them are updated. */
    for (rule = total->schema->rules; rule < end; rule++)
        if (rule->counter.merge == TELLTALE_MERGE_COMPANION && rule->counter.length == 1 &&
            rule->counter.type != TELLTALE_TEXT && replaces_total(total, (uint32_t)rule->of[0]))
            take(total, rule->column);
    for (rule = total->schema->rules; rule < end; rule++)
        for (uint32_t i = 0; rule->counter.type != TELLTALE_TEXT && i < rule->counter.length; i++)
            apply(total, rule, rule->column + i);
    if (total->records++ == 0)
        total->first_id = telltale_record_id(record);
    total->several_files |= telltale_record_id(record) != total->first_id;
}

const struct telltale_record *tt_darshan_total_record(struct tt_darshan_total *total)
{
    const struct tt_rule *rule, *end = total->schema->rules + total->schema->rule_count;
    for (rule = total->schema->rules; total->several_files && rule < end; rule++)
        if (rule->counter.from)
            tt_set_cell(total->set, total->sum, rule->column,
                        rule->counter.type == TELLTALE_INTEGER ? -1 : 0);
    return tt_check_alloc(total->set->failed ? NULL : total->sum);
}
