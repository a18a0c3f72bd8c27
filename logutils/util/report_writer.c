/* A sheet of facts as text, JSON or HTML. */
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

static void print_line(struct tt_sheet *sheet)
{
    struct tt_output safe = {0};
    tt_print_escaped(&safe, sheet->label);
    do
        tt_print_char(&safe, ' ');
    while (safe.size < LABEL_WIDTH);
    size_t column = safe.size;
    tt_print_bytes(sheet->out, safe.data, column);
    tt_print_escaped(&safe, sheet->line.data);
    tt_print_char(&safe, '\0');
    print_wrapped(sheet->out, safe.data + column, column);
    tt_output_free(&safe);
}

static void end_line(struct tt_sheet *sheet)
{
    if (!sheet->label)
        return;
    tt_print_char(&sheet->line, '\0');
    if (sheet->format == TT_SHEET_HTML)
        tt_html(sheet->out, "<dt>%s</dt><dd>%s</dd>\n", sheet->label, sheet->line.data);
    else if (sheet->format == TT_SHEET_TEXT)
        print_line(sheet);
    sheet->label = NULL;
    sheet->line.size = 0;
}

__attribute__((format(printf, 2, 0))) static void add(struct tt_sheet *sheet, const char *format,
                                                      va_list arguments)
{
    char piece[LONGEST_PIECE];
    bool cut = vsnprintf(piece, sizeof piece, format, arguments) >= (int)sizeof piece;
    tt_print(&sheet->line, piece);
    tt_print(&sheet->line, cut ? "..." : "");
}

void tt_line(struct tt_sheet *sheet, const char *label, const char *format, ...)
{
    end_line(sheet);
    if (sheet->gap && sheet->started && sheet->format == TT_SHEET_TEXT)
        tt_print_char(sheet->out, '\n');
    sheet->gap = false;
    sheet->started = true;
    sheet->label = label;
    va_list arguments;
    va_start(arguments, format);
    add(sheet, format, arguments);
    va_end(arguments);
}

void tt_line_add(struct tt_sheet *sheet, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    add(sheet, format, arguments);
    va_end(arguments);
}

void tt_line_figure(struct tt_sheet *sheet, const char *phrase, double value, tt_humanize *humanize)
{
    const char *gap = strstr(phrase, "%s");
    if (!isnan(value))
        tt_line_add(sheet, "%s%.*s%s%s", sheet->line.size ? ", " : "", (int)(gap - phrase), phrase,
                    humanize(value).text, gap + 2);
}

void tt_line_or(struct tt_sheet *sheet, const char *otherwise)
{
    if (!sheet->line.size)
        tt_print(&sheet->line, otherwise);
}

void tt_paragraph(struct tt_sheet *sheet)
{
    sheet->gap = true;
}

/* ---- For programs ---- */

/* Returns whether the value is to be printed. */
static bool put_key(struct tt_sheet *sheet, const char *key)
{
    if (sheet->format != TT_SHEET_JSON)
        return false;
    if (sheet->depth)
        tt_printf(sheet->out, "%s\n%*s", sheet->follows ? "," : "", 2 * (int)sheet->depth, "");
    if (key) {
        tt_print_json(sheet->out, key);
        tt_print(sheet->out, ": ");
    }
    sheet->follows = true;
    return true;
}

static void put_container(struct tt_sheet *sheet, const char *key, bool list)
{
    if (!put_key(sheet, key))
        return;
    tt_print_char(sheet->out, list ? '[' : '{');
    sheet->lists = sheet->lists << 1 | list;
    sheet->depth++;
    sheet->follows = false;
}

void tt_json_object(struct tt_sheet *sheet, const char *key)
{
    put_container(sheet, key, false);
}

void tt_json_list(struct tt_sheet *sheet, const char *key)
{
    put_container(sheet, key, true);
}

void tt_json_end(struct tt_sheet *sheet)
{
    if (sheet->format != TT_SHEET_JSON)
        return;
    sheet->depth--;
    if (sheet->follows)
        tt_printf(sheet->out, "\n%*s", 2 * (int)sheet->depth, "");
    tt_print_char(sheet->out, sheet->lists & 1 ? ']' : '}');
    sheet->lists >>= 1;
    sheet->follows = true;
}

void tt_json_number(struct tt_sheet *sheet, const char *key, double value)
{
    if (!put_key(sheet, key))
        return;
    if (!isfinite(value))
        tt_print(sheet->out, "null");
    else if (fabs(value) < 0x1p53 && value == floor(value))
        tt_print_integer(sheet->out, (int64_t)value);
    else
        tt_print_real(sheet->out, value);
}

void tt_json_rank(struct tt_sheet *sheet, const char *key, int32_t rank)
{
    tt_json_number(sheet, key, rank < 0 ? NAN : (double)rank);
}

void tt_json_text(struct tt_sheet *sheet, const char *key, const char *text)
{
    if (put_key(sheet, key))
        tt_print_json(sheet->out, text);
}

void tt_json_flag(struct tt_sheet *sheet, const char *key, bool flag)
{
    if (put_key(sheet, key))
        tt_print(sheet->out, flag ? "true" : "false");
}

struct tt_sheet tt_sheet_begin(struct tt_output *out, enum tt_sheet_format format)
{
    struct tt_sheet sheet = {.out = out, .format = format};
    tt_print(out, format == TT_SHEET_HTML ? "<dl>\n" : "");
    tt_json_object(&sheet, NULL);
    return sheet;
}

void tt_sheet_end(struct tt_sheet *sheet)
{
    end_line(sheet);
    tt_json_end(sheet);
    tt_print(sheet->out, sheet->format == TT_SHEET_HTML   ? "</dl>\n"
                         : sheet->format == TT_SHEET_JSON ? "\n"
                                                          : "");
    tt_output_free(&sheet->line);
}
