/* What the charts share: the figure, its axes and its legend. */
#ifndef TT_HTML_AXIS_H
#define TT_HTML_AXIS_H

#include "logutils/util/html/chart.h"

enum { TT_NARROW_CHART = 510, TT_WIDE_CHART = 1040 };

/* An axis on the page: its least value lies at `from`, and its greatest at `to`. */
struct tt_scale {
    struct tt_axis axis;
    double from, to;
};

/* Widens the axis to reach a value. */
void tt_axis_include(struct tt_axis *axis, double value);
/* Widens it to end at ticks. */
void tt_axis_round(struct tt_axis *axis);
double tt_scale_position(const struct tt_scale *scale, double value);
/* A value with the axis's unit, and without needless zeros. */
struct tt_human tt_axis_words(const struct tt_axis *axis, double value);

struct tt_axes {
    struct tt_scale x, y;
};
/* Opens a figure, and places two axes in it. */
struct tt_axes tt_axes_begin(struct tt_output *out, const char *title, bool wide, struct tt_axis x,
                             struct tt_axis y);
void tt_axes_draw_x(struct tt_output *out, const struct tt_axes *axes, bool ticks);
void tt_axes_draw_y(struct tt_output *out, const struct tt_axes *axes, bool grid);

/* Opens a figure and its drawing. The caller closes both. */
void tt_figure_begin(struct tt_output *out, const char *title, double width, double height);
void tt_svg_text(struct tt_output *out, double x, double y, const char *class, const char *text);
/* Fills the outline, which is SVG path data, with a style's colour and hatching. */
void tt_svg_area(struct tt_output *out, const char *outline, unsigned style, const char *tip);
void tt_svg_box(struct tt_output *out, double x, double y, double width, double height,
                unsigned style, const char *tip);
void tt_legend_swatch(struct tt_output *out, unsigned style);

#endif
