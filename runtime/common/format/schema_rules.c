#include "runtime/common/format/schema_rules.h"

#include <stdlib.h>

#include "runtime/common/base/bytes.h"
#include "runtime/common/base/error.h"
#include "runtime/common/base/index.h"
#include "runtime/common/base/words.h"

_Static_assert(TT_MOST_COLUMNS <= UINT16_MAX, "a rule's sources have 16 bits");

/* ---- References ---- */

static bool has_name(const void *rule, const void *word)
{
    return tt_word_is(*(const struct tt_word *)word, ((const struct tt_rule *)rule)->counter.name);
}

static uint64_t hash_word(struct tt_word word)
{
    uint64_t hash = tt_hash(TT_HASH_START, word.start, word.length);
    return hash ^ hash >> 32;
}

static const struct tt_rule *find_rule(const struct tt_index *names, struct tt_word word)
{
    return tt_index_find(names, hash_word(word), has_name, &word);
}

static bool is_single_number(const struct telltale_counter *counter)
{
    return counter->length == 1 && counter->type != TELLTALE_TEXT;
}

static const char *resolve_of(const struct tt_index *names, struct tt_rule *rule)
{
    const char *list = rule->counter.of;
    struct tt_word word;
    for (size_t i = 0; tt_next_word(&list, &word); i++) {
        const struct tt_rule *other = find_rule(names, word);
        if (!other || other == rule || i == TT_COUNT(rule->of))
            return "`of` must name other counters of the table";
        rule->of[i] = (int32_t)other->column;
    }
    return NULL;
}

static const char *resolve_from(const struct tt_index *names, struct tt_rule *rule)
{
    const char *list = rule->counter.from;
    if (list && rule->counter.length != 1)
        return "an array takes no `from`";
    if (list && strcmp(list, "rank") == 0) {
        rule->from_rank = true;
        return NULL;
    }
    for (struct tt_word word; tt_next_word(&list, &word);) {
        const struct tt_rule *other = find_rule(names, word);
        if (!other || !is_single_number(&other->counter) || other->counter.from ||
            rule->counter.type == TELLTALE_TEXT || rule->source_count == TT_MOST_SOURCES)
            return "`from` must name at most 8 single numbers that the module sets";
        rule->sources[rule->source_count++] = (uint16_t)other->column;
    }
    return NULL;
}

static const char *resolve_estimate(const struct tt_index *names, struct tt_schema *schema,
                                    const struct tt_rule *rule)
{
    const char *name = rule->counter.estimated_if;
    if (!name)
        return NULL;
    const struct tt_rule *other = find_rule(names, (struct tt_word){name, strlen(name)});
    if (!other || !is_single_number(&other->counter))
        return "`estimated_if` must name a single number";
    struct telltale_column *columns = (struct telltale_column *)schema->public.columns;
    for (uint32_t i = 0; i < rule->counter.length; i++)
        columns[rule->column + i].estimated_if = (int32_t)other->column;
    return NULL;
}

/* ---- Checks ---- */

static bool refers_to(const struct tt_schema *schema, int32_t column, enum telltale_type type,
                      uint32_t length)
{
    const struct telltale_counter *other =
        column < 0 ? NULL : schema->public.columns[column].counter;
    return other && other->type == type && other->length == length &&
           other->merge == TELLTALE_MERGE_COMPANION;
}

static const char *check_rule(const struct tt_schema *schema, const struct tt_rule *rule)
{
    const struct telltale_counter *counter = &rule->counter;
    bool text = counter->type == TELLTALE_TEXT;
    bool whole = counter->type == TELLTALE_INTEGER || counter->type == TELLTALE_DURATION;
    switch (counter->merge) {
    case TELLTALE_MERGE_FIRST:
        return NULL;
    case TELLTALE_MERGE_COMPANION:
        return rule->of[0] < 0 ? "a companion needs `of`" : NULL;
    case TELLTALE_MERGE_RANKS:
        return text && rule->from_rank ? NULL : "a set of ranks is a text from \"rank\"";
    case TELLTALE_MERGE_VARIANCE:
        return counter->type == TELLTALE_REAL && rule->source_count
                   ? NULL
                   : "a variance is a real, and needs `from`";
    case TELLTALE_MERGE_TOP:
        return whole && counter->length <= TT_MOST_TOP &&
                       refers_to(schema, rule->of[0], TELLTALE_INTEGER, counter->length)
                   ? NULL
                   : "top values are at most 64 integers, whose counts are a companion array";
    case TELLTALE_MERGE_BINS:
        return whole && refers_to(schema, rule->of[0], TELLTALE_TIMESTAMP, 1) &&
                       refers_to(schema, rule->of[1], TELLTALE_DURATION, 1)
                   ? NULL
                   : "bins are integers or durations, whose start and width are companions";
    case TELLTALE_MERGE_SUM:
    case TELLTALE_MERGE_MIN:
    case TELLTALE_MERGE_MAX:
    case TELLTALE_MERGE_MIN_NONZERO:
    case TELLTALE_MERGE_OR:
        return text ? "its rule cannot merge a text" : NULL;
    }
    return NULL; /* a later version's rule: the merged value is unavailable */
}

