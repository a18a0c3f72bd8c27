/* HEATMAP: each rank's bytes against time, by interface. It is given as it is stored, and once
 * more as our timeline. */
#include "logutils/reader/darshan/heatmap.h"

#include <math.h>

#include "logutils/reader/darshan/reader.h"

enum { FREE_PADDING = 1 << 20 }; /* bins */

struct heatmap {
    double width;
    size_t bins;
    const uint8_t *words;
};

static bool take(struct tt_darshan_walk *walk, struct heatmap *map)
{
    const uint8_t *words = tt_darshan_begin_record(walk, TT_HEATMAP_WORDS);
    if (!words)
        return false;
    map->width = tt_darshan_real(walk, words, TT_HEATMAP_WIDTH);
    map->bins = (size_t)tt_darshan_integer(walk, words, TT_HEATMAP_BINS);
    /* A view's record is sized by the scan, so enforce that size even if the file has changed. */
    size_t max_bins = walk->view ? walk->part->max_bins : TT_HEATMAP_MAX_BINS;
    double widest = walk->view ? walk->part->widest_bin : TT_HEATMAP_MAX_WIDTH;
    map->words = map->bins <= max_bins && map->width >= TT_HEATMAP_MIN_WIDTH && map->width <= widest
                     ? tt_darshan_take(&walk->stream, 2 * map->bins * TT_DARSHAN_WORD)
                     : NULL;
    if (!map->words)
        tt_darshan_damaged(&walk->stream, "a heatmap has %zu bins of %g s", map->bins, map->width);
    return map->words;
}

static bool scan(struct tt_darshan_walk *walk)
{
    struct tt_darshan_part *part = walk->part;
    struct heatmap map;
    if (!take(walk, &map))
        return false;
    /* Every heatmap is padded to the longest, so one long one among many short ones would multiply
     * the output without bound. */
    uint32_t max_bins = map.bins > part->max_bins ? (uint32_t)map.bins : part->max_bins;
    part->all_bins += map.bins;
    if ((part->records + 1) * max_bins > 2 * part->all_bins + FREE_PADDING)
        return tt_darshan_damaged(&walk->stream, "its heatmaps differ too much in length");
    part->max_bins = max_bins;
    part->widest_bin = fmax(part->widest_bin, map.width);
    return true;
}

static uint32_t bin_count(const struct tt_darshan_part *part)
{
    return part->max_bins ? part->max_bins : 1;
}

#define BYTES TELLTALE_INTEGER, TELLTALE_UNIT_BYTES, .length = bins
#define TIMES TELLTALE_DURATION, TELLTALE_UNIT_SECONDS, .length = bins

/* ---- As stored. The bins that a shorter heatmap lacks are unavailable. ---- */

static struct tt_schema *describe_heatmaps(const struct tt_darshan_part *part,
                                           struct telltale_error *error)
{
    uint32_t bins = bin_count(part);
    const struct telltale_counter counters[] = {
        {"HEATMAP_F_BIN_WIDTH_SECONDS", "Width of a bin.", TELLTALE_REAL, TELLTALE_UNIT_SECONDS,
         TELLTALE_MERGE_MAX, .length = 1},
        {"HEATMAP_READ_BIN_*", "Bytes read in each bin.", BYTES},
        {"HEATMAP_WRITE_BIN_*", "Bytes written in each bin.", BYTES},
    };
    const struct telltale_table table = {.name = "heatmaps",
                                         .help = "A rank's I/O through one interface, over time.",
                                         TELLTALE_COUNTERS(counters)};
    return tt_darshan_schema(part, &table, error);
}

static bool next_heatmap(struct tt_darshan_walk *walk)
{
    struct heatmap map;
    if (!take(walk, &map))
        return false;
    size_t bins = bin_count(walk->part);
    union telltale_value *read = walk->record.values + 1, *written = read + bins;
    walk->record.values[0].real = map.width;
    for (size_t bin = 0; bin < map.bins; bin++) {
        written[bin].integer = tt_darshan_integer(walk, map.words, bin);
        read[bin].integer = tt_darshan_integer(walk, map.words, map.bins + bin);
    }
    for (size_t bin = map.bins; bin < bins; bin++)
        written[bin].integer = read[bin].integer = TELLTALE_UNAVAILABLE;
    tt_darshan_name_record(walk, (union telltale_value[2]){0});
    return true;
}

