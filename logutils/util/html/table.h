/* Tables that a click on a heading sorts. */
#ifndef TT_HTML_TABLE_H
#define TT_HTML_TABLE_H

#include "logutils/util/html/page.h"
#include "logutils/util/human.h"

/* A table is: tt_html_table, its headings, each row with its cells, and tt_html_table_end. */
void tt_html_table(struct tt_output *out);
void tt_html_text_column(struct tt_output *out, const char *heading);
/* Headings of columns of numbers, separated by `|`. */
void tt_html_number_columns(struct tt_output *out, const char *headings);
void tt_html_number_column(struct tt_output *out, const char *heading);
void tt_html_table_body(struct tt_output *out);
void tt_html_row(struct tt_output *out);
void tt_html_table_end(struct tt_output *out);

void tt_html_text_cell(struct tt_output *out, const char *text);
void tt_html_cell(struct tt_output *out, double value, tt_humanize *humanize);
/* An estimate gets a ~ in front. */
void tt_html_marked_cell(struct tt_output *out, double value, tt_humanize *humanize, bool estimate);
/* A share from 0 to 1, with a small bar. */
void tt_html_share_cell(struct tt_output *out, double share);
/* A small histogram, with a tooltip for each bar. It sorts by the mean bin. */
void tt_html_histogram_cell(struct tt_output *out, const double *counts, const char *const *labels,
                            size_t bins);

#endif
