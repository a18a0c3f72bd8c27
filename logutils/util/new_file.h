/* Making a file that is whole or absent: it gets its name only when it is safely written. */
#ifndef TT_NEW_FILE_H
#define TT_NEW_FILE_H

#include <stdbool.h>
#include <sys/types.h>

/* These functions print the cause of a failure. Only one new file can be open at a time. */

/* Returns the descriptor of an empty file in the folder of `path`, or -1. The file is removed if a
 * signal that can be caught ends the program. */
int tt_new_file_create(const char *path);
/* Gives the file its name and permissions. The descriptor stays open. */
bool tt_new_file_publish(int fd, const char *path, mode_t mode, bool replace);
/* Removes the file's temporary name, if it has one. An open descriptor can still be used. */
void tt_new_file_abandon(void);

#endif
