#include "runtime/selection.h"

struct tt_word tt_selection_name(struct tt_word word)
{
    size_t sign = word.start[0] == '+' || word.start[0] == '-';
    return (struct tt_word){word.start + sign, word.length - sign};
}

/* Returns 0 at the end. */
static int next_letter(struct tt_word *word)
{
    for (; word->length; word->start++, word->length--) {
        char letter = *word->start;
        if (letter != '-' && letter != '_') {
            word->start++;
            word->length--;
            return letter >= 'A' && letter <= 'Z' ? letter - 'A' + 'a' : letter;
        }
    }
    return 0;
}

bool tt_names_module(struct tt_word name, const char *module)
{
    struct tt_word known = {module, strlen(module)};
    for (int letter; (letter = next_letter(&name)) == next_letter(&known);)
        if (!letter)
            return true;
    return false;
}

enum tt_selection tt_selection_of(const char *list, const char *module)
{
    enum tt_selection selection = TT_UNMENTIONED;
    for (struct tt_word word; tt_next_word(&list, &word);) {
        struct tt_word name = tt_selection_name(word);
        if (tt_names_module(name, module))
            selection = word.start[0] == '-' ? TT_UNWANTED : TT_WANTED;
        else if (name.length == word.length && selection == TT_UNMENTIONED)
            selection = TT_UNWANTED;
    }
    return selection;
}
