/* A view: how `summary`, `report` and `compare` show one module. Every field is optional.
 * To add one, write its file, list that in Makefile.am, and add its name to TT_VIEWS in list.h. */
#ifndef TT_VIEW_H
#define TT_VIEW_H

#include "logutils/util/html/chart.h"
#include "logutils/util/html/table.h"
#include "logutils/util/report_writer.h"
#include "logutils/views/common/items.h"

/* Both print nothing for a log that lacks the module, unless that is worth saying. */
typedef void tt_summary_section(struct tt_report_writer *writer, struct tt_run_subject *subject);
typedef void tt_report_body(struct tt_output *out, struct tt_run_subject *subject);

struct tt_report_section {
    int position; /* sections are in order of this, from 10 to 1000 */
    const char *id, *title;
    tt_report_body *write;
};

/* How the call paths of two runs are compared. */
struct tt_path_comparison {
    const char *module, *counter;
    bool of_memory;          /* bytes for each process, and not seconds for each core */
    const char *key, *label; /* in JSON, and in text */
    const char *title;       /* on the page */
};

enum { TT_MOST_VIEW_TABLES = 8 };

struct tt_view {
    /* The tables that it shows, or that restate those. The generic view leaves them out. */
    struct tt_table_name {
        const char *module, *name; /* with no name, all of the module's */
    } tables[TT_MOST_VIEW_TABLES];
    tt_summary_section *summarize;
    struct tt_report_section report;
    void (*compare)(struct tt_pairing *pairing);
    struct tt_path_comparison paths;
};

/* Shows some of the summary's sections in the report. The list ends with NULL. */
void tt_report_facts(struct tt_output *out, struct tt_run_subject *subject,
                     tt_summary_section *const *sections);

#endif
