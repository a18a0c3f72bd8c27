/* The report's heat maps, and its charts of balance over ranks and nodes. */
#include "logutils/analysis/layers.h"
#include "logutils/explain/ranks.h"
#include "logutils/explain/report.h"

enum { MAP_ROWS = 64, MAP_COLUMNS = 128, BALANCE_BARS = 256, FINE_ROWS = 1 << 18, MOST_HOSTS = 64 };

/* So that a trivial share of the time does not look heavy. */
static const double least_darkest = 0.1;

static struct tt_axis rank_axis(const struct tt_grid *grid)
{
    return (struct tt_axis){"Rank", tt_human_whole, false, -0.5, (double)grid->ranks - 0.5};
}

/* ---- From records to grids ---- */

enum quantity { MPI_TIME, IO_TIME, SENT, READ, WRITTEN, QUANTITIES };

static const struct {
    const char *first_bin, *title;
} quantities[QUANTITIES] = {
    [MPI_TIME] = {"TIMELINE_F_MPI_TIME_0", "Time in MPI"},
    [IO_TIME] = {"TIMELINE_F_IO_TIME_0", "Time in I/O"},
    [SENT] = {"TIMELINE_BYTES_SENT_0", "Bytes sent through MPI"},
    [READ] = {"TIMELINE_BYTES_READ_0", "Bytes read"},
    [WRITTEN] = {"TIMELINE_BYTES_WRITTEN_0", "Bytes written"},
};

struct gathering {
    const struct tt_profile *profile;
    struct tt_grid grids[QUANTITIES]; /* one without cells is not wanted */
    enum tt_io_layer layer;
};

static bool add_bins(const struct telltale_record *record, void *context)
{
    struct gathering *gathering = context;
    double start = tt_number(record, "TIMELINE_F_START_TIMESTAMP") - gathering->profile->start;
    double width = tt_number(record, "TIMELINE_F_BIN_WIDTH");
    for (int i = 0; i < QUANTITIES; i++) {
        struct tt_grid *grid = &gathering->grids[i];
        int first =
            grid->cells ? telltale_schema_column(record->schema, quantities[i].first_bin) : -1;
        int bins = first < 0 ? 0 : (int)record->schema->columns[first].counter->length;
        for (int bin = 0; bin < bins; bin++)
            tt_grid_add(grid, record->rank, start + bin * width, start + (bin + 1) * width,
                        telltale_record_number(record, first + bin));
    }
    return true;
}

static bool walk_timeline(struct tt_run_subject *subject, struct gathering *gathering)
{
    const struct telltale_schema *table =
        telltale_log_find_table(subject->profile.log, "TIMELINE", NULL);
    if (table)
        tt_reading_walk(&subject->reading, table, add_bins, gathering);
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
    struct gathering *gathering = context;
    enum tt_io_layer layer = gathering->layer;
    double part = tt_layer_number(record, layer, "SLOWEST_RANK_BYTES") / tt_bytes_of(record);
    for (int i = 0; i < 2; i++) {
        double start = gathering->profile->start;
        const double span[] = {tt_layer_number(record, layer, counters[i][1]) - start,
                               tt_layer_number(record, layer, counters[i][2]) - start};
        add_merged(&gathering->grids[READ + i], record, layer, span,
                   tt_layer_number(record, layer, counters[i][0]), part);
    }
    return true;
}

static bool add_file_time(const struct telltale_record *record, void *context)
{
    struct gathering *gathering = context;
    double time = tt_time_of(record);
    add_merged(&gathering->grids[IO_TIME], record, gathering->layer, (double[2]){0}, time,
               tt_layer_number(record, gathering->layer, "F_SLOWEST_RANK_TIME") / time);
    return true;
}

static bool add_function_time(const struct telltale_record *record, void *grid)
{
    tt_grid_add(grid, record->rank, 0, 0, tt_time_of(record));
    return true;
}

/* STDIO, and whichever of the layers that may lie on one another has most of that role. */
static void walk_files(struct tt_run_subject *subject, struct gathering *gathering, tt_visit *visit,
                       double (*weigh)(const struct telltale_record *))
{
    const struct tt_source *layers = subject->profile.layers;
    enum tt_io_layer heaviest = TT_IO_POSIX;
    for (enum tt_io_layer layer = 0; layer < TT_IO_LAYERS; layer++)
        if (layer != TT_IO_STDIO &&
            weigh(layers[layer].total) > tt_or_zero(weigh(layers[heaviest].total)))
            heaviest = layer;
    for (enum tt_io_layer layer = 0; layer < TT_IO_LAYERS; layer++) {
        gathering->layer = layer;
        if (layers[layer].table && (layer == heaviest || layer == TT_IO_STDIO))
            tt_reading_walk(&subject->reading, layers[layer].table, visit, gathering);
    }
}

/* ---- Heat maps ---- */

