/* DXT_POSIX and DXT_MPIIO: a trace of each read and write, given as a record for each. */
#include "logutils/reader/darshan/dxt.h"

#include "logutils/reader/darshan/reader.h"
#include "logutils/reader/darshan/tables.h"

static bool has_threads(const struct tt_darshan_part *part)
{
    return part->source.region.version == part->module->newest;
}

static bool take_file(struct tt_darshan_walk *walk)
{
    const uint8_t *words = tt_darshan_begin_record(walk, TT_DXT_WORDS);
    if (!words)
        return false;
    int64_t writes = tt_darshan_integer(walk, words, TT_DXT_WRITES);
    int64_t reads = tt_darshan_integer(walk, words, TT_DXT_READS);
    walk->record.host = tt_darshan_text(walk->host, words + TT_DARSHAN_WORD, TT_DXT_HOST_SIZE);
    walk->position = 0;
    walk->boundary = (uint64_t)writes;
    walk->count = (uint64_t)writes + (uint64_t)reads;
    return (writes >= 0 && reads >= 0) ||
           tt_darshan_damaged(&walk->stream, "a file has a negative number of accesses");
}

static const uint8_t *take_segment(struct tt_darshan_walk *walk)
{
    while (walk->position == walk->count)
        if (!take_file(walk))
            return NULL;
    walk->position++;
    size_t words = TT_DXT_THREAD + has_threads(walk->part);
    return tt_darshan_take(&walk->stream, words * TT_DARSHAN_WORD);
}

static bool scan(struct tt_darshan_walk *walk)
{
    return take_segment(walk);
}

static bool next(struct tt_darshan_walk *walk)
{
    const struct tt_darshan_part *part = walk->part;
    struct tt_darshan_dxt_values *segment = (void *)walk->record.values;
    const uint8_t *words = take_segment(walk);
    if (!words)
        return false;
    uint64_t index = walk->position - 1;
    if (index == 0)
        tt_darshan_name_record(walk, &segment->location);
    segment->is_write.integer = index < walk->boundary;
    segment->segment.id = index < walk->boundary ? index : index - walk->boundary;
    segment->offset = tt_darshan_value(walk, words, TT_DXT_OFFSET, TELLTALE_INTEGER);
    segment->length = tt_darshan_value(walk, words, TT_DXT_LENGTH, TELLTALE_INTEGER);
    segment->start = tt_darshan_value(walk, words, TT_DXT_START, TELLTALE_TIMESTAMP);
    segment->end = tt_darshan_value(walk, words, TT_DXT_END, TELLTALE_TIMESTAMP);
    segment->thread.integer =
        has_threads(part) ? tt_darshan_integer(walk, words, TT_DXT_THREAD) : TELLTALE_UNAVAILABLE;
    if (part->source.region.version == 1 && strcmp(part->name, "DXT_MPIIO") == 0)
        segment->offset.integer = TELLTALE_UNAVAILABLE;
    return true;
}

const struct tt_darshan_family tt_darshan_dxt = {
    .scan = scan,
    .max_ratio = TT_DARSHAN_MAX_RATIO,
    .scanned_lazily = true,
    .views = {{next, .table = &tt_darshan_dxt_table}},
};
