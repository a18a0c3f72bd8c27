#include "runtime/spool_file.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>

#include "logutils/format/settings.h"
#include "runtime/arena.h"
#include "runtime/lock.h"
#include "runtime/registry.h"
#include "runtime/system.h"
#include "runtime/threads.h"

static char folder[PATH_MAX - 128], path[PATH_MAX];
static bool failed;

static bool make_folder(void)
{
    char parent[PATH_MAX] = "";
    const char *setting = tt_settings.spool_dir.text;
    if (*setting != '/' && !getcwd(parent, sizeof parent))
        return false;
    int length = snprintf(folder, sizeof folder, "%s%s%s/" TT_SPOOL_FOLDER_PREFIX "%u", parent,
                          *parent ? "/" : "", setting, geteuid());
    struct stat status;
    errno = ENAMETOOLONG;
    if (length >= (int)sizeof folder || (mkdir(folder, 0700) != 0 && errno != EEXIST) ||
        lstat(folder, &status) != 0)
        return false;
    errno = EPERM;
    return tt_is_own_spool_folder(&status);
}

/* The time tells apart the programs that one process runs in turn. */
static void spell_path(char name[PATH_MAX])
{
    const struct tt_spool_header *header = tt_arena_header();
    snprintf(name, PATH_MAX, "%s/%s-%d-%" PRId64 TT_SPOOL_SUFFIX, folder, header->launch,
             header->pid, header->anchor_time);
}

static bool create(void)
{
    spell_path(path);
    int fd = tt_open(path, O_RDWR | O_CREAT | O_EXCL);
    if (fd < 0)
        return false;
    /* The mapping keeps the lock, which thus tells recovery that the process lives. */
    flock(fd, LOCK_EX);
    tt_lock();
    bool alone = tt_thread_is_alone(), attached = tt_arena_attach(fd, path, alone);
    if (attached && !alone)
        tt_thread_move();
    tt_unlock();
    int saved = errno;
    tt_close(fd);
    if (!attached)
        unlink(path);
    errno = saved;
    return attached;
}

static void rename_after_launch(void)
{
    char renamed[PATH_MAX];
    spell_path(renamed);
    tt_lock();
    if (strcmp(path, renamed) != 0 && rename(path, renamed) == 0)
        memcpy(path, renamed, sizeof path);
    tt_unlock();
    tt_arena_update_copy();
}

void tt_spool_file_open(void)
{
    if (*path) {
        rename_after_launch();
    } else if (!failed && !tt_is_no_spool(tt_settings.spool_dir.text) &&
               !(make_folder() && create())) {
        failed = true;
        telltale_note(&tt_core_module, "no spool file in %s, so a killed job leaves no log: %m",
                      tt_settings.spool_dir.text);
        *path = '\0';
    }
}

bool tt_spool_file_is_whole(void)
{
    return *path && !(tt_arena_header()->flags & TT_SPOOL_FULL) && access(path, F_OK) == 0;
}

int tt_spool_file_open_folder(void)
{
    return *path ? tt_open(folder, O_RDONLY | O_DIRECTORY | O_NOFOLLOW) : -1;
}

void tt_spool_file_close(void)
{
    tt_arena_header()->flags |= TT_SPOOL_CLOSED;
    __atomic_thread_fence(__ATOMIC_SEQ_CST);
    tt_arena_update_copy();
}

void tt_spool_file_remove(void)
{
    tt_arena_set_path(NULL);
    if (*path)
        unlink(path);
}

void tt_spool_file_forget(void)
{
    *path = '\0';
}
