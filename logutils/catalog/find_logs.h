/* Finding the logs under a path, in order of name. */
#ifndef TT_FIND_LOGS_H
#define TT_FIND_LOGS_H

#include <stdbool.h>
#include <sys/stat.h>

/* Gets an absolute path, and the file's status; or NULL and errno for a file or folder that cannot
 * be looked at. Returns false to stop. */
typedef bool tt_log_found(const char *path, const struct stat *status, void *context);

/* In a folder, logs are the files *.telltale and *.darshan that are not hidden; links to folders
 * are not followed. Returns false, with errno set, if `path` itself is not there. */
bool tt_find_logs(const char *path, tt_log_found *found, void *context);

#endif
