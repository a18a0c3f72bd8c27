/* A sheet of facts that one function describes for a terminal, for JSON and for a page.
 *
 * The function gives each fact twice: as a line for people, and as values for programs. The
 * sheet's format takes one and ignores the other. All text is escaped. */
#ifndef TT_SHEET_H
#define TT_SHEET_H

#include "logutils/util/human.h"
#include "logutils/util/output.h"

enum tt_sheet_format { TT_SHEET_TEXT, TT_SHEET_JSON, TT_SHEET_HTML };
#define TT_SHEET_CHOICES "text|json"

struct tt_sheet {
    struct tt_output *out;
    enum tt_sheet_format format;
    struct tt_output line;
    const char *label;
    unsigned depth;
    uint32_t lists; /* a bit for each depth that is a list */
    bool follows;   /* the next JSON value needs a comma */
    bool gap;       /* the next line starts a paragraph */
    bool started;
};

struct tt_sheet tt_sheet_begin(struct tt_output *out, enum tt_sheet_format format);
void tt_sheet_end(struct tt_sheet *sheet);

/* ---- For people ---- */

/* Starts a line, which is wrapped when it ends. An empty label continues the one above. */
void tt_line(struct tt_sheet *sheet, const char *label, const char *format, ...)
    __attribute__((format(printf, 3, 4)));
void tt_line_add(struct tt_sheet *sheet, const char *format, ...)
    __attribute__((format(printf, 2, 3)));
/* Adds a phrase after a comma, with the number in place of its %s; nothing if that is NaN. */
void tt_line_figure(struct tt_sheet *sheet, const char *phrase, double value,
                    tt_humanize *humanize);
/* Says so on a line that is still empty. */
void tt_line_or(struct tt_sheet *sheet, const char *otherwise);
void tt_paragraph(struct tt_sheet *sheet);

/* ---- For programs. In a list, the key is NULL. NaN and NULL become null. ---- */

void tt_json_object(struct tt_sheet *sheet, const char *key);
void tt_json_list(struct tt_sheet *sheet, const char *key);
void tt_json_end(struct tt_sheet *sheet);
void tt_json_number(struct tt_sheet *sheet, const char *key, double value);
void tt_json_rank(struct tt_sheet *sheet, const char *key, int32_t rank);
void tt_json_text(struct tt_sheet *sheet, const char *key, const char *text);
void tt_json_flag(struct tt_sheet *sheet, const char *key, bool flag);

#endif
