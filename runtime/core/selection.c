#include "runtime/core/selection.h"

enum tt_selection tt_selection_of(const char *list, const char *module)
{
    enum tt_selection selection = TT_UNMENTIONED;
    for (struct tt_word word; tt_next_word(&list, &word);) {
        struct tt_word name = tt_unsigned_word(word);
        if (tt_names_module(name, module))
            selection = word.start[0] == '-' ? TT_UNWANTED : TT_WANTED;
        else if (name.length == word.length && selection == TT_UNMENTIONED)
            selection = TT_UNWANTED;
    }
    return selection;
}
