/* A temporary file beside its destination. */
#include "logutils/util/new_file.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "logutils/util/message.h"

static char temporary[PATH_MAX];
static volatile sig_atomic_t exists;

void tt_new_file_abandon(void)
{
    if (exists)
        unlink(temporary);
    exists = false;
}

static void leave(int number)
{
    tt_new_file_abandon();
    raise(number);
}

static void catch_signals(sigset_t *caught)
{
    static const int numbers[] = {SIGHUP, SIGINT, SIGPIPE, SIGQUIT, SIGTERM, SIGXCPU, 0};
    const struct sigaction action = {.sa_handler = leave, .sa_flags = SA_RESETHAND};
    sigemptyset(caught);
    for (const int *number = numbers; *number; number++) {
        struct sigaction before;
        if (sigaction(*number, NULL, &before) == 0 && before.sa_handler != SIG_IGN)
            sigaction(*number, &action, NULL);
        sigaddset(caught, *number);
    }
}

int tt_new_file_create(const char *path)
{
    int folder = (int)(basename(path) - path), fd = -1;
    sigset_t caught, mask;
    catch_signals(&caught);
    sigprocmask(SIG_BLOCK, &caught, &mask);
    errno = ENAMETOOLONG;
    if (snprintf(temporary, sizeof temporary, "%.*s.telltale-XXXXXX", folder, path) < PATH_MAX)
        fd = mkostemp(temporary, O_CLOEXEC);
    exists = fd >= 0;
    if (fd < 0)
        tt_complain("%s: cannot create it: %s", path, strerror(errno));
    sigprocmask(SIG_SETMASK, &mask, NULL);
    return fd;
}

/* Network file systems may lack an exclusive rename, and some others lack hard links. */
static bool move_unless_taken(const char *path)
{
    if (renameat2(AT_FDCWD, temporary, AT_FDCWD, path, RENAME_NOREPLACE) == 0)
        return true;
    if (errno != EEXIST && link(temporary, path) == 0) {
        tt_new_file_abandon();
        return true;
    }
    return errno != EEXIST && rename(temporary, path) == 0;
}

bool tt_new_file_publish(int fd, const char *path, mode_t mode, bool replace)
{
    mode_t mask = umask(0);
    umask(mask);
    /* Where permissions cannot be set, the file stays private. */
    fchmod(fd, mode & ~mask);
    if (fsync(fd) == 0 && (replace ? rename(temporary, path) == 0 : move_unless_taken(path))) {
        exists = false;
        return true;
    }
    tt_complain("%s: cannot write it: %s", path, strerror(errno));
    return false;
}
