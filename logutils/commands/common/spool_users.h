/* Whose spool folders a command looks into: the user's own, or as root everyone's. */
#ifndef TT_SPOOL_USERS_H
#define TT_SPOOL_USERS_H

enum { TT_NOTHING_TO_DO = 3 };

/* Calls `visit` with each folder's descriptor and path. Another user's folder is visited by a
 * child process that has only that user's rights. Returns TT_FAILURE if any visit did, else
 * TT_SUCCESS if any did, else TT_NOTHING_TO_DO. `only_uid` may be NULL. */
int tt_visit_spool_folders(const char *spool_dir, const char *only_uid,
                           int (*visit)(int folder, const char *path));

#endif
