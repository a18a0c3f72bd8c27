/* The dated folders of a site's tree of logs: see dated_folders.h.
 *
 * Days are made in order, so a year is complete once its 31 December has its final mode. */
#include "logutils/commands/common/dated_folders.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "logutils/util/message.h"

enum { DAY = 86400, DAYS_OF_WARNING = 60, YEARS_TO_LOOK_BACK = 5, LONGEST_DAY = 48 };

static struct tm local_day(time_t moment)
{
    struct tm day = {0};
    localtime_r(&moment, &day);
    return day;
}

static int year_of(time_t moment)
{
    return local_day(moment).tm_year + 1900;
}

/* The path of a day's folder below the top, or with fewer levels of its month's or year's. */
static const char *path_of(char path[LONGEST_DAY], const struct tm *day, int levels)
{
    static const char *const formats[TT_TREE_LEVELS] = {"%Y", "%Y/%m", "%Y/%m/%d"};
    strftime(path, LONGEST_DAY, formats[levels - 1], day);
    return path;
}

static struct tm last_day_of(int year)
{
    return (struct tm){.tm_year = year - 1900, .tm_mon = 11, .tm_mday = 31};
}

/* ---- Making days ---- */

int tt_open_own_folder(int parent, const char *name)
{
    if (mkdirat(parent, name, 0700) != 0 && errno != EEXIST)
        return -1;
    int fd = openat(parent, name, O_RDONLY | O_DIRECTORY | (parent == AT_FDCWD ? 0 : O_NOFOLLOW));
    struct stat status;
    if (fd < 0 || (fstat(fd, &status) == 0 && status.st_uid == geteuid()))
        return fd;
    close(fd);
    errno = EPERM;
    return -1;
}

static bool set_access(int folder, const struct tt_tree_access *access, int level)
{
    return (access->group == TT_NO_GROUP || fchown(folder, (uid_t)-1, access->group) == 0) &&
           fchmod(folder, access->modes[level]) == 0;
}

/* When a large job ends, all its nodes extend the tree at once. If a folder appears between a
 * node's stat and its mkdir, that node leaves the rest to the one that made the folder. */
static const char another_is_ahead[] = "";

static bool loses_race(int parent, const char *name)
{
    struct stat status;
    return fstatat(parent, name, &status, AT_SYMLINK_NOFOLLOW) != 0 &&
           mkdirat(parent, name, 0700) != 0 && errno == EEXIST;
}

/* Returns NULL, another_is_ahead, or the path that failed. */
static const char *add_day(int top, const struct tt_tree_access *access, const struct tm *day,
                           bool gives_way)
{
    static char path[LONGEST_DAY];
    const char *failed = NULL;
    int parent = top, error = 0;
    for (int level = 0; level < TT_TREE_LEVELS && !failed; level++) {
        const char *slash = strrchr(path_of(path, day, level + 1), '/');
        const char *name = slash ? slash + 1 : path;
        int folder = -1;
        if (gives_way && loses_race(parent, name))
            failed = another_is_ahead;
        else if ((folder = tt_open_own_folder(parent, name)) < 0 ||
                 !set_access(folder, access, level))
            failed = path;
        error = errno;
        if (parent != top)
            close(parent);
        parent = folder;
    }
    if (parent >= 0)
        close(parent);
    errno = error;
    return failed;
}

static const char *add_days(int top, const struct tt_tree_access *access, time_t first,
                            int last_year, bool gives_way)
{
    const char *failed = NULL;
    struct tm day;
    for (time_t moment = first; !failed && gmtime_r(&moment, &day)->tm_year + 1900 <= last_year;
         moment += DAY)
        failed = add_day(top, access, &day, gives_way);
    return failed;
}

/* It may still be yesterday in a user's time zone, or two days ago. */
static time_t first_day_needed(time_t now)
{
    return now - (time_t)2 * DAY;
}

const char *tt_log_tree_add_days(int top, const struct tt_tree_access *access, time_t now,
                                 int last_year)
{
    return add_days(top, access, first_day_needed(now), last_year, false);
}

/* ---- How long a tree lasts ---- */

static bool find_folder(const char *tree, struct tm day, int levels, struct stat *status)
{
    char below[LONGEST_DAY], path[PATH_MAX];
    return snprintf(path, sizeof path, "%s/%s", tree, path_of(below, &day, levels)) < PATH_MAX &&
           stat(path, status) == 0 && S_ISDIR(status->st_mode);
}

