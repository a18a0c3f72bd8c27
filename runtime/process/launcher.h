/* What the launcher's environment tells a process about its launch, without any communication. */
#ifndef TT_LAUNCHER_H
#define TT_LAUNCHER_H

#include "runtime/common/recovery/spool/spool.h"

struct tt_launch {
    int rank, ranks, local_rank; /* -1 where unknown */
    bool has_launcher;           /* one that is known, so the key tells this launch from others */
    char key[TT_ID_DIGITS + 1];  /* the same in all its processes */
    bool key_is_unique;          /* no other launch, at any time, has that key */
};

/* `ranks` is the size of MPI_COMM_WORLD, or -1 if it is not known. */
void tt_launch_identify(struct tt_launch *launch, int ranks, const struct tt_spool_header *process);
/* The same for the processes without MPI that one command, job or session runs. */
void tt_launch_identify_serial(struct tt_launch *launch, const struct tt_spool_header *process);
/* The run's id: the key if that is unique, else one of this process's own. */
void tt_launch_run_id(char id[TT_ID_DIGITS + 1], const struct tt_launch *launch,
                      const struct tt_spool_header *process);

/* Whether this process, whose program has that name, is part of a launcher or works for one. */
bool tt_serves_launcher(const char *program);
/* The rank that a launcher gave this process or an ancestor, or -1. */
int tt_launched_rank(void);
/* The size of that launch: 1 without a launcher, and -1 if the launcher does not tell. */
int tt_launched_ranks(void);
/* Whether this is the process that `telltale run` started. */
bool tt_is_first_of_command(void);

bool tt_is_child_of_launcher(void);

#endif
