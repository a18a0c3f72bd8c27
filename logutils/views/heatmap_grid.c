#include "logutils/views/heatmap_grid.h"

#include "logutils/analysis/layers.h"

static const char *const first_bins[TT_QUANTITIES] = {
    [TT_GRID_MPI_TIME] = "TIMELINE_F_MPI_TIME_0",   [TT_GRID_IO_TIME] = "TIMELINE_F_IO_TIME_0",
    [TT_GRID_SENT] = "TIMELINE_BYTES_SENT_0",       [TT_GRID_READ] = "TIMELINE_BYTES_READ_0",
    [TT_GRID_WRITTEN] = "TIMELINE_BYTES_WRITTEN_0",
};

static bool add_bins(const struct telltale_record *record, void *context)
{
    struct tt_heatmap_grid *heatmap = context;
    double start = tt_number(record, "TIMELINE_F_START_TIMESTAMP") - heatmap->profile->start;
    double width = tt_number(record, "TIMELINE_F_BIN_WIDTH");
    for (int i = 0; i < TT_QUANTITIES; i++) {
        struct tt_grid *grid = &heatmap->grids[i];
        int first = grid->cells ? telltale_schema_column(record->schema, first_bins[i]) : -1;
        int bins = first < 0 ? 0 : (int)record->schema->columns[first].counter->length;
        for (int bin = 0; bin < bins; bin++)
            tt_grid_add(grid, record->rank, start + bin * width, start + (bin + 1) * width,
                        telltale_record_number(record, first + bin));
    }
    return true;
}

bool tt_gather_timeline(struct tt_run_subject *subject, struct tt_heatmap_grid *heatmap)
{
    const struct telltale_schema *table =
        telltale_log_find_table(subject->profile.log, "TIMELINE", NULL);
    if (table)
        tt_reading_walk(&subject->reading, table, add_bins, heatmap);
    return table;
}

/* Of a merged record only the slowest rank's part is known. The rest is spread over all. */
static void add_merged(struct tt_grid *grid, const struct telltale_record *record,
                       enum tt_io_layer layer, const double span[2], double amount, double part)
{
    double slowest = record->rank < 0 ? tt_layer_number(record, layer, "SLOWEST_RANK") : NAN;
    double even = 1 / (double)grid->ranks, beyond = tt_clamp((part - even) / (1 - even), 0, 1);
    part = slowest >= 0 && slowest < INT32_MAX ? tt_or_zero(beyond) : 0;
    if (part > 0)
        tt_grid_add(grid, (int32_t)slowest, span[0], span[1], amount * part);
    tt_grid_add(grid, record->rank, span[0], span[1], amount * (1 - part));
}

static bool add_file_bytes(const struct telltale_record *record, void *context)
{
    static const char *const counters[][3] = {
        {"BYTES_READ", "F_READ_START_TIMESTAMP", "F_READ_END_TIMESTAMP"},
        {"BYTES_WRITTEN", "F_WRITE_START_TIMESTAMP", "F_WRITE_END_TIMESTAMP"},
    };
    struct tt_heatmap_grid *heatmap = context;
    enum tt_io_layer layer = heatmap->layer;
    double part = tt_layer_number(record, layer, "SLOWEST_RANK_BYTES") / tt_bytes_of(record);
    for (int i = 0; i < 2; i++) {
        double start = heatmap->profile->start;
        const double span[] = {tt_layer_number(record, layer, counters[i][1]) - start,
                               tt_layer_number(record, layer, counters[i][2]) - start};
        add_merged(&heatmap->grids[TT_GRID_READ + i], record, layer, span,
                   tt_layer_number(record, layer, counters[i][0]), part);
    }
    return true;
}

static bool add_file_time(const struct telltale_record *record, void *context)
{
    struct tt_heatmap_grid *heatmap = context;
    double time = tt_time_of(record);
    add_merged(&heatmap->grids[TT_GRID_IO_TIME], record, heatmap->layer, (double[2]){0}, time,
               tt_layer_number(record, heatmap->layer, "F_SLOWEST_RANK_TIME") / time);
    return true;
}

static bool add_function_time(const struct telltale_record *record, void *grid)
{
    tt_grid_add(grid, record->rank, 0, 0, tt_time_of(record));
    return true;
}

/* STDIO, and whichever of the layers that may lie on one another has most of that role. */
static void walk_files(struct tt_run_subject *subject, struct tt_heatmap_grid *heatmap,
                       tt_visit *visit, double (*weigh)(const struct telltale_record *))
{
    const struct tt_source *layers = subject->profile.layers;
    enum tt_io_layer heaviest = TT_IO_POSIX;
    for (enum tt_io_layer layer = 0; layer < TT_IO_LAYERS; layer++)
        if (layer != TT_IO_STDIO &&
            weigh(layers[layer].total) > tt_or_zero(weigh(layers[heaviest].total)))
            heaviest = layer;
    for (enum tt_io_layer layer = 0; layer < TT_IO_LAYERS; layer++) {
        heatmap->layer = layer;
        if (layers[layer].table && (layer == heaviest || layer == TT_IO_STDIO))
            tt_reading_walk(&subject->reading, layers[layer].table, visit, heatmap);
    }
}

void tt_gather_file_bytes(struct tt_run_subject *subject, struct tt_heatmap_grid *heatmap)
{
    walk_files(subject, heatmap, add_file_bytes, tt_bytes_of);
}

void tt_gather_file_time(struct tt_run_subject *subject, struct tt_heatmap_grid *heatmap)
{
    walk_files(subject, heatmap, add_file_time, tt_time_of);
}

void tt_gather_mpi_time(struct tt_run_subject *subject, struct tt_grid *grid)
{
    if (subject->profile.mpi.table)
        tt_reading_walk(&subject->reading, subject->profile.mpi.table, add_function_time, grid);
}

struct tt_axis tt_rank_axis(const struct tt_grid *grid)
{
    return (struct tt_axis){"Rank", tt_human_whole, false, -0.5, (double)grid->ranks - 0.5};
}
