#include "runtime/common/recovery/log_lock.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "runtime/common/base/file_io.h"
#include "runtime/common/base/words.h"
#include "runtime/common/recovery/spool/spool_folder.h"

enum { TOUCHED_EVERY = 10, ABANDONED_AFTER = 600 }; /* seconds */

static struct utsname this_node(void)
{
    struct utsname node = {.nodename = ""};
    uname(&node);
    return node;
}

static bool names(const char *path, int fd)
{
    struct stat opened, named;
    return fstat(fd, &opened) == 0 && lstat(path, &named) == 0 && named.st_ino == opened.st_ino;
}

/* A lock file names its holder's node. On that node, the kernel's lock on the file tells whether
 * the holder is alive. */
static bool is_abandoned(const char *path)
{
    uint64_t size;
    int fd = tt_open_owned(AT_FDCWD, path, geteuid(), &size);
    if (fd < 0)
        return false;
    struct utsname node = this_node();
    char holder[sizeof node.nodename] = "";
    struct stat status;
    bool is_local = size && size < sizeof holder && tt_read_at(fd, holder, size, 0) &&
                    strcmp(holder, node.nodename) == 0;
    bool abandoned =
        is_local ? flock(fd, LOCK_SH | LOCK_NB) == 0
                 : fstat(fd, &status) == 0 && time(NULL) - status.st_mtime > ABANDONED_AFTER;
    /* Its holder may just have finished, and another have taken its place. */
    abandoned = abandoned && names(path, fd);
    close(fd);
    return abandoned;
}

static bool remove_if_unfinished(int folder, const char *name, void *unused)
{
    (void)unused;
    if (tt_has_suffix(name, TT_TEMPORARY_SUFFIX))
        unlinkat(folder, name, 0);
    return true;
}

static void remove_unfinished_logs(const struct tt_launch_folder *launch)
{
    int folder = open(launch->log_folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (folder >= 0) {
        tt_each_name(folder, launch->hidden, remove_if_unfinished, NULL);
        close(folder);
    }
}

int tt_log_lock_take(struct tt_log_lock *lock, const struct tt_launch_folder *launch,
                     struct telltale_error *error)
{
    tt_launch_path(lock->path, launch, ".lock");
    if (is_abandoned(lock->path))
        unlink(lock->path);
    lock->fd = open(lock->path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    if (lock->fd < 0 && errno == EEXIST)
        return 0;
    if (lock->fd < 0) {
        tt_fail_to_create(error, launch->log_folder);
        return -1;
    }
    struct utsname node = this_node();
    if (flock(lock->fd, LOCK_EX) == 0)
        tt_write_at(lock->fd, node.nodename, strlen(node.nodename), 0);
    lock->touched = time(NULL);
    remove_unfinished_logs(launch);
    return 1;
}

void tt_log_lock_refresh(struct tt_log_lock *lock)
{
    if (time(NULL) - lock->touched >= TOUCHED_EVERY) {
        futimens(lock->fd, NULL);
        lock->touched = time(NULL);
    }
}

bool tt_log_lock_is_held(const struct tt_log_lock *lock)
{
    return names(lock->path, lock->fd);
}

void tt_log_lock_release(struct tt_log_lock *lock)
{
    if (tt_log_lock_is_held(lock))
        unlink(lock->path);
    close(lock->fd);
    lock->fd = -1;
}
