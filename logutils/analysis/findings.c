/* The table of findings, and their order. */
#include "logutils/analysis/findings.h"

#include <stdarg.h>
#include <stdio.h>

#include "logutils/analysis/rules/rule.h"

/* A saving below either of these is not worth a person's attention. */
static const double least_share = 0.05, least_seconds = 0.05;

const struct tt_finding_rule tt_finding_rules[] = {
    {"unfinished", tt_was_cut_short, "The run did not finish",
     "Ranks that wait in different calls point to a deadlock; a rank in no call is the one that "
     "the others waited for, or that crashed.",
     .urgent = true},
    {"load-imbalance", tt_is_imbalanced, "Work is spread unevenly over the ranks",
     .advice = "Divide the work by its cost, rebalance as the run goes, or parallelize what one "
               "rank does alone."},
    {"slow-node", tt_has_slow_node, "One node holds up the others",
     .advice = "Run again without that node. If that helps, tell the site; if not, its ranks were "
               "given more work."},
    {"small-messages", tt_sends_small_messages, "Many small messages pay for latency",
     .advice = "Pack the messages for one neighbour into one, or exchange wider halos less often."},
    {"small-reductions", tt_reduces_little, "Many small reductions pay for latency",
     .advice = "Reduce several values in one call, test for convergence less often, or overlap "
               "work with MPI_Iallreduce."},
    {"polling", tt_polls_heavily, "Ranks spend their time polling",
     .advice = "Do useful work between polls. If there is none, block in MPI_Wait or MPI_Probe, "
               "and look at why the message is late."},
    {"communication", tt_is_bound_by_mpi, "Even the busiest rank spends much of its time in MPI",
     .advice = "If calls take long for their size, ranks wait for each other in turn, or for a "
               "core: check that no node has more ranks than cores. Otherwise use fewer ranks, or "
               "overlap messages with work."},
    {"slow-start", tt_starts_slowly, "MPI takes long to start",
     .advice = "Ranks wait in MPI_Init for the last to arrive. Do no work before it, load programs "
               "and libraries from a fast or local disk, and do more in each launch."},
    {"small-io", tt_has_small_io, "Files are read or written in small pieces",
     .advice = "Collect data in memory and move 1 MiB or more in each call."},
    {"random-io", tt_has_random_io, "Files are read or written out of order",
     .advice = "Sort the accesses by offset, or read the whole range once and pick from memory."},
    {"misaligned-io", tt_has_misaligned_io, "Accesses straddle the file system's blocks",
     .advice = "Pad headers and records to a multiple of the block size; in HDF5, call "
               "H5Pset_alignment."},
    {"metadata", tt_storms_metadata, "Time goes into opening and looking up files",
     .advice = "Use fewer, larger files, keep them open, and put scratch files on the node's own "
               "disk."},
    {"shared-input", tt_rereads_input, "Every rank reads the same input",
     .advice = "Read it on one rank and send it with MPI_Bcast, or let each rank read only its "
               "part."},
    {"independent-mpiio", tt_has_independent_mpiio, "MPI-IO is not used collectively",
     .advice = "Use MPI_File_write_all and MPI_File_read_all, which merge the ranks' pieces; in "
               "HDF5, set H5FD_MPIO_COLLECTIVE."},
    {"collective-io", tt_waits_in_collective_io,
     "Collective I/O waits more than it reads or writes",
     .advice = "Give it more aggregators (the hint cb_nodes) and the file more stripes, write "
               "larger contiguous pieces, and let the ranks arrive together."},
    {"serial-io", tt_has_serial_io, "One rank does all the I/O",
     .advice = "Let all ranks move their own parts, with MPI-IO, parallel HDF5 or PnetCDF."},
    {"unseen-io", tt_has_unseen_io, "Some I/O was not recorded",
     .advice = "Its time counts as compute here. Look for mapped files, io_uring, direct system "
               "calls, pipes, and folders in TELLTALE_EXCLUDE."},
    {"shared-cores", tt_shares_cores, "Ranks or threads compete for a core",
     .advice = "Give each thread a core of its own: check the launcher's binding, OMP_NUM_THREADS, "
               "and what else runs on the node."},
    {"idle-cores", tt_leaves_cores_idle, "Allocated cores were left idle",
     .advice = "Start more ranks or threads, or ask for fewer cores, unless other steps use them "
               "or the run needs their memory."},
    {"memory-limit", tt_nears_memory_limit, "Memory is close to the limit",
     .advice = "Ask for more memory, or put fewer ranks on each node, before a larger case is "
               "killed."},
    {"network-congestion", tt_meets_congestion, "The network was congested",
     .advice = "Other jobs may be the cause: compare with another run. Ask for neighbouring "
               "nodes, and keep ranks that talk on one node."},
    {0},
};
_Static_assert(sizeof tt_finding_rules / sizeof *tt_finding_rules <= TT_MOST_FINDINGS + 1,
               "every rule may apply at once");

static bool matters(const struct tt_profile *profile, const struct tt_finding *finding)
{
    return finding->is_warning ||
           (finding->share >= least_share && finding->share * profile->length >= least_seconds);
}

bool tt_found(const struct tt_profile *profile, struct tt_finding *finding, double seconds,
              const char *evidence, ...)
{
    finding->share = isnan(seconds) ? NAN : tt_or_zero(tt_ratio(seconds, profile->length));
    /* A share of a run of unknown length is unknown too, so such a finding does not matter. */
    finding->share = profile->open_end ? NAN : tt_clamp(finding->share, 0, 1);
    finding->is_warning = isnan(seconds);
    va_list arguments;
    va_start(arguments, evidence);
    vsnprintf(finding->evidence, sizeof finding->evidence, evidence, arguments);
    va_end(arguments);
    return true;
}

static double precedence(const struct tt_finding *finding)
{
    return !isnan(finding->share) ? finding->share : finding->rule->urgent ? INFINITY : -1;
}

size_t tt_findings_of(const struct tt_profile *profile,
                      struct tt_finding findings[TT_MOST_FINDINGS])
{
    size_t count = 0;
    for (const struct tt_finding_rule *rule = tt_finding_rules; rule->id; rule++) {
        struct tt_finding finding = {.rule = rule};
        if (!rule->applies(profile, &finding) || !(matters(profile, &finding) || rule->urgent))
            continue;
        finding.share = matters(profile, &finding) ? finding.share : NAN;
        size_t place = count++;
        for (; place && precedence(&finding) > precedence(&findings[place - 1]); place--)
            findings[place] = findings[place - 1];
        findings[place] = finding;
    }
    return count;
}