/* ---- As the timeline ---- */

enum { START, WIDTH, FIRST_BIN };
enum row { MPI_TIME, IO_TIME, SENT, READ, WRITTEN };

#define AXIS(name_, help_, type_)                                                         \
    {                                                                                     \
        .name = (name_), .help = (help_), .type = (type_), .unit = TELLTALE_UNIT_SECONDS, \
        .merge = TELLTALE_MERGE_COMPANION, .length = 1, .of = "TIMELINE_F_MPI_TIME_*"     \
    }
#define ON_AXIS \
    .merge = TELLTALE_MERGE_BINS, .of = "TIMELINE_F_START_TIMESTAMP TIMELINE_F_BIN_WIDTH"

static struct tt_schema *describe_timeline(const struct tt_darshan_part *part,
                                           struct telltale_error *error)
{
    uint32_t bins = bin_count(part);
    const struct telltale_counter counters[] = {
        AXIS("TIMELINE_F_START_TIMESTAMP", "When the first bin starts.", TELLTALE_TIMESTAMP),
        AXIS("TIMELINE_F_BIN_WIDTH", "The time that each bin covers.", TELLTALE_DURATION),
        {"TIMELINE_F_MPI_TIME_*", "Not kept by Darshan.", TIMES, ON_AXIS},
        {"TIMELINE_F_IO_TIME_*", "Not kept by Darshan.", TIMES, ON_AXIS},
        {"TIMELINE_BYTES_SENT_*", "Not kept by Darshan.", BYTES, ON_AXIS},
        {"TIMELINE_BYTES_READ_*", "Bytes read, counted in the lowest layer.", BYTES, ON_AXIS},
        {"TIMELINE_BYTES_WRITTEN_*", "Bytes written, likewise.", BYTES, ON_AXIS},
    };
    const struct telltale_table table = {.name = "bins",
                                         .help = "What a rank did over time, from HEATMAP.",
                                         TELLTALE_COUNTERS(counters),
                                         .flags = TELLTALE_RESTATED};
    return tt_schema_cache_schema(part->log->cache, "TIMELINE", 1, &table, error);
}

/* MPI-IO lies above POSIX, and DFS above DAOS, so their bytes would count twice. */
static bool is_upper_layer(const struct tt_darshan_walk *walk)
{
    uint64_t id = walk->record.foreign_id;
    return id == TT_HEATMAP_MPIIO_ID || id == TT_HEATMAP_DFS_ID;
}

static union telltale_value *row_of(const struct tt_darshan_walk *walk, enum row row)
{
    return walk->record.values + FIRST_BIN + (size_t)row * bin_count(walk->part);
}

static void add_to_timeline(struct tt_darshan_walk *walk, const struct heatmap *map)
{
    union telltale_value *read = row_of(walk, READ), *written = row_of(walk, WRITTEN);
    double scale = map->width / walk->part->widest_bin;
    for (size_t bin = 0; bin < map->bins; bin++) {
        size_t into = (size_t)(((double)bin + 0.5) * scale);
        written[into].id += (uint64_t)tt_darshan_integer(walk, map->words, bin);
        read[into].id += (uint64_t)tt_darshan_integer(walk, map->words, map->bins + bin);
    }
}

static bool next_timeline(struct tt_darshan_walk *walk)
{
    struct telltale_record *record = &walk->record;
    if (!record->name)
        tt_darshan_set_unavailable(record);
    memset(row_of(walk, READ), 0, 2 * sizeof *record->values * bin_count(walk->part));
    record->values[START].integer = walk->part->log->job.start;
    record->values[WIDTH].integer = llround(walk->part->widest_bin * 1e9);
    struct heatmap map;
    do {
        if (!take(walk, &map))
            return false;
        if (!is_upper_layer(walk))
            add_to_timeline(walk, &map);
    } while (tt_darshan_same_rank_follows(walk));
    record->name = "<timeline>";
    record->foreign_id = 0;
    return true;
}

const struct tt_darshan_family tt_darshan_heatmap = {
    .scan = scan,
    .max_ratio = TT_DARSHAN_MAX_SPARSE_RATIO,
    .views = {{next_heatmap, .describe = describe_heatmaps},
              {next_timeline, .describe = describe_timeline, .has_digest = true}},
};
