#include "logutils/format/recovery/meeting.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/utsname.h>
#include <time.h>
#include <unistd.h>

#include "logutils/format/error.h"
#include "logutils/format/file_io.h"
#include "logutils/format/recovery/piece.h"
#include "logutils/format/recovery/spool_folder.h"
#include "logutils/format/words.h"

enum { ABANDONED_AFTER = 600 /* seconds */ };

/* ---- The lock ---- */

static bool is_another_users(const char *path)
{
    struct stat status;
    return lstat(path, &status) == 0 && status.st_uid != geteuid();
}

/* In a site's folder anyone can take a name, so the lock has the first that nobody else has. */
static void choose_lock_path(struct tt_meeting *meeting)
{
    char folder[PATH_MAX], *path = meeting->lock_path;
    tt_place_folder(folder, &meeting->place);
    snprintf(path, PATH_MAX, "%s/%s.lock", folder, meeting->place.hidden);
    for (unsigned number = 2; number && is_another_users(path); number++)
        snprintf(path, PATH_MAX, "%s/%s-%u.lock", folder, meeting->place.hidden, number);
}

static struct utsname this_node(void)
{
    struct utsname node = {.nodename = ""};
    uname(&node);
    return node;
}

/* A lock file names its holder's node, where the kernel's lock on it tells whether that lives. */
static bool is_abandoned(const char *path)
{
    uint64_t size;
    int fd = tt_open_owned(AT_FDCWD, path, geteuid(), &size);
    if (fd < 0)
        return false;
    struct utsname node = this_node();
    char holder[sizeof node.nodename] = "";
    struct stat status, named;
    bool ours = size && size < sizeof holder && tt_read_at(fd, holder, size, 0) &&
                strcmp(holder, node.nodename) == 0;
    bool abandoned = fstat(fd, &status) == 0 && ((ours && flock(fd, LOCK_SH | LOCK_NB) == 0) ||
                                                 time(NULL) - status.st_mtime > ABANDONED_AFTER);
    /* Its holder may just have finished, and another have taken its place. */
    abandoned = abandoned && lstat(path, &named) == 0 && named.st_ino == status.st_ino;
    close(fd);
    return abandoned;
}

int tt_meeting_lock(struct tt_meeting *meeting, struct telltale_error *error)
{
    choose_lock_path(meeting);
    const char *path = meeting->lock_path;
    if (is_abandoned(path))
        unlink(path);
    meeting->lock = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    if (meeting->lock < 0 && errno == EEXIST)
        return 0;
    if (meeting->lock < 0) {
        int cause = errno;
        char folder[PATH_MAX];
        tt_place_folder(folder, &meeting->place);
        errno = cause;
        tt_fail_system(error, "cannot create a file in %s", folder);
        return -1;
    }
    struct utsname node = this_node();
    if (flock(meeting->lock, LOCK_EX) == 0)
        tt_write_at(meeting->lock, node.nodename, strlen(node.nodename), 0);
    return 1;
}

void tt_meeting_unlock(struct tt_meeting *meeting)
{
    if (meeting->lock >= 0) {
        unlink(meeting->lock_path);
        close(meeting->lock);
    }
    meeting->lock = -1;
}

/* ---- Pieces ---- */

bool tt_meeting_leave_piece(struct tt_meeting *meeting, const struct tt_buffer *piece,
                            struct telltale_error *error)
{
    /* Written under its own name, since the lock's holder clears away temporary files. It passes
     * over a piece that is not whole yet, whose writer will try the lock afterwards. */
    char path[PATH_MAX], folder[PATH_MAX];
    tt_place_folder(folder, &meeting->place);
    snprintf(path, sizeof path, "%s/%s-XXXXXX" TT_PIECE_SUFFIX, folder, meeting->place.hidden);
    int fd = mkostemps(path, (int)strlen(TT_PIECE_SUFFIX), O_CLOEXEC);
    bool left = fd >= 0 && tt_piece_write(fd, piece);
    if (!left)
        tt_fail_system(error, "cannot write to %s", folder);
    if (!left && fd >= 0)
        unlink(path);
    if (fd >= 0)
        close(fd);
    return left;
}

static const char *next_of_launch(DIR *entries, const struct tt_meeting *meeting,
                                  const char *suffix)
{
    for (const struct dirent *entry; entries && (entry = readdir(entries));)
        if (strncmp(entry->d_name, meeting->place.hidden, strlen(meeting->place.hidden)) == 0 &&
            tt_has_suffix(entry->d_name, suffix))
            return entry->d_name;
    return NULL;
}

static DIR *open_folder(const struct tt_meeting *meeting)
{
    char folder[PATH_MAX];
    tt_place_folder(folder, &meeting->place);
    return opendir(folder);
}

bool tt_meeting_take_pieces(struct tt_meeting *meeting, struct tt_processes *list)
{
    meeting->taken.size = 0;
    DIR *entries = open_folder(meeting);
    for (const char *name; (name = next_of_launch(entries, meeting, TT_PIECE_SUFFIX));) {
        struct tt_buffer piece = {0};
        if (tt_piece_read(dirfd(entries), name, &piece) && tt_piece_unpack(&piece, list, NULL))
            tt_put_text(&meeting->taken, name);
        tt_buffer_free(&piece);
    }
    if (entries)
        closedir(entries);
    return meeting->taken.size;
}

void tt_meeting_clear(struct tt_meeting *meeting)
{
    DIR *entries = open_folder(meeting);
    if (!entries)
        return;
    tt_sync(dirfd(entries));
    for (struct tt_input names = tt_input_of(meeting->taken.data, meeting->taken.size);
         tt_input_left(&names) && !names.failed;)
        unlinkat(dirfd(entries), tt_get_text(&names), 0);
    for (const char *name; (name = next_of_launch(entries, meeting, TT_TEMPORARY_SUFFIX));)
        unlinkat(dirfd(entries), name, 0);
    closedir(entries);
}
