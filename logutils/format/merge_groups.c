#include "logutils/format/merge_groups.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* ---- Top values ---- */

struct tally {
    int64_t value, count;
};

static size_t add_tallies(struct tally *tallies, size_t used, const struct tt_rule *rule,
                          const union telltale_value *values)
{
    for (uint32_t i = 0; values && i < rule->counter.length; i++) {
        struct tally tally = {values[rule->column + i].integer, values[rule->of[0] + i].integer};
        if (tally.count <= 0 || tally.count == TELLTALE_UNAVAILABLE)
            continue;
        size_t at = 0;
        while (at < used && tallies[at].value != tally.value)
            at++;
        if (at < used)
            tally.count = tt_add(tally.count, tallies[at].count);
        else
            used++;
        /* The more frequent first, and of two as frequent the larger. */
        for (;
             at > 0 && (tallies[at - 1].count != tally.count ? tallies[at - 1].count < tally.count
                                                             : tallies[at - 1].value < tally.value);
             at--)
            tallies[at] = tallies[at - 1];
        tallies[at] = tally;
    }
    return used;
}

void tt_merge_top(const struct tt_rule *rule, union telltale_value *into,
                  const union telltale_value *from)
{
    struct tally tallies[2 * TT_MOST_TOP];
    size_t used = add_tallies(tallies, add_tallies(tallies, 0, rule, into), rule, from);
    for (uint32_t i = 0; used && i < rule->counter.length; i++) {
        into[rule->column + i].integer = i < used ? tallies[i].value : 0;
        into[rule->of[0] + i].integer = i < used ? tallies[i].count : 0;
    }
}

/* ---- Time bins ---- */

__extension__ typedef __int128 wide;

struct axis {
    int64_t start, width;
};

static bool shares_axis(const struct tt_rule *rule, const struct tt_rule *other)
{
    return other->counter.merge == TELLTALE_MERGE_BINS && other->of[0] == rule->of[0] &&
           other->of[1] == rule->of[1];
}

static struct axis axis_of(const struct tt_rule *rule, const union telltale_value *values)
{
    return (struct axis){values[rule->of[0]].integer, values[rule->of[1]].integer};
}

static bool is_sound(struct axis axis)
{
    return axis.start >= 0 && axis.start != TELLTALE_UNAVAILABLE && axis.width > 0 &&
           axis.width <= INT64_MAX / TT_MOST_COLUMNS;
}

/* Doubles the width until the array's last bin with contents starts within the axis. The part of
 * that bin that sticks out goes to the axis's last bin: otherwise records that start a moment
 * apart would double it at every merge. */
static void cover(struct axis *axis, const struct tt_rule *rule, const union telltale_value *values)
{
    uint32_t last = rule->counter.length - 1;
    while (last > 0 && !values[rule->column + last].integer)
        last--;
    struct axis own = axis_of(rule, values);
    wide reach = (wide)own.start - axis->start + (wide)last * own.width;
    while (reach >= (wide)rule->counter.length * axis->width && axis->width <= INT64_MAX / 2)
        axis->width *= 2;
}

/* Adds the array to bins that are at least as wide, in proportion to the overlap. */
static void rebin(int64_t *bins, struct axis axis, const struct tt_rule *rule,
                  const union telltale_value *values)
{
    struct axis own = axis_of(rule, values);
    uint32_t last = rule->counter.length - 1;
    bool aligned = own.start == axis.start && own.width == axis.width;
    for (uint32_t i = 0; aligned && i <= last; i++)
        bins[i] = tt_add(bins[i], values[rule->column + i].integer);
    for (uint32_t i = 0; !aligned && i <= last; i++) {
        int64_t amount = values[rule->column + i].integer;
        if (!amount)
            continue;
        wide start = (wide)own.start - axis.start + (wide)i * own.width;
        wide bin = start / axis.width, beyond = start + own.width - (bin + 1) * axis.width;
        if (bin >= last) {
            bin = last;
        } else if (beyond > 0 && amount != TELLTALE_UNAVAILABLE) {
            int64_t share = (int64_t)(amount * beyond / own.width);
            bins[bin + 1] = tt_add(bins[bin + 1], share);
            amount -= share;
        }
        bins[bin] = tt_add(bins[bin], amount);
    }
}

