/* Figures: counters whose names stay the same whichever events they are made from. */
#ifndef TT_HW_FIGURES_H
#define TT_HW_FIGURES_H

#include <stdbool.h>
#include <stddef.h>

enum tt_figure {
    TT_NO_FIGURE,
    TT_CYCLES,
    TT_INSTRUCTIONS,
    TT_CACHE_MISSES,
    TT_BRANCH_MISSES,
    TT_FLOPS,
    TT_MEMORY_LINES,
    TT_NODE_MEMORY_BYTES,
    TT_GPU_BUSY_TIME,
    TT_GPU_ENERGY,
};

enum { TT_RECIPE_PARTS = 2 };

/* One way to make a figure: the sum of the events that match, times `scale`. */
struct tt_recipe {
    const char *group; /* the name in TELLTALE_HW_EVENTS that asks for these events, or NULL */
    enum tt_figure figure;
    double scale;
    const char *events[TT_RECIPE_PARTS]; /* names or patterns; none after the last recipe */
};
extern const struct tt_recipe tt_recipes[];

/* The figure's first recipe whose events are all being counted, or NULL. */
const struct tt_recipe *tt_figure_recipe(enum tt_figure figure);

struct tt_figure_value {
    bool known, scaled;
    size_t events;
    long double amount; /* wide enough for any count */
};
/* Safe in a signal handler, once tt_figures_settle has matched the events to the figures. */
struct tt_figure_value tt_figure_value(enum tt_figure figure);
void tt_figures_settle(void);

#endif
