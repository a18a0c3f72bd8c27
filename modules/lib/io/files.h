/* From a path to a file, and from a file to a thread's record of it. Safe wherever a wrapper runs.
 *
 *   struct tt_file file;
 *   if (tt_file_identify(&file, &module, AT_FDCWD, path, -1))
 *       state = tt_file_state(&files, call.thread, &file, -1);
 *
 * Where a function takes a `descriptor`, that is one on the file, or -1. It tells the true mount
 * of a path that leads through a link. */
#ifndef TT_IO_FILES_H
#define TT_IO_FILES_H

#include <telltale/module.h>

#include "modules/lib/io/mounts.h"

struct tt_file {
    telltale_name name;           /* the absolute, normal path; 0 if it was not stored */
    bool failed;                  /* a call failed on a path that has no name: it may not exist */
    const struct tt_mount *mount; /* may be NULL if there is a name */
};

/* Finds the file at `path`, which may be relative to the descriptor `folder` or to AT_FDCWD.
 * Returns false if it is excluded. With no module, for a call that failed, no name is stored. */
bool tt_file_identify(struct tt_file *file, struct telltale_module *module, int folder,
                      const char *path, int descriptor);

/* The same after a call that failed with `error`, when the path may not even be readable. */
bool tt_file_identify_failed(struct tt_file *file, int folder, const char *path, int error);

/* What stands for the files with no name that O_TMPFILE and tmpfile make in a folder. */
bool tt_file_identify_unnamed(struct tt_file *file, struct telltale_module *module, int folder,
                              const char *path, int descriptor);

/* Heads what a module keeps beside a record and out of the log, such as a tally. */
struct tt_file_state {
    struct telltale_thread *thread; /* compare it before using a state that you kept */
    void *record;
    const struct tt_file_table *files;
    struct tt_file_state *next;
    bool located; /* the record is of one file, whose mount a descriptor has told */
};

/* A module's table of files. */
struct tt_file_table {
    struct telltale_module *module;
    const struct telltale_table *table;
    size_t state_size; /* of a structure that starts with a struct tt_file_state */
    /* Fills in the counters that describe a new record. It may be called again to correct them. */
    void (*describe)(void *record, const struct tt_mount *mount);
};

/* The thread's state for the file, zeros at first. If the budget is spent, it is the state of the
 * mount's overflow record. It never moves. Returns NULL only if the reserve is spent too. */
void *tt_file_state(const struct tt_file_table *files, struct telltale_thread *thread,
                    const struct tt_file *file, int descriptor);

/* For a `setup` hook. If the user's file has changed TELLTALE_EXCLUDE since the module was loaded,
 * it drops the records that are now excluded. `applied` makes that happen once. */
void tt_files_exclude_anew(const struct tt_file_table *files, bool *applied);

#endif
