/* A call tree as a flame graph in SVG, with callers above what they call. */
#ifndef TT_PATHS_FLAME_GRAPH_H
#define TT_PATHS_FLAME_GRAPH_H

#include "logutils/util/output.h"
#include "logutils/views/paths/tree.h"

/* Widths are the first weight. */
void tt_draw_flame_graph(struct tt_output *out, const char *title, const struct tt_node *root,
                         tt_humanize *unit);

#endif
