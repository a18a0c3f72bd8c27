/* A heat map in shades of one colour, with one path for each shade. */
#include <math.h>

#include "logutils/util/html/axis.h"

enum { SHADES = 10, SWATCH = 14, FEW_ROWS = 12 };

/* Only an empty cell gets shade 0, so that the least activity still shows. */
static int shade_of(double value, double greatest)
{
    return value > 0 ? (int)fmin(fmax(ceil(value / greatest * SHADES), 1), SHADES) : 0;
}

static void open_shade(struct tt_output *out, int shade)
{
    tt_printf(out, "<path class='heat' shape-rendering='crispEdges' opacity='%.2f' d='",
              (double)shade / SHADES);
}

static void draw_shade(struct tt_output *out, const struct tt_heat_map *map, int shade,
                       double greatest)
{
    open_shade(out, shade);
    for (size_t row = 0; row < map->rows; row++) {
        const double *cells = map->cells + row * map->columns;
        for (size_t column = 0; column < map->columns; column++) {
            size_t first = column;
            while (column < map->columns && shade_of(cells[column], greatest) == shade)
                column++;
            if (column > first)
                tt_printf(out, "M%zu %zuH%zuv1H%zuz", first, row, column, first);
        }
    }
    tt_print(out, "'/>\n");
}

static void draw_key(struct tt_output *out, const struct tt_axis *scale)
{
    tt_html(out, "<div class='legend'><span>%s: 0 ", scale->label);
    tt_printf(out, "<svg width='%d' height='%d' aria-hidden='true'>", SHADES * SWATCH, SWATCH);
    for (int shade = 1; shade <= SHADES; shade++) {
        open_shade(out, shade);
        tt_printf(out, "M%d 0h%dv%dh-%dz'/>", (shade - 1) * SWATCH, SWATCH, SWATCH, SWATCH);
    }
    tt_html(out, "</svg>%s</span></div>", tt_axis_words(scale, scale->greatest).text);
}

void tt_chart_heat_map(struct tt_output *out, const struct tt_heat_map *map)
{
    if (!map->rows || !map->columns)
        return;
    struct tt_axis scale = map->scale;
    for (size_t i = 0; i < map->rows * map->columns; i++)
        tt_axis_include(&scale, map->cells[i]);
    struct tt_axes axes = tt_axes_begin(out, map->title, map->wide, map->x, map->y);
    double width = axes.x.to - axes.x.from, height = axes.y.to - axes.y.from;
    tt_printf(out, "<g transform='matrix(%.5f 0 0 %.5f %.1f %.1f)'>\n",
              width / (double)map->columns, height / (double)map->rows, axes.x.from, axes.y.from);
    for (int shade = 1; shade <= SHADES; shade++)
        draw_shade(out, map, shade, scale.greatest);
    tt_print(out, "</g>");
    for (size_t row = 1; row < map->rows && map->rows <= FEW_ROWS; row++)
        tt_printf(out, "<path class='grid' d='M%.1f %.1fh%.1f'/>", axes.x.from,
                  axes.y.from + height * (double)row / (double)map->rows, width);
    tt_printf(out, "<path class='grid' d='M%.1f %.1fv%.1fh%.1fV%.1f'/>", axes.x.from, axes.y.from,
              height, width, axes.y.from);
    tt_axes_draw_x(out, &axes, true);
    tt_axes_draw_y(out, &axes, false);
    tt_print(out, "</svg>");
    draw_key(out, &scale);
    tt_print(out, "</figure>\n");
}