static bool index_names(struct tt_index *names, struct tt_schema *schema,
                        struct telltale_error *error)
{
    for (uint32_t i = 0; i < schema->rule_count; i++) {
        struct tt_rule *rule = &schema->rules[i];
        struct tt_word name = {rule->counter.name, strlen(rule->counter.name)};
        if (find_rule(names, name))
            return tt_fail(error, TELLTALE_DAMAGED, "counter %s is declared twice", name.start);
        if (!tt_index_add(names, hash_word(name), rule))
            return tt_fail_memory(error);
    }
    return true;
}

static bool is_group(const struct telltale_counter *counter)
{
    return counter->type == TELLTALE_TEXT &&
           (counter->role == TELLTALE_ROLE_GROUP || counter->role == TELLTALE_ROLE_MOUNT);
}

bool tt_resolve_rules(struct tt_schema *schema, struct telltale_error *error)
{
    struct tt_index names = {0};
    bool sound = index_names(&names, schema, error);
    schema->group_column = -1;
    for (uint32_t i = 0; sound && i < schema->rule_count; i++) {
        struct tt_rule *rule = &schema->rules[i];
        rule->of[0] = rule->of[1] = rule->spread = -1;
        const char *fault = resolve_of(&names, rule);
        fault = fault ? fault : resolve_from(&names, rule);
        fault = fault ? fault : resolve_estimate(&names, schema, rule);
        fault = fault ? fault : check_rule(schema, rule);
        if (fault)
            sound = tt_fail(error, TELLTALE_DAMAGED, "counter %s: %s", rule->counter.name, fault);
        if (schema->group_column < 0 && is_group(&rule->counter))
            schema->group_column = (int32_t)rule->column;
    }
    tt_index_free(&names);
    return sound;
}

/* ---- Spreads ---- */

static const struct {
    const char *suffix;
    enum telltale_merge merge;
} spread_columns[] = {
    [TT_SPREAD_LEAST] = {".least", TELLTALE_MERGE_MIN},
    [TT_SPREAD_LEAST_RANK] = {".least_rank", TELLTALE_MERGE_COMPANION},
    [TT_SPREAD_GREATEST] = {".greatest", TELLTALE_MERGE_MAX},
    [TT_SPREAD_GREATEST_RANK] = {".greatest_rank", TELLTALE_MERGE_COMPANION},
    [TT_SPREAD_SUM] = {".sum", TELLTALE_MERGE_SUM},
};
enum { LONGEST_SUFFIX = sizeof ".greatest_rank" };

static uint32_t spread_width(const struct telltale_counter *counter)
{
    if (counter->role == TELLTALE_ROLE_NONE || !is_single_number(counter))
        return 0;
    return counter->merge == TELLTALE_MERGE_SUM ? TT_SPREAD_SUM : TT_SPREAD_SUM + 1;
}

static struct tt_rule spread_rule(const struct tt_rule *subject, uint32_t part, const char *name)
{
    struct tt_rule rule = {
        .counter = {.name = name, .help = "", .merge = spread_columns[part].merge, .length = 1},
        .column = (uint32_t)subject->spread + part,
        .of = {-1, -1},
        .spread = -1,
    };
    if (rule.counter.merge == TELLTALE_MERGE_COMPANION) {
        rule.counter.unit = TELLTALE_UNIT_RANK;
        rule.of[0] = (int32_t)rule.column - 1;
        rule.from_rank = true;
    } else {
        rule.counter.type = subject->counter.type;
        rule.counter.unit = subject->counter.unit;
        rule.sources[rule.source_count++] = (uint16_t)subject->column;
    }
    return rule;
}

