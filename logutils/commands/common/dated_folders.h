/* The YEAR/MONTH/DAY folders of a site's tree of logs: creating them, and extending the tree in
 * time. */
#ifndef TT_DATED_FOLDERS_H
#define TT_DATED_FOLDERS_H

#include <stdbool.h>
#include <sys/types.h>
#include <time.h>

#define TT_NO_GROUP ((gid_t)-1)

/* Who may use the folders of each level: a year, a month and a day. */
enum { TT_TREE_LEVELS = 3 };
struct tt_tree_access {
    mode_t modes[TT_TREE_LEVELS];
    gid_t group; /* TT_NO_GROUP leaves it to the kernel */
};

/* Makes a folder if need be, and opens it if it is the effective user's. Below AT_FDCWD it follows
 * a link, and elsewhere not. Returns its descriptor, or -1 with errno set. */
int tt_open_own_folder(int parent, const char *name);

/* Makes every day from the present to the end of `last_year` below the open folder `top`, and gives
 * that access to those that exist too. Returns NULL, or the path below `top` at which it failed,
 * with errno set. */
const char *tt_log_tree_add_days(int top, const struct tt_tree_access *access, time_t now,
                                 int last_year);

/* A warning for the administrator if `tree` is a tree of logs that has ended or ends within 60
 * days; else NULL. */
const char *tt_log_tree_warning(const char *tree, time_t now);

/* If `tree` is a tree of logs that ends this year or has ended, and the caller is root or its
 * owner, extends it to the end of next year. If it cannot, it gives that warning on standard error.
 * For a tree that lasts, this is one stat. Any number of nodes may call it at once. It changes the
 * effective user for a while, so the process must have only one thread. */
void tt_log_tree_keep_up(const char *tree, time_t now);

#endif
