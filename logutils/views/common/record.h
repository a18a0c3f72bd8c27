/* Showing a record by the roles of its counters. */
#ifndef TT_COMMON_RECORD_H
#define TT_COMMON_RECORD_H

#include "logutils/analysis/profile.h"
#include "logutils/util/report_writer.h"

enum { TT_NAME_WIDTH = 44, TT_MOST_ROWS = 200 };

/* A line with its share, calls, bytes and name. It leaves the record's JSON object open. */
void tt_summarize_record(struct tt_report_writer *writer, const struct tt_profile *profile,
                         const struct telltale_record *record);
void tt_role_cell(struct tt_output *out, const struct telltale_record *record,
                  enum telltale_role role, tt_humanize *humanize);

#endif
