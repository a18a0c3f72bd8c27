/* The words for the enumerations of counters.h and log.h. A number from a later release of the
 * format is "unknown". */
#ifndef TT_VOCABULARY_H
#define TT_VOCABULARY_H

#include <telltale/log.h>

const char *tt_type_word(enum telltale_type type);
const char *tt_unit_word(enum telltale_unit unit); /* empty for none */
const char *tt_merge_word(enum telltale_merge merge);
const char *tt_scope_word(enum telltale_scope scope);
const char *tt_kind_word(enum telltale_record_kind kind);

#endif
