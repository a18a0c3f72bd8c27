#include "runtime/common/settings/value.h"

#include "runtime/common/base/words.h"

static const char *skip_spaces(const char *text)
{
    return text + tt_span(text, " \t");
}

/* The index of the word in the list, or -1. */
static int word_index(const char *list, const char *text)
{
    struct tt_word word;
    for (int index = 0; tt_next_word(&list, &word); index++)
        if (tt_same_letters(word.start, text, word.length) && !*skip_spaces(text + word.length))
            return index;
    return -1;
}

/* Returns what follows the number, or NULL. */
static const char *parse_decimal(const char *text, double *number)
{
    double value = 0, divisor = 0;
    bool digits = false;
    for (; (*text >= '0' && *text <= '9') || (*text == '.' && divisor == 0); text++) {
        if (*text == '.') {
            divisor = 1;
        } else {
            value = 10 * value + (*text - '0');
            divisor *= 10;
            digits = true;
        }
    }
    *number = divisor > 0 ? value / divisor : value;
    return digits && *number < 1e18 ? skip_spaces(text) : NULL;
}

static bool parse_size(const char *text, double *number)
{
    const char *unit = parse_decimal(text, number);
    if (!unit || !*unit || word_index("b byte bytes", unit) >= 0)
        return unit;
    int index = word_index("k kb kib m mb mib g gb gib t tb tib", unit);
    for (int power = 0; power <= index / 3; power++)
        *number *= 1024;
    return index >= 0;
}

static const char *parse(const struct telltale_setting *setting, const char *text, double *number)
{
    int index;
    switch (setting->type) {
    case TELLTALE_SETTING_FLAG:
        index = word_index("0 1 no yes off on false true n y", text);
        *number = index % 2;
        return index < 0 ? "0 or 1" : NULL;
    case TELLTALE_SETTING_CHOICE:
        *number = index = word_index(setting->choices, text);
        return index < 0 ? setting->choices : NULL;
    case TELLTALE_SETTING_NUMBER:
        text = parse_decimal(text, number);
        return text && !*text ? NULL : "a number";
    case TELLTALE_SETTING_SIZE:
        return parse_size(text, number) ? NULL : "a size such as 8M";
    default:
        return NULL;
    }
}

const char *tt_setting_parse(const struct telltale_setting *setting, const char *text,
                             double *number)
{
    *number = 0;
    /* A row with no default is unset, whatever its type. */
    if (!*text)
        return NULL;
    const char *expected = parse(setting, skip_spaces(text), number);
    if (!expected && setting->greatest > 0 &&
        (*number < setting->least || *number > setting->greatest))
        return "a value in its range";
    return expected;
}

static bool within_edits(const char *typed, const char *known, int edits)
{
    for (; *typed && tt_same_letters(typed, known, 1); typed++)
        known++;
    if (!*typed && !*known)
        return true;
    return edits > 0 && ((*typed && within_edits(typed + 1, known, edits - 1)) ||
                         (*known && within_edits(typed, known + 1, edits - 1)) ||
                         (*typed && *known && within_edits(typed + 1, known + 1, edits - 1)));
}

bool tt_is_typo(const char *typed, const char *known)
{
    return within_edits(typed, known, 2);
}
