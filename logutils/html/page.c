/* The frame of a page, its text, and its way to the disk. */
#include "logutils/html/page.h"

#include <errno.h>
#include <limits.h>
#include <stdarg.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include <telltale/log.h>

#include "logutils/cli/command.h"
#include "logutils/cli/escape.h"
#include "logutils/cli/message.h"
#include "logutils/cli/new_file.h"
#include "logutils/html/style.h"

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

/* ---- Saving ---- */

static bool is_log(const char *path)
{
    struct telltale_error error;
    struct telltale_log *log = telltale_log_open(path, &error);
    telltale_log_close(log);
    return log || error.problem == TELLTALE_CUT || error.problem == TELLTALE_DAMAGED ||
           error.problem == TELLTALE_UNSUPPORTED;
}

/* Closes the file, and returns an errno or 0. */
static int fill(const char *path, FILE *file, void (*write)(struct tt_output *, void *),
                void *context)
{
    int error = errno;
    if (file) {
        struct tt_output out = {.file = file};
        write(&out, context);
        tt_output_flush(&out);
        tt_output_free(&out);
        error = fclose(file) != 0 && !out.error ? errno : out.error;
    }
    return error ? tt_complain("cannot write %s: %s", path, strerror(error)) : TT_SUCCESS;
}

static int replace(const char *path, void (*write)(struct tt_output *, void *), void *context)
{
    int descriptor = tt_new_file_create(path);
    if (descriptor < 0)
        return TT_FAILURE;
    bool saved = fill(path, fdopen(dup(descriptor), "w"), write, context) == TT_SUCCESS &&
                 tt_new_file_publish(descriptor, path, 0600, true);
    tt_new_file_abandon();
    close(descriptor);
    return saved ? TT_SUCCESS : TT_FAILURE;
}

int tt_html_save(const char *path, void (*write)(struct tt_output *out, void *context),
                 void *context)
{
    if (strcmp(path, "-") == 0) {
        write(&tt_stdout, context);
        return TT_SUCCESS;
    }
    struct stat status;
    if (stat(path, &status) == 0 && S_ISREG(status.st_mode) && is_log(path))
        return tt_complain("%s is a log, and is not replaced by a page", path);
    /* A link, a pipe or a device is written through. */
    bool special = lstat(path, &status) == 0 && !S_ISREG(status.st_mode);
    return special ? fill(path, fopen(path, "w"), write, context) : replace(path, write, context);
}
