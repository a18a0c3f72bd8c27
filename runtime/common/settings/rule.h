/* The rules of a settings file, such as [user alice, bob and ranks >= 1024]. */
#ifndef TT_SETTINGS_RULE_H
#define TT_SETTINGS_RULE_H

#include <stdbool.h>

/* What rules ask about a process, besides its user. No condition holds for what is unknown. */
struct tt_subject {
    const char *executable; /* its path, or NULL */
    int ranks;              /* of its launch, or -1 */
};

/* Takes the text between the brackets. Returns NULL, or what it expected instead; a rule that
 * makes no sense does not hold. */
const char *tt_rule_evaluate(const char *rule, const struct tt_subject *subject, bool *holds);

#endif