void tt_merge_bins(struct tt_set *set, const struct tt_schema *schema, const struct tt_rule *rule,
                   union telltale_value *into, const union telltale_value *from)
{
    const struct tt_rule *each = schema->rules, *end = each + schema->rule_count;
    while (!shares_axis(rule, each))
        each++;
    struct axis ours = axis_of(rule, into), theirs = axis_of(rule, from), axis = theirs;
    if (each != rule || !is_sound(theirs))
        return;
    bool both = is_sound(ours);
    if (both) {
        axis.start = ours.start < theirs.start ? ours.start : theirs.start;
        axis.width = ours.width > theirs.width ? ours.width : theirs.width;
    }
    for (each = rule; both && each < end; each++) {
        if (shares_axis(rule, each)) {
            cover(&axis, each, into);
            cover(&axis, each, from);
        }
    }
    for (each = rule; each < end; each++) {
        if (!shares_axis(rule, each))
            continue;
        int64_t *bins = calloc(each->counter.length, sizeof *bins);
        if (!bins) {
            set->failed = true;
            return;
        }
        if (both)
            rebin(bins, axis, each, into);
        rebin(bins, axis, each, from);
        memcpy(&into[each->column], bins, each->counter.length * sizeof *bins);
        free(bins);
    }
    into[rule->of[0]].integer = axis.start;
    into[rule->of[1]].integer = axis.width;
}

/* ---- Sets of ranks ---- */

enum { LONGEST_RANK_SET = 120 };

struct range {
    long first, last; /* -1 after the end */
    const char *rest;
};

static long read_rank(const char **text)
{
    long rank = 0;
    for (; **text >= '0' && **text <= '9' && rank <= INT32_MAX; ++*text)
        rank = 10 * rank + (**text - '0');
    return rank;
}

static struct range next_range(const char *text)
{
    if (*text < '0' || *text > '9')
        return (struct range){-1, -1, text};
    struct range range = {.rest = text};
    range.first = range.last = read_rank(&range.rest);
    if (*range.rest == '-') {
        range.rest++;
        range.last = read_rank(&range.rest);
    }
    range.rest += *range.rest == ',';
    return range;
}

static bool was_cut(struct range range)
{
    return range.first < 0 && *range.rest;
}

static struct range *lower(struct range sides[2])
{
    return &sides[sides[0].first < 0 || (sides[1].first >= 0 && sides[1].first < sides[0].first)];
}

const char *tt_merge_ranks(struct tt_set *set, const char *one, const char *other)
{
    if (!one || !other)
        return one ? one : tt_set_text(set, other);
    char text[LONGEST_RANK_SET + 64] = "";
    size_t length = 0;
    struct range sides[2] = {next_range(one), next_range(other)};
    /* Past the point where either was cut, the union is unknown. */
    while (lower(sides)->first >= 0 && length < LONGEST_RANK_SET && !was_cut(sides[0]) &&
           !was_cut(sides[1])) {
        long first = lower(sides)->first, last = first;
        for (struct range *side; (side = lower(sides))->first >= 0 && side->first <= last + 1;) {
            last = side->last > last ? side->last : last;
            *side = next_range(side->rest);
        }
        length += (size_t)sprintf(text + length, length ? ",%ld" : "%ld", first);
        if (last > first)
            length += (size_t)sprintf(text + length, "-%ld", last);
    }
    if (lower(sides)->first >= 0 || was_cut(sides[0]) || was_cut(sides[1]))
        memcpy(text + length, ",...", sizeof ",...");
    return tt_set_text(set, text);
}
