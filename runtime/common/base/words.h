/* Comparing texts, and lists of words that are separated by spaces or commas. */
#ifndef TT_WORDS_H
#define TT_WORDS_H

#include <stdbool.h>
#include <string.h>

struct tt_word {
    const char *start; /* not terminated */
    size_t length;
};

/* Every process reads the settings. For strspn, strcspn and strncasecmp it would map three more
 * parts of the C library, and the last one would go by the application's locale. */

static inline bool tt_is_among(char letter, const char *letters)
{
    while (*letters && *letters != letter)
        letters++;
    return *letters;
}

/* The length of the text's start that holds only such letters. */
static inline size_t tt_span(const char *text, const char *letters)
{
    size_t length = 0;
    while (tt_is_among(text[length], letters))
        length++;
    return length;
}

/* The length of the text's start that holds none of them. */
static inline size_t tt_span_until(const char *text, const char *letters)
{
    size_t length = 0;
    while (text[length] && !tt_is_among(text[length], letters))
        length++;
    return length;
}

static inline int tt_lower_case(char letter)
{
    return letter >= 'A' && letter <= 'Z' ? letter - 'A' + 'a' : letter;
}

/* Whether the texts agree in up to `most` letters, whatever their case. */
static inline bool tt_same_letters(const char *one, const char *other, size_t most)
{
    for (; most && (*one || *other); most--)
        if (tt_lower_case(*one++) != tt_lower_case(*other++))
            return false;
    return true;
}

static inline bool tt_has_suffix(const char *text, const char *suffix)
{
    size_t length = strlen(text), size = strlen(suffix);
    return length >= size && strcmp(text + length - size, suffix) == 0;
}

/* Takes the next word off a list, which may be NULL. */
static inline bool tt_next_word(const char **list, struct tt_word *word)
{
    if (!*list)
        return false;
    word->start = *list + tt_span(*list, " ,");
    word->length = tt_span_until(word->start, " ,");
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
            return tt_lower_case(letter);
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
