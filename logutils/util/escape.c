/* Escaping for terminals, CSV and JSON. */
#include "logutils/util/escape.h"

/* Terminals also obey U+0080 to U+009F. */
static bool is_high_control(const char *text)
{
    return (uint8_t)text[0] == 0xc2 && (uint8_t)text[1] >= 0x80 && (uint8_t)text[1] < 0xa0;
}

/* Prints up to the first quote, backslash, control character or invalid byte, and returns it. */
static const char *print_harmless(struct tt_output *out, const char *text)
{
    const char *end = text;
    for (;;) {
        uint8_t byte = (uint8_t)*end;
        size_t length = byte >= ' ' && byte != 0x7f && byte != '"' && byte != '\\';
        if (byte >= 0x80)
            length = is_high_control(end) ? 0 : tt_utf8_length(end);
        if (!length)
            break;
        end += length;
    }
    tt_print_bytes(out, text, (size_t)(end - text));
    return end;
}

/* Prints the escape that C and JSON share for this character, if there is one. */
static bool print_short_escape(struct tt_output *out, char character)
{
    static const char characters[] = "\t\n\r\\\"", letters[] = "tnr\\\"";
    const char *found = strchr(characters, character);
    if (found)
        tt_print_bytes(out, (char[]){'\\', letters[found - characters]}, 2);
    return found;
}

void tt_print_escaped(struct tt_output *out, const char *text)
{
    for (; text && *(text = print_harmless(out, text)); text++) {
        if (*text == '"')
            tt_print_char(out, '"');
        else if (!print_short_escape(out, *text))
            tt_printf(out, "\\x%02x", (uint8_t)*text);
    }
}

void tt_print_csv(struct tt_output *out, const char *text)
{
    if (!text)
        return;
    /* Some spreadsheets split at semicolons, or skip blanks before a formula. */
    bool quoted = !*text || strpbrk(text, ",;\"\t\n\r");
    char first = text[strspn(text, " ")];
    if (quoted)
        tt_print_char(out, '"');
    if (first && strchr("=+-@\t\n\r", first))
        tt_print_char(out, '\'');
    for (; *(text = print_harmless(out, text)); text++) {
        if (*text == '"')
            tt_print(out, "\"\"");
        else if (strchr("\t\n\r\\", *text))
            tt_print_char(out, *text);
        else
            tt_printf(out, "\\x%02x", (uint8_t)*text);
    }
    if (quoted)
        tt_print_char(out, '"');
}

void tt_print_json(struct tt_output *out, const char *text)
{
    if (!text) {
        tt_print(out, "null");
        return;
    }
    tt_print_char(out, '"');
    for (; *(text = print_harmless(out, text)); text++) {
        if (is_high_control(text))
            tt_printf(out, "\\u00%02x", (uint8_t)(*++text));
        else if ((uint8_t)*text >= 0x80)
            tt_printf(out, "\\udc%02x", (uint8_t)*text);
        else if (!print_short_escape(out, *text))
            tt_printf(out, "\\u00%02x", (uint8_t)*text);
    }
    tt_print_char(out, '"');
}