bool tt_add_spread_rules(struct tt_schema *digest)
{
    const struct tt_schema *base = digest->base;
    size_t added = 0, name_bytes = 0;
    for (uint32_t i = 0; i < base->rule_count; i++) {
        const struct telltale_counter *counter = &base->rules[i].counter;
        added += spread_width(counter);
        name_bytes += spread_width(counter) * (strlen(counter->name) + LONGEST_SUFFIX);
    }
    size_t column_count = base->public.column_count + added;
    struct telltale_column *columns = malloc(column_count * sizeof *columns + name_bytes);
    digest->public.columns = columns;
    digest->rules = malloc((base->rule_count + added) * sizeof *digest->rules);
    if (!columns || !digest->rules)
        return false;

    char *names = (char *)(columns + column_count);
    for (uint32_t i = 0; i < base->rule_count; i++) {
        struct tt_rule *subject = &digest->rules[i];
        *subject = base->rules[i];
        for (uint32_t at = subject->column; at < subject->column + subject->counter.length; at++) {
            columns[at] = base->public.columns[at];
            columns[at].counter = &subject->counter;
        }
        if (spread_width(&subject->counter))
            subject->spread = (int32_t)digest->public.column_count;
        for (uint32_t part = 0; part < spread_width(&subject->counter); part++) {
            struct tt_rule *rule = &digest->rules[digest->rule_count++];
            *rule = spread_rule(subject, part, names);
            columns[digest->public.column_count++] = (struct telltale_column){
                names, &rule->counter, 0, columns[subject->column].estimated_if};
            names = stpcpy(stpcpy(names, subject->counter.name), spread_columns[part].suffix) + 1;
        }
    }
    return true;
}

/* ---- Lists ---- */

/* A bit for each list. */
static unsigned lists_of(const struct tt_rule *rule)
{
    const struct telltale_counter *counter = &rule->counter;
    bool whole = counter->type != TELLTALE_REAL;
    bool sum = whole && counter->merge == TELLTALE_MERGE_SUM;
    bool max = whole && counter->merge == TELLTALE_MERGE_MAX;
    bool min_nonzero = whole && counter->merge == TELLTALE_MERGE_MIN_NONZERO;
    bool dependent =
        counter->merge == TELLTALE_MERGE_COMPANION || counter->merge == TELLTALE_MERGE_VARIANCE;
    bool weighs = counter->role == TELLTALE_ROLE_TIME || counter->role == TELLTALE_ROLE_BYTES_OUT ||
                  counter->role == TELLTALE_ROLE_BYTES_IN;
    const bool listed[TT_LISTS] = {
        [TT_SUM_COLUMNS] = sum,
        [TT_MAX_COLUMNS] = max,
        [TT_MIN_NONZERO_COLUMNS] = min_nonzero,
        [TT_TEXT_COLUMNS] = counter->type == TELLTALE_TEXT,
        [TT_TIME_COLUMNS] =
            counter->type == TELLTALE_DURATION || counter->type == TELLTALE_TIMESTAMP,
        [TT_DEPENDENT_RULES] = dependent,
        [TT_OTHER_RULES] = !sum && !max && !min_nonzero && !dependent,
        [TT_SEEDED_RULES] = rule->from_rank || rule->source_count,
        [TT_ROLE_RULES] = counter->role != TELLTALE_ROLE_NONE && counter->length == 1,
        [TT_WEIGHT_RULES] = weighs && counter->length == 1,
    };
    unsigned lists = 0;
    for (int kind = 0; kind < TT_LISTS; kind++)
        lists |= (unsigned)listed[kind] << kind;
    return lists;
}

/* The first lists are of columns, and the others of rules. */
static size_t entries_for(const struct tt_rule *rule, int kind)
{
    if (!(rule->lists & 1U << kind))
        return 0;
    return kind < TT_DEPENDENT_RULES ? rule->counter.length : 1;
}

bool tt_make_lists(struct tt_schema *schema)
{
    size_t entries = 0;
    for (struct tt_rule *rule = schema->rules; rule < schema->rules + schema->rule_count; rule++) {
        rule->lists = (uint16_t)lists_of(rule);
        for (int kind = 0; rule->lists >> kind; kind++)
            entries += entries_for(rule, kind);
    }
    uint32_t *next = malloc((entries + 1) * sizeof *next);
    if (!next)
        return false;
    for (int kind = 0; kind < TT_LISTS; kind++) {
        schema->lists[kind].first = next;
        for (uint32_t i = 0; i < schema->rule_count; i++) {
            const struct tt_rule *rule = &schema->rules[i];
            for (uint32_t at = 0; at < entries_for(rule, kind); at++)
                *next++ = kind < TT_DEPENDENT_RULES ? rule->column + at : i;
        }
        schema->lists[kind].end = next;
    }
    return true;
}
