/* The frame of a page, and its text. */
#include "logutils/util/html/page.h"

#include <stdarg.h>

#include "logutils/util/escape.h"
#include "logutils/util/html/style.h"

void tt_html_text(struct tt_output *out, const char *text)
{
    struct tt_output plain = {0};
    tt_print_escaped(&plain, text);
    for (size_t i = 0; i < plain.size; i++) {
        if (strchr("<>&\"'", plain.data[i]))
            tt_printf(out, "&#%d;", plain.data[i]);
        else
            tt_print_char(out, plain.data[i]);
    }
    tt_output_free(&plain);
}

void tt_html(struct tt_output *out, const char *markup, ...)
{
    va_list texts;
    va_start(texts, markup);
    for (const char *gap; (gap = strstr(markup, "%s")); markup = gap + 2) {
        tt_print_bytes(out, markup, (size_t)(gap - markup));
        tt_html_text(out, va_arg(texts, const char *));
    }
    va_end(texts);
    tt_print(out, markup);
}

void tt_html_begin(struct tt_output *out, const char *title, const char *subtitle)
{
    tt_html(out,
            "<!DOCTYPE html>\n<html lang='en'><head><meta charset='utf-8'>\n"
            "<meta name='viewport' content='width=device-width,initial-scale=1'>\n"
            "<meta http-equiv='Content-Security-Policy' content=\"default-src 'none';"
            "style-src 'unsafe-inline';script-src 'unsafe-inline'\">\n"
            "<title>%s - Telltale</title>\n<style>\n",
            title);
    tt_print(out, tt_html_style);
    tt_print(out, "</style></head><body>\n");
    tt_print(out, tt_html_patterns);
    tt_html(out, "<header><h1>%s</h1><p>%s</p><nav></nav></header>\n<main>\n", title, subtitle);
}

void tt_html_end(struct tt_output *out)
{
    tt_print(out, "</main><footer>Made by Telltale " PACKAGE_VERSION "</footer>\n<script>\n");
    tt_print(out, tt_html_script);
    tt_print(out, "</script></body></html>\n");
}

void tt_html_section(struct tt_output *out, const char *id, const char *title)
{
    tt_html(out, "<section id='%s'><h2>%s</h2>\n", id, title);
}

void tt_html_section_end(struct tt_output *out)
{
    tt_print(out, "</section>\n");
}

void tt_html_heading(struct tt_output *out, const char *title)
{
    tt_html(out, "<h3>%s</h3>\n", title);
}

void tt_html_note(struct tt_output *out, const char *format, ...)
{
    char text[1024];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    tt_html(out, "<p class='note'>%s</p>\n", text);
}

void tt_html_group(struct tt_output *out, const char *kind)
{
    tt_html(out, "<div class='%s'>\n", kind);
}

void tt_html_group_end(struct tt_output *out)
{
    tt_print(out, "</div>\n");
}

void tt_html_tile(struct tt_output *out, const char *label, const char *value, const char *detail)
{
    tt_html(out, "<div class='tile'><span>%s</span><b>%s</b><small>%s</small></div>\n", label,
            value, detail ? detail : "");
}
