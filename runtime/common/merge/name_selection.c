/* A selection knows names by their hashes alone. Two that collided would add their weights, and
 * could pass for shared. Their counters would stay apart, since the second round goes by the names.
 */
#include "runtime/common/merge/name_selection.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Pruning keeps this many times the names that are wanted, so that a name that is heavy over the
 * whole run but on no single subtree survives the reduction. */
enum { SPARE_FACTOR = 8 };
enum measure { TIME, BYTES, MEASURES };

struct candidate {
    uint64_t id; /* 0 in an empty slot */
    double weights[MEASURES];
    uint32_t processes;
    union {
        int32_t rank;   /* the last that was counted, while records are added */
        uint32_t marks; /* from a pruning on */
    };
};

/* The candidates of one table. Ranks run the same build, so both structures travel as they are. */
struct heading {
    uint64_t key, count;
    uint32_t digest_names, is_shared;
};

struct list {
    struct heading heading;
    struct list *next;
    struct candidate *slots; /* a hash table */
    size_t capacity;
};

struct tt_name_selection {
    struct list *lists;
    bool failed;
};

/* ---- Lists ---- */

static uint64_t id_of(const struct telltale_record *record)
{
    uint64_t hash = tt_index_hash(record->name);
    return hash ? hash : 1;
}

/* The candidate's slot, or the empty one where it belongs. */
static struct candidate *slot_of(const struct list *list, uint64_t id)
{
    size_t at = (size_t)((id >> 32) * list->capacity >> 32);
    while (list->slots[at].id && list->slots[at].id != id)
        at = at + 1 < list->capacity ? at + 1 : 0;
    return &list->slots[at];
}

/* Leaves room for `extra` more candidates, and leaves out those that no process holds. */
static bool rebuild(struct list *list, size_t extra)
{
    struct list old = *list;
    list->capacity = (list->heading.count + extra) * 3 / 2 + 1;
    list->slots = calloc(list->capacity, sizeof *list->slots);
    if (!list->slots) {
        *list = old;
        return false;
    }
    for (size_t i = 0; i < old.capacity; i++)
        if (old.slots[i].processes)
            *slot_of(list, old.slots[i].id) = old.slots[i];
    free(old.slots);
    return true;
}

static struct list *find_list(const struct tt_name_selection *selection, uint64_t key)
{
    struct list *list = selection->lists;
    while (list && list->heading.key != key)
        list = list->next;
    return list;
}

/* The table's list, with room for as many more candidates as the heading counts; or NULL. */
static struct list *list_for(struct tt_name_selection *selection, struct heading heading)
{
    struct list *list = find_list(selection, heading.key);
    if (!list && (list = calloc(1, sizeof *list))) {
        list->heading = heading;
        list->heading.count = 0;
        list->next = selection->lists;
        selection->lists = list;
    }
    selection->failed |= !list || !rebuild(list, heading.count);
    return selection->failed ? NULL : list;
}

/* Adds to a candidate's weights. The caller raises its count of processes. */
static struct candidate *weigh(struct list *list, uint64_t id, const double weights[MEASURES])
{
    struct candidate *candidate = slot_of(list, id);
    list->heading.count += !candidate->id;
    candidate->id = id;
    for (int measure = 0; measure < MEASURES; measure++)
        candidate->weights[measure] += weights[measure];
    return candidate;
}

/* ---- Adding ---- */

/* As telltale_record_role gives them, with 0 for what is not known, but in one pass. */
static void measure_record(const struct telltale_record *record, double weights[MEASURES])
{
    const struct tt_schema *schema = tt_schema_of(record->schema);
    double time = 0, out = 0, in = 0;
    TT_EACH_LISTED (index, schema, TT_WEIGHT_RULES) {
        const struct tt_rule *rule = &schema->rules[*index];
        double value = telltale_record_number(record, (int)rule->column);
        if (rule->counter.role == TELLTALE_ROLE_TIME)
            time += value;
        else if (rule->counter.role == TELLTALE_ROLE_BYTES_OUT)
            out += value;
        else
            in += value;
    }
    weights[TIME] = isnan(time) ? 0 : time;
    weights[BYTES] = (isnan(out) ? 0 : out) + (isnan(in) ? 0 : in);
}

