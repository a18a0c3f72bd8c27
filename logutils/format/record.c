/* Reading a record's values: the part of <telltale/log.h> that the runtime shares. */
#include <math.h>
#include <string.h>

#include "logutils/format/schema.h"

static enum telltale_type type_of(const struct telltale_record *record, int column)
{
    return record->schema->columns[column].counter->type;
}

static bool has_column(const struct telltale_record *record, int column)
{
    return record && column >= 0 && (uint32_t)column < record->schema->column_count;
}

uint64_t telltale_record_id(const struct telltale_record *record)
{
    return record->foreign_id ? record->foreign_id
                              : tt_hash(TT_HASH_START, record->name, strlen(record->name));
}

bool telltale_record_available(const struct telltale_record *record, int column)
{
    if (!has_column(record, column))
        return false;
    return type_of(record, column) == TELLTALE_TEXT
               ? record->values[column].text != NULL
               : record->values[column].integer != TELLTALE_UNAVAILABLE;
}

bool telltale_record_estimated(const struct telltale_record *record, int column)
{
    if (!telltale_record_available(record, column))
        return false;
    int flag = record->schema->columns[column].estimated_if;
    return telltale_record_available(record, flag) && record->values[flag].integer != 0;
}

static double number_of(enum telltale_type type, union telltale_value value)
{
    if (value.integer == TELLTALE_UNAVAILABLE)
        return NAN;
    switch (type) {
    case TELLTALE_REAL:
        return value.real;
    case TELLTALE_DURATION:
    case TELLTALE_TIMESTAMP:
        return (double)value.integer / 1e9;
    case TELLTALE_ID:
        return (double)value.id;
    case TELLTALE_TEXT:
        return NAN;
    default:
        return (double)value.integer;
    }
}

double telltale_record_number(const struct telltale_record *record, int column)
{
    return has_column(record, column) ? number_of(type_of(record, column), record->values[column])
                                      : NAN;
}

int64_t telltale_record_integer(const struct telltale_record *record, int column)
{
    bool whole = telltale_record_available(record, column) &&
                 type_of(record, column) != TELLTALE_TEXT &&
                 type_of(record, column) != TELLTALE_REAL;
    return whole ? record->values[column].integer : TELLTALE_UNAVAILABLE;
}

const char *telltale_record_text(const struct telltale_record *record, int column)
{
    bool text =
        telltale_record_available(record, column) && type_of(record, column) == TELLTALE_TEXT;
    return text ? record->values[column].text : NULL;
}

double telltale_record_role(const struct telltale_record *record, enum telltale_role role)
{
    if (!record)
        return NAN;
    const struct tt_schema *schema = tt_schema_of(record->schema);
    double sum = 0;
    bool found = false;
    TT_EACH_LISTED (index, schema, TT_ROLE_RULES) {
        const struct tt_rule *rule = &schema->rules[*index];
        if (rule->counter.role == role) {
            sum += number_of(rule->counter.type, record->values[rule->column]);
            found = true;
        }
    }
    return found ? sum : NAN;
}

bool telltale_record_spread(const struct telltale_record *record, int column,
                            struct telltale_spread *spread)
{
    if (!has_column(record, column))
        return false;
    const struct tt_rule *rule = tt_column_rule(record->schema, column);
    int first = rule->spread;
    if (first < 0 || !record->processes || !telltale_record_available(record, first))
        return false;
    int sum = rule->counter.merge == TELLTALE_MERGE_SUM ? column : first + TT_SPREAD_SUM;
    *spread = (struct telltale_spread){
        .least = telltale_record_number(record, first + TT_SPREAD_LEAST),
        .mean = telltale_record_number(record, sum) / record->processes,
        .greatest = telltale_record_number(record, first + TT_SPREAD_GREATEST),
        .least_rank = (int32_t)record->values[first + TT_SPREAD_LEAST_RANK].integer,
        .greatest_rank = (int32_t)record->values[first + TT_SPREAD_GREATEST_RANK].integer,
    };
    return !isnan(spread->mean);
}