static bool has_day(const char *tree, time_t moment)
{
    struct stat status;
    return find_folder(tree, local_day(moment), TT_TREE_LEVELS, &status);
}

static bool has_a_december(const char *tree, time_t now)
{
    struct stat status;
    for (int ago = 0; ago <= YEARS_TO_LOOK_BACK; ago++)
        if (find_folder(tree, last_day_of(year_of(now) - ago), TT_TREE_LEVELS - 1, &status))
            return true;
    return false;
}

const char *tt_log_tree_warning(const char *tree, time_t now)
{
    if (has_day(tree, now))
        return has_day(tree, now + (time_t)DAYS_OF_WARNING * DAY) ? NULL : "ends within 60 days";
    return has_a_december(tree, now) ? "lacks today's folder" : NULL;
}

/* ---- Extending it ---- */

/* A folder is created with mode 0700, and a day's gets the sticky bit when it is finished. */
static bool is_finished_day(const struct stat *status)
{
    return S_ISDIR(status->st_mode) && status->st_mode & S_ISVTX;
}

/* Whether the year is complete and the owner's, with no link on the way to its last day. */
static bool learn_access(int top, uid_t owner, int year, struct tt_tree_access *access)
{
    const struct tm day = last_day_of(year);
    struct stat status;
    for (int level = 0; level < TT_TREE_LEVELS; level++) {
        char path[LONGEST_DAY];
        if (fstatat(top, path_of(path, &day, level + 1), &status, AT_SYMLINK_NOFOLLOW) != 0 ||
            !S_ISDIR(status.st_mode) || status.st_uid != owner)
            return false;
        access->modes[level] = status.st_mode & ALLPERMS;
    }
    access->group = status.st_gid;
    return is_finished_day(&status);
}

/* Root acts as the tree's owner. So no folder is root's even for a moment, it can do nothing that
 * the owner could not, and it works on a file system that denies root its rights. */
static const char *add_days_as(uid_t owner, int top, const struct tt_tree_access *access,
                               time_t first, int last_year)
{
    uid_t user = geteuid();
    gid_t group = getegid();
    const char *failed = ".";
    if (user != 0 || (setegid(access->group) == 0 && seteuid(owner) == 0))
        failed = add_days(top, access, first, last_year, true);
    int error = errno;
    if (seteuid(user) != 0 || setegid(group) != 0)
        exit(tt_complain("cannot take back the rights that it started with: %m"));
    errno = error;
    return failed;
}

/* Returns NULL if there was nothing for this user to do or it was done; else as add_days. */
static const char *extend(int top, time_t now)
{
    struct stat status;
    if (fstat(top, &status) != 0 || status.st_mode & (S_IWGRP | S_IWOTH) ||
        (geteuid() != 0 && geteuid() != status.st_uid))
        return NULL;
    struct tt_tree_access access;
    for (int year = year_of(now); year >= year_of(now) - YEARS_TO_LOOK_BACK; year--) {
        if (learn_access(top, status.st_uid, year, &access)) {
            struct tm end = last_day_of(year);
            time_t first = timegm(&end) + DAY, needed = first_day_needed(now);
            return add_days_as(status.st_uid, top, &access, first > needed ? first : needed,
                               year_of(now) + 1);
        }
    }
    return NULL;
}

void tt_log_tree_keep_up(const char *tree, time_t now)
{
    struct stat status;
    if (find_folder(tree, last_day_of(year_of(now) + 1), TT_TREE_LEVELS, &status) &&
        is_finished_day(&status))
        return;
    /* A folder that everyone shares takes the logs itself. */
    if (stat(tree, &status) != 0 || status.st_mode & S_IWOTH)
        return;
    int top = open(tree, O_PATH | O_DIRECTORY);
    const char *failed = top >= 0 ? extend(top, now) : NULL;
    int error = errno;
    if (top >= 0)
        close(top);
    const char *warning = failed == another_is_ahead ? NULL : tt_log_tree_warning(tree, now);
    if (warning && failed)
        tt_say("the log tree %s %s, and %s cannot be added: %s", tree, warning, failed,
               strerror(error));
    else if (warning)
        tt_say("the log tree %s %s; its owner can extend it with `telltale log-tree`", tree,
               warning);
}
