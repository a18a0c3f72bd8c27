/* Escaping for terminals, CSV and JSON. */
#include "logutils/cli/escape.h"

size_t tt_utf8_length(const char *text)
{
    static const uint32_t least[] = {0, 0, 0x80, 0x800, 0x10000};
    const uint8_t *bytes = (const uint8_t *)text;
    if (bytes[0] < 0x80)
        return 1;
    if (bytes[0] < 0xc0 || bytes[0] > 0xf4)
        return 0;
    size_t length = 2 + (bytes[0] >= 0xe0) + (bytes[0] >= 0xf0);
    uint32_t code = bytes[0] & 0x7fU >> length;
    for (size_t i = 1; i < length; i++) {
        if ((bytes[i] & 0xc0) != 0x80)
            return 0;
        code = code << 6 | (bytes[i] & 0x3f);
    }
    bool surrogate = code >= 0xd800 && code < 0xe000;
    return code >= least[length] && code <= 0x10ffff && !surrogate ? length : 0;
}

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
