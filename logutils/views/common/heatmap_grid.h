/* Fills grids of ranks and time from a log's records, for the report's charts. */
#ifndef TT_HEATMAP_GRID_H
#define TT_HEATMAP_GRID_H

#include "logutils/util/html/axis.h"
#include "logutils/views/common/grid.h"

enum tt_quantity {
    TT_GRID_COMMUNICATION_TIME,
    TT_GRID_IO_TIME,
    TT_GRID_SENT,
    TT_GRID_READ,
    TT_GRID_WRITTEN,
    TT_QUANTITIES
};

struct tt_heatmap_grid {
    const struct tt_profile *profile;
    struct tt_grid grids[TT_QUANTITIES]; /* one without cells is not wanted */
};

/* Every quantity. Returns whether the log has a timeline. */
bool tt_gather_timeline(struct tt_run_subject *subject, struct tt_heatmap_grid *heatmap);
/* Estimates from the records of files: of the bytes read and written, and of the time in I/O. */
void tt_gather_file_bytes(struct tt_run_subject *subject, struct tt_heatmap_grid *heatmap);
void tt_gather_file_time(struct tt_run_subject *subject, struct tt_heatmap_grid *heatmap);
/* From the records of functions, into a grid of one column. */
void tt_gather_communication_time(struct tt_run_subject *subject, struct tt_grid *grid);

struct tt_axis tt_rank_axis(const struct tt_grid *grid);

#endif
