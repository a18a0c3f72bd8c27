/* Reading a record's values: the part of <telltale/log.h> that the runtime shares. */
#include <math.h>
#include <string.h>

#include "runtime/common/format/schema.h"
#include "runtime/common/format/wide.h"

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
               : tt_cell(record, (uint32_t)column) != TT_UNKNOWN;
}

bool telltale_record_estimated(const struct telltale_record *record, int column)
{
    if (!telltale_record_available(record, column))
        return false;
    int flag = record->schema->columns[column].estimated_if;
    return telltale_record_available(record, flag) && record->values[flag].integer != 0;
}

static double number_of(const struct telltale_record *record, int column)
{
    union telltale_value value = record->values[column];
    double whole = value.integer == TELLTALE_UNAVAILABLE
                       ? tt_to_double(tt_cell(record, (uint32_t)column))
                       : (double)value.integer;
    switch (type_of(record, column)) {
    case TELLTALE_REAL:
        return isnan(whole) ? NAN : value.real;
    case TELLTALE_DURATION:
    case TELLTALE_TIMESTAMP:
        return whole / 1e9;
    case TELLTALE_ID:
        return isnan(whole) ? NAN : (double)value.id;
    case TELLTALE_TEXT:
        return NAN;
    default:
        return whole;
    }
}

double telltale_record_number(const struct telltale_record *record, int column)
{
    return has_column(record, column) ? number_of(record, column) : NAN;
}

tt_int128 tt_record_whole(const struct telltale_record *record, int column)
{
    bool whole = has_column(record, column) && type_of(record, column) != TELLTALE_TEXT &&
                 type_of(record, column) != TELLTALE_REAL;
    return whole ? tt_cell(record, (uint32_t)column) : TT_UNKNOWN;
}

int64_t telltale_record_integer(const struct telltale_record *record, int column)
{
    tt_int128 whole = tt_record_whole(record, column);
    return tt_fits_cell(whole) ? (int64_t)whole : TELLTALE_UNAVAILABLE;
}

bool telltale_record_wide(const struct telltale_record *record, int column,
                          struct telltale_wide *value)
{
    tt_int128 whole = tt_record_whole(record, column);
    if (whole != TT_UNKNOWN)
        *value = tt_to_halves(whole);
    return whole != TT_UNKNOWN;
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
            sum += number_of(record, (int)rule->column);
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
