/* What is worth changing in a run, judged from its profile and digest. See docs/findings.md. */
#ifndef TT_FINDINGS_H
#define TT_FINDINGS_H

#include "logutils/analysis/profile.h"

enum { TT_MOST_FINDINGS = 32 };

struct tt_finding {
    const struct tt_finding_rule *rule;
    /* The most that the run could save, from 0 to 1. The shares of several findings may overlap.
     * NaN marks a warning, whose cost cannot be told. */
    double share;
    bool is_warning;     /* it claims no saving, whatever the run's length */
    const char *subject; /* the host, file or function that it is about; or NULL */
    char evidence[640];  /* holds names that a user chose, so escape it */
};

struct tt_finding_rule {
    const char *id; /* frozen: scripts and catalogs keep it */
    /* If the pattern is there: sets the share and the evidence, and returns true. */
    bool (*applies)(const struct tt_profile *profile, struct tt_finding *finding);
    const char *title, *advice;
    bool urgent; /* with a trivial share it is still shown, as a warning before all others */
};
/* Ends with a row of zeros. */
extern const struct tt_finding_rule tt_finding_rules[];

/* Stores the findings that matter, the largest share first, then warnings. Returns how many. */
size_t tt_findings_of(const struct tt_profile *profile,
                      struct tt_finding findings[TT_MOST_FINDINGS]);

#endif
