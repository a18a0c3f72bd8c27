/* Anonymizing: replaces what identifies users, programs and places by keyed pseudonyms.
 *
 * Every text is replaced unless it is known to be harmless, so a plugin's texts are safe too. */
#ifndef TT_ANONYMIZE_H
#define TT_ANONYMIZE_H

#include "logutils/commands/convert/pseudonym.h"
#include "runtime/common/format/set.h"

/* Changes all records of a set in place. A failure is left in the set. */
void tt_anonymize(struct tt_set *set, struct tt_key *key);

#endif
