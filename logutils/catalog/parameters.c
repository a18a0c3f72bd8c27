#include "logutils/catalog/parameters.h"

#include <ctype.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "logutils/catalog/database.h"
#include "logutils/util/command.h"
#include "logutils/util/message.h"

enum { LONGEST_INTEGER = 18, LONGEST_REAL = 24, LONGEST_NAME = 64, LONGEST_FORM = 256 };

/* SQLite holds any text greater than any number, so 2.0 and 1e9 must be bound as numbers. What
 * has leading zeros, or more digits than a number keeps, is an id. */
static int type_of(const char *value)
{
    char *end;
    double number = strtod(value, &end);
    const char *digits = value + (*value == '-');
    bool decimal =
        *value && !*end && !digits[strspn(digits, "0123456789.eE+-")] && isfinite(number);
    bool padded = *digits == '0' && isdigit((unsigned char)digits[1]);
    bool real = strpbrk(digits, ".eE");
    if (!decimal || padded || strlen(digits) > (real ? LONGEST_REAL : LONGEST_INTEGER))
        return SQLITE_TEXT;
    return real ? SQLITE_FLOAT : SQLITE_INTEGER;
}

/* Copies what the SQL has between " NAME=" and a colon, or nothing. */
static void find_form(char form[LONGEST_FORM], const char *sql, const char *name)
{
    char start[LONGEST_NAME + 2];
    int length = snprintf(start, sizeof start, " %s=", name);
    *form = '\0';
    for (const char *next = sql; !*form && (next = strstr(next, start));) {
        next += length;
        size_t size = strcspn(next, ": \n");
        if (next[size] == ':' && size < LONGEST_FORM)
            *stpncpy(form, next, size) = '\0';
    }
}

static bool is_among(const char *value, const char *words)
{
    for (;; words++) {
        size_t length = strcspn(words, "|");
        if (length == strlen(value) && strncmp(words, value, length) == 0)
            return true;
        words += length;
        if (!*words)
            return false;
    }
}

/* What the value should have been, or NULL if it will do. */
static const char *expected_form(const char *form, const char *value)
{
    if (strcmp(form, "N") == 0)
        return type_of(value) == SQLITE_INTEGER ? NULL : "a whole number";
    if (strcmp(form, "X") == 0)
        return type_of(value) != SQLITE_TEXT ? NULL : "a number";
    return !strchr(form, '|') || is_among(value, form) ? NULL : form;
}

int tt_bind_parameter(sqlite3_stmt *statement, const char *sql, const char *operand)
{
    const char *value = strchr(operand, '=');
    if (!value)
        return tt_misuse("expected NAME=VALUE, not '%s'", operand);
    char marked[LONGEST_NAME], form[LONGEST_FORM];
    snprintf(marked, sizeof marked, ":%.*s", (int)(value++ - operand), operand);
    const char *name = marked + 1;
    if (strcmp(name, "since") == 0 || strcmp(name, "until") == 0)
        return tt_misuse("give that as --%s", name);
    int index = sqlite3_bind_parameter_index(statement, marked);
    if (!index)
        return tt_misuse("this query has no parameter %s", marked);
    find_form(form, sql, name);
    const char *wanted = expected_form(form, value);
    if (wanted)
        return tt_misuse("%s takes %s, not '%s'", name, wanted, value);

    if (type_of(value) == SQLITE_INTEGER)
        sqlite3_bind_int64(statement, index, strtoll(value, NULL, 10));
    else if (type_of(value) == SQLITE_FLOAT)
        sqlite3_bind_double(statement, index, strtod(value, NULL));
    else
        tt_bind_text(statement, index, value);
    return TT_SUCCESS;
}