static void add_table(struct list *list, struct tt_table *table)
{
    tt_table_sort_by_rank(table);
    for (size_t i = 0; i < list->capacity; i++)
        list->slots[i].rank = INT32_MIN;
    for (size_t i = 0; i < table->count; i++) {
        const struct telltale_record *record = table->records[i];
        if (record->kind != TELLTALE_RECORD_PLAIN)
            continue;
        double weights[MEASURES];
        measure_record(record, weights);
        struct candidate *candidate = weigh(list, id_of(record), weights);
        if (candidate->rank != record->rank)
            candidate->processes += record->processes ? record->processes : 1;
        candidate->rank = record->rank;
    }
}

void tt_name_selection_add(struct tt_name_selection *selection, struct tt_set *records)
{
    if (tt_name_selection_has_failed(selection) || (selection->failed = !records))
        return;
    for (struct tt_table *table = records->tables; table; table = table->next) {
        const struct telltale_schema *schema = &table->schema->public;
        const struct heading heading = {
            .key = table->schema->key,
            .count = table->count,
            .digest_names = schema->digest_names,
            .is_shared = schema->flags & TELLTALE_SHARED && !(schema->flags & TELLTALE_EVENTS),
        };
        bool selectable = heading.count && schema->scope != TELLTALE_SCOPE_RUN &&
                          (heading.is_shared || heading.digest_names);
        struct list *list = selectable ? list_for(selection, heading) : NULL;
        if (list)
            add_table(list, table);
    }
}

struct tt_name_selection *tt_name_selection_create(struct tt_set *records)
{
    struct tt_name_selection *selection = calloc(1, sizeof *selection);
    tt_name_selection_add(selection, records);
    return selection;
}

void tt_name_selection_clear(struct tt_name_selection *selection)
{
    for (struct list *list; selection && (list = selection->lists); free(list)) {
        selection->lists = list->next;
        free(list->slots);
    }
}

void tt_name_selection_destroy(struct tt_name_selection *selection)
{
    tt_name_selection_clear(selection);
    free(selection);
}

bool tt_name_selection_has_failed(const struct tt_name_selection *selection)
{
    return !selection || selection->failed;
}

/* ---- Messages ---- */

void tt_put_name_selection(struct tt_buffer *out, const struct tt_name_selection *selection)
{
    out->failed |= tt_name_selection_has_failed(selection);
    for (const struct list *list = out->failed ? NULL : selection->lists; list; list = list->next) {
        tt_put_bytes(out, &list->heading, sizeof list->heading);
        uint8_t *next = tt_buffer_extend(out, list->heading.count * sizeof *list->slots);
        for (size_t i = 0; next && i < list->capacity; i++)
            if (list->slots[i].id)
                next = mempcpy(next, &list->slots[i], sizeof *list->slots);
    }
}

static bool take(struct tt_input *input, void *to, size_t size)
{
    if (tt_input_left(input) < size)
        return false;
    memcpy(to, input->next, size);
    input->next += size;
    return true;
}

void tt_name_selection_add_message(struct tt_name_selection *selection,
                                   const struct tt_buffer *message)
{
    if (tt_name_selection_has_failed(selection) || (selection->failed = message->failed))
        return;
    struct tt_input input = tt_input_of(message->data, message->size);
    struct candidate theirs;
    for (struct heading heading; !selection->failed && take(&input, &heading, sizeof heading);) {
        selection->failed = heading.count > tt_input_left(&input) / sizeof theirs;
        struct list *list = selection->failed ? NULL : list_for(selection, heading);
        while (list && heading.count-- && take(&input, &theirs, sizeof theirs)) {
            struct candidate *ours = weigh(list, theirs.id, theirs.weights);
            ours->processes += theirs.processes;
            ours->marks = theirs.marks;
        }
    }
}

