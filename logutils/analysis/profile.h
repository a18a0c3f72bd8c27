/* A run in plain numbers, made from its log's digest alone. docs/summary.md defines them.
 *
 * A number that was not measured is NaN, and a text NULL. Pointers last as long as the log. */
#ifndef TT_PROFILE_H
#define TT_PROFILE_H

#include "logutils/analysis/lookup.h"

/* One of the built-in modules' tables. Both are NULL if it has no records. */
struct tt_source {
    const struct telltale_schema *table;
    const struct telltale_record *total;
};

enum tt_io_layer { TT_IO_MPIIO, TT_IO_POSIX, TT_IO_STDIO, TT_IO_DFS, TT_IO_LAYERS };

/* Seconds, summed over processes. The parts that are not NaN add up to `total`. */
struct tt_time_split {
    double total;
    double compute;      /* outside MPI and I/O; known only if both were measured */
    double mpi;          /* without MPI-IO, MPI_Init and MPI_Finalize */
    double io;           /* in the topmost layer of each call */
    double startup;      /* in MPI_Init */
    double idle;         /* after a process has finished, while others go on */
    double unattributed; /* in place of `compute`, where that is not known */
    bool mpi_estimated, io_estimated;
    bool nested; /* the log's MPI time includes calls made inside MPI-IO, so mpi is cut to fit */
    bool overlapping; /* threads' calls took more than the run, so mpi and io are scaled to fit */
};

/* The POP metrics, from 0 to 1, over the time between MPI_Init and MPI_Finalize. */
struct tt_efficiency {
    double load_balance, communication, parallel;
    double mean_useful, most_useful; /* a process's seconds outside MPI */
};

struct tt_io_figures {
    double bytes_read, bytes_written; /* each counted in one layer */
    double busiest_time;              /* of the process with the most, as far as it is known */
    double rate;                      /* both kinds of bytes, over that time */
};

struct tt_memory_figures {
    double peak, summed_peaks; /* resident bytes of the largest process, and of all */
    int32_t peak_rank;
    double used, limit; /* on the host that came nearest to its limit */
    const char *host;
};

struct tt_processor_figures {
    double busy_cores; /* CPU time over the run's length */
    double instructions_per_cycle, flop_rate, memory_rate;
    bool estimated;  /* the counters were multiplexed */
    bool on_gpus;    /* the run used GPUs, or was given some */
    double gpu_busy; /* share of the time */
};

/* Of the fabric that carried most, loopback aside. Ports count other jobs' traffic too. */
struct tt_network_figures {
    const struct telltale_record *fabric;
    double bytes_sent, bytes_received;
    double rate, link_speed; /* bytes a second for each node, in the busier direction */
    double utilization;
};

/* The host whose ranks all worked longer than those of any other. */
struct tt_straggler {
    const char *host;
    double processes;
    double useful, lead; /* mean seconds outside MPI, and how far that exceeds the next host's */
};

struct tt_profile {
    struct telltale_log *log;
    const struct telltale_record *run;
    const char *program; /* the executable, without its folder */
    double start, wall;  /* seconds since 1970, and from then to the end */
    double most_wall;    /* of a run with an open end: until it was found to be over */
    double length;       /* time.total for each process: what shares of the run refer to */
    double processes, hosts;
    bool unfinished;
    bool open_end;    /* it may have gone on: times are lower bounds, and shares are of those */
    bool stale;       /* what is read from the system, such as CPU time, misses the run's end */
    bool without_mpi; /* its processes are no team, and need not have run side by side */
    bool incomplete;  /* a module's totals may be too low */
    bool wrapped;     /* the log is of version 1.0, and its sums passed 64 bits */
    bool overflowed;  /* a module folded some names into overflow records */

    struct tt_time_split time;
    struct tt_efficiency efficiency;
    struct telltale_spread mpi_time; /* over processes; a rank of -1 is not known */
    struct tt_straggler straggler;
    struct tt_io_figures io;
    struct tt_memory_figures memory;
    struct tt_processor_figures processor;
    struct tt_network_figures network;
    double energy; /* joules of the nodes, or of those of their parts that have meters */
    bool energy_estimated, energy_partial;

    struct tt_source lives, inside; /* RUN's tables "processes" and "inside" */
    struct tt_source mpi, layers[TT_IO_LAYERS];
    struct tt_source proc, proc_nodes, hw, hw_nodes, net;
};

/* Allocates nothing, so there is nothing to free. */
void tt_profile_of(struct telltale_log *log, struct tt_profile *profile);

static inline struct tt_walk tt_walk_of(const struct tt_profile *profile,
                                        const struct tt_source *source,
                                        enum telltale_record_kind kind)
{
    return (struct tt_walk){.log = profile->log, .table = source->table, .kind = kind};
}

/* Seconds that the threads of a record of the table "inside" had spent in their call, at most. */
double tt_blocked_time(const struct tt_profile *profile, const struct telltale_record *inside);

#endif
