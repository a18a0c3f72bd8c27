#include "runtime/common/settings/syntax.h"

#include <stdint.h>
#include <string.h>

#include "runtime/common/base/bytes.h"
#include "runtime/common/base/words.h"

/* What word processors and web pages put in place of plain characters. */
static const struct {
    const char *fancy;
    char plain;
} typography[] = {{"\xc2\xa0", ' '}, {"“", '"'}, {"”", '"'}, {"‘", '\''}, {"’", '\''}};

static void simplify(char *line)
{
    char *to = line;
    for (const char *from = line; *from; to++) {
        size_t length = 1;
        char plain = *from;
        for (size_t i = 0; (uint8_t)*from >= 0x80 && i < TT_COUNT(typography); i++) {
            if (strncmp(from, typography[i].fancy, strlen(typography[i].fancy)) == 0) {
                length = strlen(typography[i].fancy);
                plain = typography[i].plain;
            }
        }
        *to = plain;
        from += length;
    }
    *to = '\0';
}

static size_t narrow_utf16(char *bytes, size_t size, bool big_endian)
{
    size_t length = 0;
    for (size_t i = 2; i + 1 < size; i += 2) {
        uint8_t low = (uint8_t)bytes[i + big_endian], high = (uint8_t)bytes[i + !big_endian];
        bytes[length++] = (char)(high || low >= 0x80 ? 0 : low);
    }
    return length;
}

char *tt_settings_text(char *bytes, size_t size)
{
    if (size >= 2 && (!memcmp(bytes, "\xff\xfe", 2) || !memcmp(bytes, "\xfe\xff", 2)))
        size = narrow_utf16(bytes, size, bytes[0] == '\xfe');
    bytes[size] = '\0';
    if (strlen(bytes) != size)
        return NULL;
    return strncmp(bytes, "\xef\xbb\xbf", 3) == 0 ? bytes + 3 : bytes;
}

static bool cut_prefix(char **text, const char *prefix)
{
    bool found = strncmp(*text, prefix, strlen(prefix)) == 0;
    *text += found ? strlen(prefix) : 0;
    return found;
}

static bool cut_suffix(char *text, const char *suffix)
{
    bool found = tt_has_suffix(text, suffix);
    if (found)
        text[strlen(text) - strlen(suffix)] = '\0';
    return found;
}

static char *strip(char *text)
{
    text += tt_span(text, " \t");
    while (cut_suffix(text, " ") || cut_suffix(text, "\t"))
        continue;
    return text;
}

/* Drops the spaces, and one pair of quotes, around a value. */
static char *trim(char *value)
{
    value = strip(value);
    const char quote[] = {*value, '\0'};
    return (*quote == '"' || *quote == '\'') && cut_suffix(value + 1, quote) ? value + 1 : value;
}

/* A comment starts at a # that opens the line or follows a space, outside quotes. */
static void cut_comment(char *line)
{
    char quote = 0;
    for (char *at = line; *at; at++) {
        bool starts_word = at == line || tt_is_among(at[-1], " \t=");
        if (*at == quote)
            quote = 0;
        else if (!quote && starts_word && (*at == '"' || *at == '\''))
            quote = *at;
        else if (!quote && *at == '#' && starts_word && (at == line || at[-1] != '=')) {
            *at = '\0';
            return;
        }
    }
}

static void split(char *text, struct tt_settings_line *line)
{
    char *equals = strchr(text, '=');
    if (text[0] == '[') {
        line->rule = cut_suffix(text, "]") ? strip(text + 1) : "";
    } else if (equals) {
        *equals = '\0';
        cut_prefix(&text, "export ");
        char *name = strip(text);
        for (char *at = name; *at; at++)
            *at = (char)(*at >= 'a' && *at <= 'z' ? *at - 'a' + 'A' : *at);
        line->name = *name ? name : NULL;
        line->value = trim(equals + 1);
    }
}

static char *end_of_line(char *line)
{
    char *end = strchrnul(line, '\n'), *earlier = memchr(line, '\r', (size_t)(end - line));
    return earlier ? earlier : end;
}

bool tt_settings_next_line(char **text, struct tt_settings_line *line)
{
    while (**text) {
        char *start = *text, *end = end_of_line(start);
        *text = end + (end[0] == '\r' && end[1] == '\n' ? 2 : end[0] != '\0');
        *end = '\0';
        *line = (struct tt_settings_line){.number = line->number + 1};
        if (*start == '#')
            continue;
        simplify(start);
        cut_comment(start);
        start = strip(start);
        if (*start && *start != ';') {
            split(start, line);
            return true;
        }
    }
    return false;
}
