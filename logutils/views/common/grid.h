/* A grid of ranks against time, in bounded memory. */
#ifndef TT_GRID_H
#define TT_GRID_H

#include "logutils/views/common/subject.h"

/* Amounts by rank and time. Neighbouring ranks share a row where there are too many. */
struct tt_grid {
    size_t ranks, ranks_in_row, rows, columns;
    double length; /* the seconds that the columns cover */
    double *cells; /* row by row; NULL if memory ran out, and then nothing is added */
    double sum;
};
struct tt_grid tt_grid_create(const struct tt_profile *profile, size_t most_rows, size_t columns);
void tt_grid_destroy(struct tt_grid *grid);
size_t tt_grid_ranks_in(const struct tt_grid *grid, size_t row);
/* Spreads an amount evenly between two times of the run; for rank -1, also over all ranks. */
void tt_grid_add(struct tt_grid *grid, int32_t rank, double from, double to, double amount);

#endif
