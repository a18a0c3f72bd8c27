/* The findings' tests. To add one, write its function, name it here and give it a row in
 * findings.c. NaN fails every comparison, so a test that asks for its evidence with `>` or `>=`
 * stays silent about what was not measured. */
#ifndef TT_FINDING_RULES_H
#define TT_FINDING_RULES_H

#include "logutils/analysis/findings.h"
#include "logutils/util/human.h"

typedef bool tt_rule_test(const struct tt_profile *profile, struct tt_finding *finding);

tt_rule_test tt_is_imbalanced, tt_has_slow_node, tt_sends_small_messages, tt_reduces_little,
    tt_polls_heavily, tt_is_bound_by_mpi, tt_starts_slowly, tt_was_cut_short;
tt_rule_test tt_has_small_io, tt_has_random_io, tt_has_misaligned_io, tt_storms_metadata,
    tt_rereads_input, tt_has_independent_mpiio, tt_waits_in_collective_io, tt_has_serial_io,
    tt_has_unseen_io;
tt_rule_test tt_shares_cores, tt_leaves_cores_idle, tt_nears_memory_limit, tt_meets_congestion;

/* Fills in a finding that could take `seconds` off the run, or with NaN a warning. Returns true. */
bool tt_found(const struct tt_profile *profile, struct tt_finding *finding, double seconds,
              const char *evidence, ...) __attribute__((format(printf, 4, 5)));

#endif
