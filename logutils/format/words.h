/* Lists of words that are separated by spaces or commas. */
#ifndef TT_WORDS_H
#define TT_WORDS_H

#include <stdbool.h>
#include <string.h>

struct tt_word {
    const char *start; /* not terminated */
    size_t length;
};

/* Takes the next word off a list, which may be NULL. */
static inline bool tt_next_word(const char **list, struct tt_word *word)
{
    if (!*list)
        return false;
    word->start = *list + strspn(*list, " ,");
    word->length = strcspn(word->start, " ,");
    *list = word->start + word->length;
    return word->length > 0;
}

static inline bool tt_word_is(struct tt_word word, const char *text)
{
    return strncmp(word.start, text, word.length) == 0 && text[word.length] == '\0';
}

static inline bool tt_list_has(const char *list, const char *text)
{
    for (struct tt_word word; tt_next_word(&list, &word);)
        if (tt_word_is(word, text))
            return true;
    return false;
}

#endif
