/* Writes facts as text, JSON or HTML. */
#include "logutils/util/report_writer.h"

#include <math.h>
#include <stdarg.h>

#include "logutils/util/escape.h"
#include "logutils/util/html/page.h"

enum { LABEL_WIDTH = 12, WIDTH = 100, LONGEST_PIECE = 2048 };

/* ---- For people ---- */

/* Breaks only at spaces, so that a path can still be copied. */
static void print_wrapped(struct tt_output *out, const char *text, size_t column)
{
    for (bool first = true; *text; first = false) {
        size_t spaces = strspn(text, " "), length = strcspn(text + spaces, " ");
        bool fits = column + spaces + length <= WIDTH || LABEL_WIDTH + length > WIDTH;
        if (!first && !fits) {
            tt_printf(out, "\n%*s", LABEL_WIDTH, "");
            column = LABEL_WIDTH;
            text += spaces;
            spaces = 0;
        }
        tt_print_bytes(out, text, spaces + length);
        column += spaces + length;
        text += spaces + length;
    }
    tt_print_char(out, '\n');
}

static void print_line(struct tt_report_writer *writer)
{
    struct tt_output safe = {0};
    tt_print_escaped(&safe, writer->label);
    do
        tt_print_char(&safe, ' ');
    while (safe.size < LABEL_WIDTH);
    size_t column = safe.size;
    tt_print_bytes(writer->out, safe.data, column);
    tt_print_escaped(&safe, writer->line.data);
    tt_print_char(&safe, '\0');
    print_wrapped(writer->out, safe.data + column, column);
    tt_output_free(&safe);
}

static void end_line(struct tt_report_writer *writer)
{
    if (!writer->label)
        return;
    tt_print_char(&writer->line, '\0');
    if (writer->format == TT_REPORT_HTML)
        tt_html(writer->out, "<dt>%s</dt><dd>%s</dd>\n", writer->label, writer->line.data);
    else if (writer->format == TT_REPORT_TEXT)
        print_line(writer);
    writer->label = NULL;
    writer->line.size = 0;
}

__attribute__((format(printf, 2, 0))) static void add(struct tt_report_writer *writer,
                                                      const char *format, va_list arguments)
{
    char piece[LONGEST_PIECE];
    bool cut = vsnprintf(piece, sizeof piece, format, arguments) >= (int)sizeof piece;
    tt_print(&writer->line, piece);
    tt_print(&writer->line, cut ? "..." : "");
}

void tt_line(struct tt_report_writer *writer, const char *label, const char *format, ...)
{
    end_line(writer);
    if (writer->gap && writer->started && writer->format == TT_REPORT_TEXT)
        tt_print_char(writer->out, '\n');
    writer->gap = false;
    writer->started = true;
    writer->label = label;
    va_list arguments;
    va_start(arguments, format);
    add(writer, format, arguments);
    va_end(arguments);
}

void tt_line_add(struct tt_report_writer *writer, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    add(writer, format, arguments);
    va_end(arguments);
}

void tt_line_figure(struct tt_report_writer *writer, const char *phrase, double value,
                    tt_humanize *humanize)
{
    const char *gap = strstr(phrase, "%s");
    if (!isnan(value))
        tt_line_add(writer, "%s%.*s%s%s", writer->line.size ? ", " : "", (int)(gap - phrase),
                    phrase, humanize(value).text, gap + 2);
}

void tt_line_or(struct tt_report_writer *writer, const char *otherwise)
{
    if (!writer->line.size)
        tt_print(&writer->line, otherwise);
}

void tt_paragraph(struct tt_report_writer *writer)
{
    writer->gap = true;
}

/* ---- For programs ---- */

/* Returns whether the value is to be printed. */
static bool put_key(struct tt_report_writer *writer, const char *key)
{
    if (writer->format != TT_REPORT_JSON)
        return false;
    if (writer->depth)
        tt_printf(writer->out, "%s\n%*s", writer->follows ? "," : "", 2 * (int)writer->depth, "");
    if (key) {
        tt_print_json(writer->out, key);
        tt_print(writer->out, ": ");
    }
    writer->follows = true;
    return true;
}

static void put_container(struct tt_report_writer *writer, const char *key, bool list)
{
    if (!put_key(writer, key))
        return;
    tt_print_char(writer->out, list ? '[' : '{');
    writer->lists = writer->lists << 1 | list;
    writer->depth++;
    writer->follows = false;
}

void tt_json_object(struct tt_report_writer *writer, const char *key)
{
    put_container(writer, key, false);
}

void tt_json_list(struct tt_report_writer *writer, const char *key)
{
    put_container(writer, key, true);
}

void tt_json_end(struct tt_report_writer *writer)
{
    if (writer->format != TT_REPORT_JSON)
        return;
    writer->depth--;
    if (writer->follows)
        tt_printf(writer->out, "\n%*s", 2 * (int)writer->depth, "");
    tt_print_char(writer->out, writer->lists & 1 ? ']' : '}');
    writer->lists >>= 1;
    writer->follows = true;
}

void tt_json_number(struct tt_report_writer *writer, const char *key, double value)
{
    if (!put_key(writer, key))
        return;
    if (!isfinite(value))
        tt_print(writer->out, "null");
    else if (fabs(value) < 0x1p53 && value == floor(value))
        tt_print_integer(writer->out, (int64_t)value);
    else
        tt_print_real(writer->out, value);
}

void tt_json_rank(struct tt_report_writer *writer, const char *key, int32_t rank)
{
    tt_json_number(writer, key, rank < 0 ? NAN : (double)rank);
}

void tt_json_text(struct tt_report_writer *writer, const char *key, const char *text)
{
    if (put_key(writer, key))
        tt_print_json(writer->out, text);
}

void tt_json_flag(struct tt_report_writer *writer, const char *key, bool flag)
{
    if (put_key(writer, key))
        tt_print(writer->out, flag ? "true" : "false");
}

struct tt_report_writer tt_report_writer_begin(struct tt_output *out,
                                               enum tt_report_writer_format format)
{
    struct tt_report_writer writer = {.out = out, .format = format};
    tt_print(out, format == TT_REPORT_HTML ? "<dl>\n" : "");
    tt_json_object(&writer, NULL);
    return writer;
}

void tt_report_writer_end(struct tt_report_writer *writer)
{
    end_line(writer);
    tt_json_end(writer);
    tt_print(writer->out, writer->format == TT_REPORT_HTML   ? "</dl>\n"
                          : writer->format == TT_REPORT_JSON ? "\n"
                                                             : "");
    tt_output_free(&writer->line);
}
