/* Writes facts that one function describes as text, as JSON or as part of a page.
 *
 * The function gives each fact twice: as a line for people, and as values for programs. The
 * writer's format takes one and ignores the other. All text is escaped. */
#ifndef TT_REPORT_WRITER_H
#define TT_REPORT_WRITER_H

#include "logutils/util/human.h"
#include "logutils/util/output.h"

enum tt_report_writer_format { TT_REPORT_TEXT, TT_REPORT_JSON, TT_REPORT_HTML };
#define TT_REPORT_CHOICES "text|json"

struct tt_report_writer {
    struct tt_output *out;
    enum tt_report_writer_format format;
    struct tt_output line;
    const char *label;
    unsigned depth;
    uint32_t lists; /* a bit for each depth that is a list */
    bool follows;   /* the next JSON value needs a comma */
    bool gap;       /* the next line starts a paragraph */
    bool started;
};

struct tt_report_writer tt_report_writer_begin(struct tt_output *out,
                                               enum tt_report_writer_format format);
void tt_report_writer_end(struct tt_report_writer *writer);

/* ---- For people ---- */

/* Starts a line, which is wrapped when it ends. An empty label continues the one above. */
void tt_line(struct tt_report_writer *writer, const char *label, const char *format, ...)
    __attribute__((format(printf, 3, 4)));
void tt_line_add(struct tt_report_writer *writer, const char *format, ...)
    __attribute__((format(printf, 2, 3)));
/* Adds a phrase after a comma, with the number in place of its %s; nothing if that is NaN. */
void tt_line_figure(struct tt_report_writer *writer, const char *phrase, double value,
                    tt_humanize *humanize);
/* Puts `otherwise` on the line if that is still empty. */
void tt_line_or(struct tt_report_writer *writer, const char *otherwise);
void tt_paragraph(struct tt_report_writer *writer);

/* ---- For programs. In a list, the key is NULL. NaN and NULL become null. ---- */

void tt_json_object(struct tt_report_writer *writer, const char *key);
void tt_json_list(struct tt_report_writer *writer, const char *key);
void tt_json_end(struct tt_report_writer *writer);
void tt_json_number(struct tt_report_writer *writer, const char *key, double value);
void tt_json_rank(struct tt_report_writer *writer, const char *key, int32_t rank);
void tt_json_text(struct tt_report_writer *writer, const char *key, const char *text);
void tt_json_flag(struct tt_report_writer *writer, const char *key, bool flag);

#endif
