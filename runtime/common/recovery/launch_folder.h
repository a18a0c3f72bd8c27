/* The hidden folder, beside a launch's log, in which its nodes meet. It exists only while they need
 * it, and holds:
 *
 *   nodes/            an entry for each node that has yet to hand in its part: see roster.h
 *   verdict           the outcome of the roll call; `withdrawn` revokes it
 *   destination       where rank 0 wants the log; `moved` instead, if that is in another folder
 *   *.telltale-part   parts that wait to be merged
 *   count             a byte for each process in the parts that have come
 *   wanted            asks the holder of the log's lock for one more merge */
#ifndef TT_LAUNCH_FOLDER_H
#define TT_LAUNCH_FOLDER_H

#include "runtime/common/format/log_path.h"

#define TT_LAUNCH_FOLDER_SUFFIX ".nodes"

struct tt_launch_folder {
    char log_folder[PATH_MAX];
    char hidden[TT_HIDDEN_SIZE]; /* as in struct tt_log_path */
    char path[PATH_MAX];
};

/* For a launch that started at that time. Creates nothing. */
bool tt_launch_folder_choose(struct tt_launch_folder *launch,
                             const struct tt_destination *destination, const char *key,
                             int64_t start, struct telltale_error *error);
/* From the path of one that exists. */
bool tt_launch_folder_at(struct tt_launch_folder *launch, const char *path);
/* The path of the launch's working file with that suffix, which no other user has taken. */
void tt_launch_path(char path[PATH_MAX], const struct tt_launch_folder *launch, const char *suffix);

/* Returns a descriptor, or -1. */
int tt_launch_folder_open(const struct tt_launch_folder *launch, bool create);
/* Creates an empty file in it, and the folder if need be. Fails with EEXIST if the file exists. */
bool tt_launch_folder_add(const struct tt_launch_folder *launch, const char *name);
/* Removes a file or an empty folder of it, and says whether there was one. */
bool tt_launch_folder_remove(const struct tt_launch_folder *launch, const char *name);
bool tt_launch_folder_has(const struct tt_launch_folder *launch, const char *name);
/* Removes it, unless a node or a part is still there. */
void tt_launch_folder_clear(const struct tt_launch_folder *launch);

#endif
