/* Each user's folder in the spool: telltale-UID.
 *
 * Anyone can take that name first. The user then gets telltale-UID-RANDOM, which the user's other
 * processes find by its owner. */
#ifndef TT_USER_FOLDERS_H
#define TT_USER_FOLDERS_H

#include <stdbool.h>
#include <stddef.h>
#include <sys/types.h>

/* Whether the name is that of a user's folder, and whose. */
bool tt_names_spool_folder(const char *name, uid_t *user);
/* Finds or makes the calling user's folder, and writes its path. It allocates nothing, and sets
 * errno. */
bool tt_make_spool_folder(char *path, size_t size, const char *spool_dir);
/* Visits each of the calling user's folders. */
void tt_each_own_spool_folder(const char *spool_dir, void (*visit)(int folder, const void *context),
                              const void *context);

#endif
