#include "runtime/common/recovery/launch_folder.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "runtime/common/base/error.h"
#include "runtime/common/recovery/spool/spool_folder.h"

static bool is_another_users(const char *path)
{
    struct stat status;
    return lstat(path, &status) == 0 && status.st_uid != geteuid();
}

/* In a site's folder anyone can take a name, so this picks the first name that no other user
 * owns. */
void tt_launch_path(char path[PATH_MAX], const struct tt_launch_folder *launch, const char *suffix)
{
    snprintf(path, PATH_MAX, "%s/%s%s", launch->log_folder, launch->hidden, suffix);
    for (unsigned number = 2; number && is_another_users(path); number++)
        snprintf(path, PATH_MAX, "%s/%s-%u%s", launch->log_folder, launch->hidden, number, suffix);
}

bool tt_launch_folder_choose(struct tt_launch_folder *launch,
                             const struct tt_destination *destination, const char *key,
                             int64_t start, struct telltale_error *error)
{
    enum { LONGEST_NAME = 128 }; /* of what is added to the folder's path */
    errno = ENAMETOOLONG;
    if (!tt_destination_folder(launch->log_folder, destination, start) ||
        strlen(launch->log_folder) >= PATH_MAX - LONGEST_NAME)
        return tt_fail_system(error, "cannot name the log");
    tt_hidden_prefix(launch->hidden, key);
    tt_launch_path(launch->path, launch, TT_LAUNCH_FOLDER_SUFFIX);
    return true;
}

bool tt_launch_folder_at(struct tt_launch_folder *launch, const char *path)
{
    const char *slash = strrchr(path, '/');
    if (!slash || strlen(slash + 1) < sizeof launch->hidden || strlen(path) >= PATH_MAX)
        return false;
    snprintf(launch->log_folder, PATH_MAX, "%.*s", slash > path ? (int)(slash - path) : 1, path);
    snprintf(launch->hidden, sizeof launch->hidden, "%s", slash + 1);
    snprintf(launch->path, PATH_MAX, "%s", path);
    return true;
}

int tt_launch_folder_open(const struct tt_launch_folder *launch, bool create)
{
    if (create && mkdir(launch->path, 0700) != 0 && errno != EEXIST)
        return -1;
    return tt_open_owned_folder(AT_FDCWD, launch->path, geteuid());
}

static void close_folder(int folder)
{
    int saved = errno;
    if (folder >= 0)
        close(folder);
    errno = saved;
}

bool tt_launch_folder_add(const struct tt_launch_folder *launch, const char *name)
{
    /* Another node may remove the folder at any moment while it is empty. */
    enum { TRIES = 5 };
    int fd = -1;
    errno = ENOENT;
    for (int try = 0; try < TRIES && fd < 0 && errno == ENOENT; try++) {
        int folder = tt_launch_folder_open(launch, true);
        if (folder >= 0 && strchr(name, '/'))
            mkdirat(folder, "nodes", 0700);
        if (folder >= 0)
            fd = openat(folder, name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
        close_folder(folder);
    }
    return fd >= 0 && (close(fd), true);
}

bool tt_launch_folder_remove(const struct tt_launch_folder *launch, const char *name)
{
    int folder = tt_launch_folder_open(launch, false);
    bool removed = folder >= 0 && (unlinkat(folder, name, 0) == 0 ||
                                   (errno != ENOENT && unlinkat(folder, name, AT_REMOVEDIR) == 0));
    close_folder(folder);
    return removed;
}

bool tt_launch_folder_has(const struct tt_launch_folder *launch, const char *name)
{
    int folder = tt_launch_folder_open(launch, false);
    bool found = folder >= 0 && fstatat(folder, name, &(struct stat){0}, AT_SYMLINK_NOFOLLOW) == 0;
    close_folder(folder);
    return found;
}

void tt_launch_folder_clear(const struct tt_launch_folder *launch)
{
    if (tt_launch_folder_has(launch, "nodes"))
        return;
    static const char *const names[] = {"verdict", "withdrawn", "destination", "moved"};
    for (size_t i = 0; i < TT_COUNT(names); i++)
        tt_launch_folder_remove(launch, names[i]);
    rmdir(launch->path);
}
