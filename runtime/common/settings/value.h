/* Parsing a setting's value, and recognizing a typo in its name. */
#ifndef TT_SETTING_VALUE_H
#define TT_SETTING_VALUE_H

#include <telltale/module.h>

/* Returns NULL, or what the row expects instead. Does not depend on the locale. */
const char *tt_setting_parse(const struct telltale_setting *setting, const char *text,
                             double *number);

/* Whether `typed` is within an edit distance of two from `known`, whatever the letter case. */
bool tt_is_typo(const char *typed, const char *known);

#endif