/* ---- Pruning ---- */

static bool outweighs(const struct candidate *one, const struct candidate *other,
                      enum measure measure)
{
    if (one->weights[measure] != other->weights[measure])
        return one->weights[measure] > other->weights[measure];
    return one->processes != other->processes ? one->processes > other->processes
                                              : one->id < other->id;
}

/* Fills `best` with the heaviest few, in order, and returns how many. Most candidates fall at the
 * first comparison. */
static size_t choose(const struct list *list, enum measure measure, struct candidate **best,
                     size_t wanted)
{
    size_t used = 0;
    for (size_t i = 0; i < list->capacity; i++) {
        struct candidate *candidate = &list->slots[i];
        if (!candidate->id || (used == wanted && !outweighs(candidate, best[used - 1], measure)))
            continue;
        used += used < wanted;
        size_t low = 0;
        for (size_t high = used - 1; low < high;) {
            size_t middle = (low + high) / 2;
            if (outweighs(candidate, best[middle], measure))
                high = middle;
            else
                low = middle + 1;
        }
        memmove(best + low + 1, best + low, (used - 1 - low) * sizeof(void *));
        best[low] = candidate;
    }
    return used;
}

/* Takes the names with most time and with most bytes by turns. */
static bool mark_heaviest(struct list *list, size_t wanted)
{
    bool all = list->heading.count <= wanted;
    for (size_t i = 0; i < list->capacity; i++)
        list->slots[i].marks = all ? TT_NAME_HEAVY : 0;
    if (all || !wanted)
        return true;
    struct candidate **best = calloc(MEASURES * wanted, sizeof(void *));
    if (!best)
        return false;
    size_t chosen = 0;
    for (int measure = 0; measure < MEASURES; measure++)
        chosen = choose(list, (enum measure)measure, best + measure * wanted, wanted);
    for (size_t turn = 0, marked = 0; marked < chosen; turn++) {
        struct candidate *candidate = best[turn % MEASURES * wanted + turn / MEASURES];
        marked += !candidate->marks;
        candidate->marks = TT_NAME_HEAVY;
    }
    free(best);
    return true;
}

static bool all_are_held_by(const struct list *list, uint32_t processes)
{
    for (size_t i = 0; i < list->capacity; i++)
        if (list->slots[i].id && list->slots[i].processes != processes)
            return false;
    return true;
}

void tt_name_selection_prune(struct tt_name_selection *selection, uint32_t processes, bool final)
{
    for (struct list *list = selection ? selection->lists : NULL; list && !selection->failed;
         list = list->next) {
        /* A process that is alone shares nothing. */
        bool sharing = list->heading.is_shared && processes > (final ? 1 : 0);
        /* Nothing would be dropped, and only the final marks are ever read. */
        if (sharing && !final && all_are_held_by(list, processes))
            continue;
        size_t count = list->heading.count;
        selection->failed =
            !mark_heaviest(list, (size_t)list->heading.digest_names * (final ? 1 : SPARE_FACTOR));
        for (struct candidate *each = list->slots; each < list->slots + list->capacity; each++) {
            each->marks |= sharing && each->processes == processes ? TT_NAME_SHARED : 0;
            if (each->id && !each->marks) {
                each->processes = 0;
                list->heading.count--;
            }
        }
        selection->failed |= list->heading.count < count && !rebuild(list, 0);
    }
}

unsigned tt_name_selection_marks(const struct tt_name_selection *selection,
                                 const struct telltale_record *record)
{
    const struct list *list =
        tt_name_selection_has_failed(selection) || record->kind != TELLTALE_RECORD_PLAIN
            ? NULL
            : find_list(selection, tt_schema_of(record->schema)->key);
    const struct candidate *candidate = list ? slot_of(list, id_of(record)) : NULL;
    return candidate && candidate->id ? candidate->marks : 0;
}
