/* The spool files in one user's folder on this node. It follows no link, and takes only plain
 * files that belong to the folder's owner. */
#ifndef TT_SPOOL_FOLDER_H
#define TT_SPOOL_FOLDER_H

#include <limits.h>
#include <sys/types.h>

#include "logutils/format/spool.h"

struct tt_spool_file {
    char name[NAME_MAX + 1];
    struct tt_spool_header header;
    bool sound; /* else the header is zeros */
    bool live;  /* its process still writes to it */
    time_t changed;
};

struct tt_spool_list {
    struct tt_spool_file *files; /* by launch, and then in order of their start */
    size_t count;
};

/* Opens SPOOL_DIR/telltale-UID if it is that user's own. Returns -1, and sets errno, if not. */
int tt_spool_folder_open(const char *spool_dir, uid_t user);
/* Lists the files of one launch, or with NULL of all. Free `list->files`. */
bool tt_spool_list(struct tt_spool_list *list, int folder, const char *launch,
                   struct telltale_error *error);
/* Whether that process has a live file. It opens no other. */
bool tt_spool_is_recording(int folder, pid_t pid);
/* How many files, from this one on, belong to its launch. */
size_t tt_spool_launch_size(const struct tt_spool_list *list, size_t first);

/* Notes that a file has yielded no log, and returns whether that first happened so long ago. */
bool tt_spool_has_failed_for(int folder, const char *name, time_t seconds);

/* Reads a file's image into an empty buffer. */
bool tt_spool_read(int folder, const char *name, struct tt_buffer *image,
                   struct telltale_error *error);
/* The same, on to its records. */
struct tt_set *tt_spool_read_records(int folder, const char *name, struct telltale_error *error);

/* Opens a plain file of that user's for reading, without following a link or waiting; or -1. */
int tt_open_owned(int folder, const char *name, uid_t owner, uint64_t *size);

#endif
