/* APMPI as it is stored: a record for the job, and one of some 640 numbers for each rank. */
#include "logutils/reader/darshan/apmpi.h"

#include <stdlib.h>

#include "runtime/common/base/error.h"

static const uint8_t *take_header(struct tt_darshan_walk *walk)
{
    const uint8_t *words = tt_darshan_begin_record(walk, TT_APMPI_HEADER_WORDS);
    if (!words || tt_darshan_integer(walk, words, TT_APMPI_MAGIC_WORD) == TT_APMPI_MAGIC)
        return words;
    tt_darshan_damaged(&walk->stream, "its first record is not a header");
    return NULL;
}

const uint8_t *tt_apmpi_take_rank(struct tt_darshan_walk *walk)
{
    if (walk->stream.taken == 0 && !take_header(walk))
        return NULL;
    const uint8_t *words = tt_darshan_begin_record(walk, TT_APMPI_WORDS);
    if (words)
        walk->record.host = tt_darshan_text(
            walk->host, words + (size_t)TT_APMPI_HOST * TT_DARSHAN_WORD, TT_DARSHAN_HOST_SIZE);
    return words;
}

static bool scan(struct tt_darshan_walk *walk)
{
    if (walk->stream.taken > 0)
        return tt_apmpi_take_rank(walk);
    const uint8_t *words = take_header(walk);
    if (words)
        walk->part->timed_syncs = tt_darshan_load32(words + TT_DARSHAN_WORD, walk->big_endian);
    return words;
}

/* ---- The job ---- */

static const struct telltale_counter job_counters[] = {
    {"MPI_TOTAL_COMM_TIME_VARIANCE", "Variance of the ranks' time in MPI.", TELLTALE_REAL,
     .merge = TELLTALE_MERGE_FIRST, .length = 1},
    {"MPI_TOTAL_COMM_SYNC_TIME_VARIANCE", "Variance of their waits before collectives.",
     TELLTALE_REAL, .merge = TELLTALE_MERGE_FIRST, .length = 1},
};

static struct tt_schema *describe_job(const struct tt_darshan_part *part,
                                      struct telltale_error *error)
{
    const struct telltale_table table = {.name = "job",
                                         .help = "Figures over all ranks.",
                                         .counters = job_counters,
                                         .counter_count = 1 + part->timed_syncs};
    return tt_darshan_schema(part, &table, error);
}

static bool next_job(struct tt_darshan_walk *walk)
{
    const uint8_t *words = walk->stream.taken == 0 ? take_header(walk) : NULL;
    for (size_t i = 0; words && i < walk->record.schema->column_count; i++)
        walk->record.values[i] =
            tt_darshan_value(walk, words, TT_APMPI_VARIANCE + i, TELLTALE_REAL);
    walk->record.name = "";
    return words;
}

/* ---- The ranks ---- */

/* clang-format off */
#define SECONDS(merge_) TELLTALE_REAL, TELLTALE_UNIT_SECONDS, TELLTALE_MERGE_##merge_, .length = 1
static const struct telltale_counter
    host_counter = {"PROCESSOR_NAME", "The rank's host.", TELLTALE_TEXT, .merge = TELLTALE_MERGE_FIRST, .length = 1},
    count_counters[] = {
        {"CALL_COUNT", "Calls.", .unit = TELLTALE_UNIT_COUNT, .length = 1},
        {"TOTAL_BYTES", "Their bytes.", .unit = TELLTALE_UNIT_BYTES, .length = 1},
        {"MSG_SIZE_AGG_*", "Calls by size.", .unit = TELLTALE_UNIT_COUNT, .length = TT_APMPI_SIZE_BINS, .labels = TT_APMPI_SIZE_LABELS},
    },
    time_counters[TT_APMPI_TIME_WORDS] = {
        {"TOTAL_TIME", "Time in calls.", SECONDS(SUM)},
        {"MIN_TIME", "The shortest.", SECONDS(MIN_NONZERO)},
        {"MAX_TIME", "The longest.", SECONDS(MAX)},
    },
    sync_counter = {"TOTAL_SYNC_TIME", "Waits for other ranks.", SECONDS(SUM)},
    total_counters[] = {
        {"TOTAL_COMM_TIME", "Time in all these functions.", SECONDS(SUM)},
        {"TOTAL_COMM_SYNC_TIME", "All waits for other ranks.", SECONDS(SUM)},
    };
/* clang-format on */

struct counter_list {
    uint32_t count;
    struct telltale_counter counters[TT_APMPI_WORDS];
    char names[TT_APMPI_WORDS][sizeof "MPI_WIN_FLUSH_LOCAL_ALL_TOTAL_SYNC_TIME"];
};

static void add_counters(struct counter_list *list, const char *prefix,
                         const struct telltale_counter *patterns, size_t count)
{
    for (size_t i = 0; i < count; i++, list->count++) {
        char *end = list->names[list->count];
        list->counters[list->count] = patterns[i];
        list->counters[list->count].name = end;
        for (const char *letter = prefix; *letter; letter++)
            *end++ = (char)(*letter >= 'a' ? *letter - 'a' + 'A' : *letter);
        stpcpy(stpcpy(end, "_"), patterns[i].name);
    }
}

static void list_counters(struct counter_list *list, bool timed_syncs)
{
    const struct tt_apmpi_function *function, *end = tt_apmpi_functions + TT_APMPI_FUNCTIONS;
    list->count = 0;
    add_counters(list, "MPI", &host_counter, 1);
    for (function = tt_apmpi_functions; function < end; function++)
        add_counters(list, function->name, count_counters,
                     tt_apmpi_is_sized(function) ? TT_COUNT(count_counters) : 1);
    for (function = tt_apmpi_functions; function < end; function++)
        add_counters(list, function->name, time_counters, TT_COUNT(time_counters));
    for (function = tt_apmpi_functions; function < end; function++)
        add_counters(list, function->name, &sync_counter, timed_syncs && function->synced);
    add_counters(list, "MPI", total_counters, 1 + timed_syncs);
}

static struct tt_schema *describe_ranks(const struct tt_darshan_part *part,
                                        struct telltale_error *error)
{
    struct counter_list *list = malloc(sizeof *list);
    if (!list) {
        tt_fail_memory(error);
        return NULL;
    }
    list_counters(list, part->timed_syncs);
    const struct telltale_table table = {.name = "ranks",
                                         .help = "A rank's use of 74 MPI functions.",
                                         .counters = list->counters,
                                         .counter_count = list->count};
    struct tt_schema *schema = tt_darshan_schema(part, &table, error);
    free(list);
    return schema;
}

static bool next_rank(struct tt_darshan_walk *walk)
{
    const uint8_t *words = tt_apmpi_take_rank(walk);
    if (!words)
        return false;
    union telltale_value *value = walk->record.values;
    walk->record.name = "";
    value++->text = walk->host;
    for (size_t word = 0; word < TT_APMPI_HOST; word++)
        if (tt_apmpi_is_counter(word, walk->part->timed_syncs))
            *value++ = tt_darshan_value(walk, words, word,
                                        word < TT_APMPI_TIMES ? TELLTALE_INTEGER : TELLTALE_REAL);
    return true;
}

const struct tt_darshan_family tt_darshan_apmpi = {
    .scan = scan,
    .max_ratio = TT_DARSHAN_MAX_SPARSE_RATIO,
    .views = {{next_job, .describe = describe_job},
              {next_rank, .describe = describe_ranks},
              {tt_apmpi_next_function, .describe = tt_apmpi_describe_functions, .has_digest = true},
              {tt_apmpi_next_process, .describe = tt_apmpi_describe_processes, .has_digest = true}},
};