static void draw_map(struct tt_output *out, enum quantity quantity, struct tt_grid *grid, bool wide)
{
    bool is_time = quantity == MPI_TIME || quantity == IO_TIME;
    double seconds = grid->length / (double)grid->columns;
    for (size_t i = 0; i < grid->rows * grid->columns; i++) {
        grid->cells[i] /= seconds * (double)tt_grid_ranks_in(grid, i / grid->columns);
        grid->cells[i] = is_time ? fmin(grid->cells[i], 1) : grid->cells[i];
    }
    tt_chart_heat_map(out,
                      &(struct tt_heat_map){
                          .title = quantities[quantity].title,
                          .x = {"Time since the start", tt_human_seconds, .greatest = grid->length},
                          .y = rank_axis(grid),
                          .scale = {is_time ? "Share of a rank's time" : "Rate of a rank",
                                    is_time ? tt_human_percent : tt_human_rate,
                                    .greatest = is_time ? least_darkest : 0},
                          .cells = grid->cells,
                          .rows = grid->rows,
                          .columns = grid->columns,
                          .wide = wide,
                      });
}

void tt_report_timeline(struct tt_output *out, struct tt_run_subject *subject)
{
    struct gathering gathering = {.profile = &subject->profile};
    struct tt_grid *grids = gathering.grids;
    for (int i = 0; i < QUANTITIES; i++)
        grids[i] = tt_grid_create(&subject->profile, MAP_ROWS, MAP_COLUMNS);
    bool measured = walk_timeline(subject, &gathering);
    if (!measured)
        walk_files(subject, &gathering, add_file_bytes, tt_bytes_of);

    int maps = 0, drawn = 0;
    for (int i = 0; i < QUANTITIES; i++)
        maps += grids[i].sum > 0;
    for (enum quantity i = 0; i < QUANTITIES; i++) {
        bool wide = !drawn && maps % 2;
        if (grids[i].sum > 0 && drawn++ == maps % 2)
            tt_html_group(out, "charts");
        if (grids[i].sum > 0)
            draw_map(out, i, &grids[i], wide);
        tt_grid_destroy(&grids[i]);
    }
    if (maps > 1)
        tt_html_group_end(out);
    if (maps && !measured)
        tt_html_note(out,
                     "An estimate, as the log has no timeline: a file's bytes are spread evenly "
                     "between its first and last access.");
    if (maps && grids->ranks_in_row > 1)
        tt_html_note(out, "Each row is the mean of %s neighbouring ranks.",
                     tt_human_whole((double)grids->ranks_in_row).text);
}

/* ---- Balance ---- */

struct balance {
    double edges[BALANCE_BARS + 1], mpi[BALANCE_BARS], io[BALANCE_BARS], most[BALANCE_BARS];
    size_t count, ranks_in_bar;
};

/* Scales a rank whose threads were in calls at once, so that it fits the run. */
static void fill_bar(struct balance *balance, const struct tt_grid *mpi, const struct tt_grid *io,
                     size_t first, size_t end)
{
    size_t bar = balance->count++;
    for (size_t row = first; row < end; row++) {
        double ranks = (double)tt_grid_ranks_in(mpi, row);
        double both = (mpi->cells[row] + io->cells[row]) / ranks;
        double weight = fmin(mpi->length / both, 1) / ranks / (double)(end - first);
        balance->mpi[bar] += mpi->cells[row] * weight;
        balance->io[bar] += io->cells[row] * weight;
        balance->most[bar] = fmax(balance->most[bar], fmin(both, mpi->length));
    }
    balance->edges[bar] = (double)(first * mpi->ranks_in_row) - 0.5;
    balance->edges[bar + 1] = fmin((double)(end * mpi->ranks_in_row), (double)mpi->ranks) - 0.5;
}

static void draw_ranks(struct tt_output *out, const struct tt_grid *mpi, const struct tt_grid *io)
{
    struct balance balance = {0};
    size_t step = (mpi->rows + BALANCE_BARS - 1) / BALANCE_BARS;
    for (size_t row = 0; row < mpi->rows; row += step)
        fill_bar(&balance, mpi, io, row, row + step < mpi->rows ? row + step : mpi->rows);
    struct tt_series series[3], *next = series;
    const double *x = balance.edges;
    if (mpi->sum > 0)
        *next++ = (struct tt_series){"MPI", TT_SERIES_STACKED, TT_STYLE_MPI,
                                     x,     balance.mpi,       balance.count};
    if (io->sum > 0)
        *next++ =
            (struct tt_series){"I/O", TT_SERIES_STACKED, TT_STYLE_IO, x, balance.io, balance.count};
    if (step > 1)
        *next++ = (struct tt_series){
            "The most of any rank in a bar", TT_SERIES_STEPS, 0, x, balance.most, balance.count};
    tt_chart_plot(out, &(struct tt_plot){
                           .title = "Each rank's time in recorded calls",
                           .x = rank_axis(mpi),
                           .y = {"Time", tt_human_seconds, .least = 0},
                           .series = series,
                           .count = (size_t)(next - series),
                           .wide = true,
                       });
    if (step > 1)
        tt_html_note(out, "Each bar is the mean of %s neighbouring ranks.",
                     tt_human_whole((double)(step * mpi->ranks_in_row)).text);
    if (mpi->sum > 0)
        tt_html_note(out, "The ranks with the least MPI time are those that the others wait for.");
}

