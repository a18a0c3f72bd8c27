/* The reduction's first round. For each table that is shared or has digest names, a plan holds a
 * table of candidates, which is named after that table's key. */
#include "logutils/format/plan.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "logutils/format/digest.h"
#include "logutils/format/merge.h"

/* A name that is heavy over the run but on no few ranks must outlast the pruning on its way up. */
enum { SPARE_FACTOR = 8 };

static const struct telltale_counter plan_counters[] = {
    [TT_PLAN_TIME] = {.name = "time", .type = TELLTALE_REAL},
    [TT_PLAN_BYTES] = {.name = "bytes", .type = TELLTALE_REAL},
    [TT_PLAN_SHARED] = {.name = "shared", .merge = TELLTALE_MERGE_MAX},
    [TT_PLAN_HEAVY] = {.name = "heavy", .merge = TELLTALE_MERGE_MAX},
};

struct key_text {
    char digits[17];
};

static struct key_text key_text(const struct tt_schema *schema)
{
    struct key_text text;
    snprintf(text.digits, sizeof text.digits, "%016" PRIx64, schema->key);
    return text;
}

struct tt_table *tt_plan_candidates(const struct tt_set *plan, const struct tt_schema *schema)
{
    return tt_set_find_named(plan, "plan", key_text(schema).digits, false);
}

static double weight(const struct telltale_record *record, enum telltale_role role)
{
    double value = telltale_record_role(record, role);
    return isnan(value) ? 0 : value;
}

static void add_candidates(struct tt_table *candidates, struct tt_table *table)
{
    tt_table_sort_by_rank(table);
    for (size_t i = 0; i < table->count; i++) {
        const struct telltale_record *record = table->records[i];
        if (record->kind != TELLTALE_RECORD_PLAIN)
            continue;
        struct telltale_record *candidate = tt_table_find(candidates, record->kind, record->name);
        if (candidate && candidate->rank != record->rank)
            candidate->processes += record->processes;
        else if (!candidate && (candidate = tt_table_add(candidates, record->name)))
            candidate->processes = record->processes;
        if (!candidate)
            return;
        candidate->rank = record->rank;
        candidate->values[TT_PLAN_TIME].real += weight(record, TELLTALE_ROLE_TIME);
        candidate->values[TT_PLAN_BYTES].real +=
            weight(record, TELLTALE_ROLE_BYTES_OUT) + weight(record, TELLTALE_ROLE_BYTES_IN);
    }
}

struct tt_set *tt_plan_create(struct tt_set *records)
{
    struct tt_set *plan = records ? tt_set_create() : NULL;
    for (struct tt_table *table = plan ? records->tables : NULL; table; table = table->next) {
        const struct telltale_schema *source = &table->schema->public;
        if (source->scope == TELLTALE_SCOPE_RUN || !table->count ||
            !(source->flags & TELLTALE_SHARED || source->digest_names))
            continue;
        struct key_text key = key_text(table->schema);
        const struct telltale_table description = {
            .name = key.digits,
            TELLTALE_COUNTERS(plan_counters),
            .flags = source->flags & TELLTALE_EVENTS ? 0 : source->flags & TELLTALE_SHARED,
            .digest_names = source->digest_names,
        };
        struct tt_schema *schema = tt_schema_create("plan", 0, &description, NULL);
        add_candidates(tt_set_table(plan, schema), table);
        tt_schema_release(schema);
    }
    return plan;
}

void tt_plan_fold(struct tt_set *plan, const struct tt_set *other)
{
    tt_summary_fold(plan, other);
}

static bool outweighs(const struct telltale_record *one, const struct telltale_record *other,
                      int column)
{
    if (one->values[column].real != other->values[column].real)
        return one->values[column].real > other->values[column].real;
    if (one->processes != other->processes)
        return one->processes > other->processes;
    return strcmp(one->name, other->name) < 0;
}

/* Fills `best` with the heaviest few, in order. Most candidates fall at the first comparison. */
static void choose(const struct tt_table *candidates, int column, struct telltale_record **best,
                   size_t wanted)
{
    for (size_t i = 0, used = 0; i < candidates->count; i++) {
        struct telltale_record *candidate = candidates->records[i];
        if (used == wanted && !outweighs(candidate, best[used - 1], column))
            continue;
        used += used < wanted;
        size_t low = 0;
        for (size_t high = used - 1; low < high;) {
            size_t middle = (low + high) / 2;
            if (outweighs(candidate, best[middle], column))
                high = middle;
            else
                low = middle + 1;
        }
        memmove(best + low + 1, best + low, (used - 1 - low) * sizeof(void *));
        best[low] = candidate;
    }
}

/* Takes the names with most time and with most bytes by turns. */
static void mark_heaviest(struct tt_table *candidates, size_t wanted)
{
    for (size_t i = 0; i < candidates->count; i++)
        candidates->records[i]->values[TT_PLAN_HEAVY].integer = candidates->count <= wanted;
    if (candidates->count <= wanted || !wanted)
        return;
    struct telltale_record **best = calloc(2 * wanted, sizeof(void *));
    if (!best) {
        candidates->set->failed = true;
        return;
    }
    choose(candidates, TT_PLAN_TIME, best, wanted);
    choose(candidates, TT_PLAN_BYTES, best + wanted, wanted);
    for (size_t turn = 0, marked = 0; marked < wanted; turn++) {
        int64_t *heavy = &best[turn % 2 * wanted + turn / 2]->values[TT_PLAN_HEAVY].integer;
        marked += !*heavy;
        *heavy = true;
    }
    free(best);
}

void tt_plan_prune(struct tt_set *plan, uint32_t processes, bool final)
{
    for (struct tt_table *table = plan ? plan->tables : NULL; table; table = table->next) {
        const struct telltale_schema *schema = &table->schema->public;
        /* A process that is alone shares nothing. */
        bool sharing = schema->flags & TELLTALE_SHARED && processes > (final ? 1 : 0);
        mark_heaviest(table, (size_t)schema->digest_names * (final ? 1 : SPARE_FACTOR));
        for (size_t i = 0; i < table->count; i++) {
            struct telltale_record *candidate = table->records[i];
            bool shared = sharing && candidate->processes == processes;
            candidate->values[TT_PLAN_SHARED].integer = shared;
            if (final)
                candidate->values[TT_PLAN_TIME].real = candidate->values[TT_PLAN_BYTES].real = 0;
            if (!shared && !candidate->values[TT_PLAN_HEAVY].integer)
                table->records[i] = NULL;
        }
        tt_table_compact(table);
    }
}
