/* The syntax of a settings file: NAME = value lines, as people save them. */
#ifndef TT_SYNTAX_H
#define TT_SYNTAX_H

#include <stdbool.h>
#include <stddef.h>

enum { TT_LONGEST_SETTINGS_FILE = 64 << 10 };

struct tt_settings_line {
    unsigned number;
    /* "NAME = value", "[rule]" (empty if it lacks its bracket), or else a line without sense. */
    const char *name, *value, *rule;
};

/* Turns UTF-16 into UTF-8 where it is plain ASCII, drops a byte-order mark, and terminates the
 * text, for which it needs one more byte. Returns its start, or NULL if it is no text. */
char *tt_settings_text(char *bytes, size_t size);
/* Takes the next line that is neither blank nor a comment off the text, which it changes.
 * Names come in upper case. Start with a `number` of 0. */
bool tt_settings_next_line(char **text, struct tt_settings_line *line);

#endif
