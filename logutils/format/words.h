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

static inline struct tt_word tt_unsigned_word(struct tt_word word)
{
    size_t sign = word.start[0] == '+' || word.start[0] == '-';
    return (struct tt_word){word.start + sign, word.length - sign};
}

/* Takes the next letter off a name, in lower case. Returns 0 at the end. */
static inline int tt_next_letter(struct tt_word *word)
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

/* Letter case, hyphens and underscores do not count. */
static inline bool tt_names_module(struct tt_word name, const char *module)
{
    struct tt_word known = {module, strlen(module)};
    for (int letter; (letter = tt_next_letter(&name)) == tt_next_letter(&known);)
        if (!letter)
            return true;
    return false;
}

#endif