static const struct telltale_record *on_host(const struct tt_profile *profile,
                                             const struct tt_source *source, const char *host)
{
    return tt_find(tt_walk_of(profile, source, TELLTALE_RECORD_BY_HOST), host);
}

static void add_host(struct tt_output *out, const struct tt_profile *profile,
                     const struct telltale_record *host)
{
    const struct telltale_record *proc = on_host(profile, &profile->proc, host->name);
    double ranks = host->processes, length = ranks * profile->length;
    double cpu_time = tt_number(proc, "PROC_F_USER_TIME") + tt_number(proc, "PROC_F_SYSTEM_TIME");
    tt_html_row(out);
    tt_html_text_cell(out, host->name);
    tt_html_cell(out, ranks, tt_human_whole);
    tt_html_share_cell(out, tt_time_of(on_host(profile, &profile->mpi, host->name)) / length);
    if (!profile->proc.total)
        return;
    tt_html_share_cell(out, tt_number(proc, "PROC_F_CPU_WAIT_TIME") / length);
    tt_html_cell(out, cpu_time / profile->length, tt_human_number);
    tt_html_cell(out, tt_number(proc, "PROC_SUMMED_MAX_RSS"), tt_human_bytes);
}

/* Of many hosts, those with the least MPI time. */
static size_t choose_hosts(const struct tt_profile *profile, const struct telltale_record **hosts)
{
    double waits[MOST_HOSTS + 1];
    size_t count = 0;
    struct tt_walk walk = tt_walk_of(profile, &profile->mpi, TELLTALE_RECORD_BY_HOST);
    if (!tt_next(&walk))
        walk.table = profile->lives.table;
    walk.index = 0;
    for (const struct telltale_record *host; (host = tt_next(&walk));) {
        double wait = tt_time_of(host) / host->processes;
        size_t place = count;
        for (; place && wait < waits[place - 1]; place--) {
            waits[place] = waits[place - 1];
            hosts[place] = hosts[place - 1];
        }
        waits[place] = wait;
        hosts[place] = host;
        count += count < MOST_HOSTS;
    }
    return count;
}

static void list_hosts(struct tt_output *out, const struct tt_profile *profile)
{
    const struct telltale_record *hosts[MOST_HOSTS + 1];
    size_t count = choose_hosts(profile, hosts);
    if (count < 2)
        return;
    tt_html_heading(out, "Nodes");
    tt_html_table(out);
    tt_html_text_column(out, "Node");
    tt_html_number_columns(out, "Ranks|Time in MPI");
    if (profile->proc.total)
        tt_html_number_columns(out, "Waiting for a CPU|Cores busy|Summed peak memory");
    tt_html_table_body(out);
    for (size_t i = 0; i < count; i++)
        add_host(out, profile, hosts[i]);
    tt_html_table_end(out);
    if (profile->hosts > (double)count)
        tt_html_note(out, "Of %s nodes, these have the least MPI time.",
                     tt_human_whole(profile->hosts).text);
}

void tt_report_balance(struct tt_output *out, struct tt_run_subject *subject)
{
    const struct tt_profile *profile = &subject->profile;
    if (profile->processes < 2)
        return;
    struct gathering gathering = {.profile = profile};
    struct tt_grid mpi = tt_grid_create(profile, FINE_ROWS, 1), *io = &gathering.grids[IO_TIME];
    *io = tt_grid_create(profile, FINE_ROWS, 1);
    if (profile->mpi.table)
        tt_reading_walk(&subject->reading, profile->mpi.table, add_function_time, &mpi);
    walk_timeline(subject, &gathering);
    bool measured = io->sum > 0;
    if (!measured)
        walk_files(subject, &gathering, add_file_time, tt_time_of);
    for (size_t row = 0; profile->time.nested && mpi.cells && io->cells && row < mpi.rows; row++)
        mpi.cells[row] = tt_clamp(mpi.length * (double)tt_grid_ranks_in(&mpi, row) - io->cells[row],
                                  0, mpi.cells[row]);
    if (mpi.cells && io->cells && mpi.sum + io->sum > 0)
        draw_ranks(out, &mpi, io);
    if (!measured && io->sum > 0)
        tt_html_note(out, "I/O is an estimate: for a file that all ranks share, the log has only "
                          "the slowest rank's time, and the rest is spread evenly.");
    tt_grid_destroy(&mpi);
    tt_grid_destroy(io);
    list_hosts(out, profile);
}
