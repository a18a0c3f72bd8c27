#include "runtime/common/settings/rule.h"

#include <fnmatch.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "runtime/common/base/bytes.h"
#include "runtime/common/base/words.h"
#include "runtime/common/settings/environment.h"

#define SEPARATORS " \t,"
#define SIGNS "<>=!:"
#define DIGITS "0123456789"

enum { LONGEST_WORD = 512 };
enum answer { NO, YES, UNKNOWN, SENSELESS };

struct reader {
    const char *rest;
    char word[LONGEST_WORD];
    bool quoted, failed;
};

/* ---- Words ---- */

/* Moves on to a quoted text, a run of signs or a plain word. At the end, the word is empty. */
static void advance(struct reader *reader)
{
    const char *start = reader->rest + strspn(reader->rest, SEPARATORS);
    size_t length = strspn(start, SIGNS);
    reader->quoted = *start == '"' || *start == '\'';
    if (reader->quoted) {
        const char *end = strchrnul(start + 1, *start);
        length = (size_t)(end - ++start);
        reader->failed |= !*end;
        reader->rest = end + (*end != '\0');
    } else {
        length = length ? length : strcspn(start, SEPARATORS SIGNS);
        reader->rest = start + length;
    }
    reader->failed |= length >= sizeof reader->word;
    snprintf(reader->word, sizeof reader->word, "%.*s", (int)length, start);
}

static bool is_at(const struct reader *reader, const char *keyword)
{
    return !reader->quoted && tt_same_letters(reader->word, keyword, SIZE_MAX);
}

static bool take(struct reader *reader, const char *keyword)
{
    bool found = is_at(reader, keyword);
    if (found)
        advance(reader);
    return found;
}

/* Returns what follows the number, or NULL. */
static const char *read_number(const char *text, long *number)
{
    size_t length = strspn(text, DIGITS);
    *number = length && length <= 10 ? strtol(text, NULL, 10) : -1;
    return *number < 0 ? NULL : text + length;
}

/* ---- One value ---- */

static enum answer matches(const char *pattern, const char *text)
{
    return !text ? UNKNOWN : fnmatch(pattern, text, 0) == 0 ? YES : NO;
}

static enum answer is_user(const char *value, const struct tt_subject *subject)
{
    (void)subject;
    long id;
    const char *rest = read_number(value, &id);
    if (rest && !*rest)
        return id == getuid() ? YES : NO;
    return matches(value, tt_user_name());
}

static enum answer is_executable(const char *value, const struct tt_subject *subject)
{
    const char *path = subject->executable;
    return matches(value, !path || strchr(value, '/') ? path : basename(path));
}

static enum answer is_within(long least, long most, const struct tt_subject *subject)
{
    if (subject->ranks < 0)
        return UNKNOWN;
    return subject->ranks >= least && subject->ranks <= most ? YES : NO;
}

static enum answer is_size(const char *value, const struct tt_subject *subject)
{
    long least, most;
    const char *rest = read_number(value, &least);
    most = least;
    if (rest && *rest == '-')
        rest = read_number(rest + 1, &most);
    /* In "1,000" the comma would separate two sizes. The leading zero of the second reveals the
     * mistake. */
    bool sound = rest && !*rest && *value != '0' && least <= most;
    return sound ? is_within(least, most, subject) : SENSELESS;
}

/* ---- Conditions ---- */

static const struct property {
    const char *name, *expected;
    enum answer (*test)(const char *value, const struct tt_subject *subject);
} properties[] = {
    {"user", "names or ids after \"user\"", is_user},
    {"executable", "names or paths after \"executable\"", is_executable},
    {"ranks", "a size such as 64, 2-16 or >= 1024 after \"ranks\"", is_size},
};

static const struct property *property_at(const struct reader *reader)
{
    for (size_t i = 0; i < TT_COUNT(properties); i++)
        if (is_at(reader, properties[i].name))
            return &properties[i];
    return NULL;
}

static bool is_at_value(const struct reader *reader)
{
    return *reader->word && !property_at(reader) && !is_at(reader, "and") && !is_at(reader, "or") &&
           !is_at(reader, "not") && (reader->quoted || !strchr(SIGNS, *reader->word));
}

static enum answer test_list(struct reader *reader, const struct property *property,
                             const struct tt_subject *subject)
{
    if (!take(reader, "=") && !take(reader, "=="))
        take(reader, ":");
    bool seen[SENSELESS + 1] = {[SENSELESS] = !is_at_value(reader)};
    for (; is_at_value(reader); advance(reader))
        seen[property->test(reader->word, subject)] = true;
    return seen[SENSELESS] ? SENSELESS : seen[YES] ? YES : seen[UNKNOWN] ? UNKNOWN : NO;
}

static enum answer test_bound(struct reader *reader, const struct tt_subject *subject)
{
    bool above = *reader->word == '>', strict = !reader->word[1];
    if (!strict && strcmp(reader->word + 1, "=") != 0)
        return SENSELESS;
    advance(reader);
    long bound;
    const char *rest = read_number(reader->word, &bound);
    if (!rest || *rest)
        return SENSELESS;
    advance(reader);
    return above ? is_within(bound + strict, LONG_MAX, subject)
                 : is_within(0, bound - strict, subject);
}

static const char *test_condition(struct reader *reader, const struct tt_subject *subject,
                                  bool *holds)
{
    bool negated = take(reader, "not");
    const struct property *property = property_at(reader);
    if (!property)
        return "user, executable, ranks or all";
    advance(reader);
    bool bounded = property->test == is_size && (*reader->word == '<' || *reader->word == '>');
    enum answer answer =
        bounded ? test_bound(reader, subject) : test_list(reader, property, subject);
    *holds &= answer == (negated ? NO : YES);
    return answer == SENSELESS ? property->expected : NULL;
}

const char *tt_rule_evaluate(const char *rule, const struct tt_subject *subject, bool *holds)
{
    struct reader reader = {.rest = rule};
    const char *expected = NULL;
    *holds = true;
    advance(&reader);
    if (!take(&reader, "all")) {
        do
            expected = test_condition(&reader, subject, holds);
        while (!expected && take(&reader, "and"));
    }
    if (reader.failed)
        expected = "closed quotes, and words of less than 512 bytes";
    else if (!expected && (*reader.word || reader.quoted))
        expected = "\"and\" between conditions";
    *holds &= !expected;
    return expected;
}
