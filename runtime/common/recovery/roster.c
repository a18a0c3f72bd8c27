#include "runtime/common/recovery/roster.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "runtime/common/base/file_io.h"
#include "runtime/common/recovery/spool/spool_folder.h"

struct name {
    char text[64];
};

static struct name name_of(const char *entry)
{
    struct name name;
    snprintf(name.text, sizeof name.text, "nodes/%s", entry);
    return name;
}

/* A verdict that is already there was reached without this node, or is an earlier launch's. */
bool tt_roster_enter(const struct tt_launch_folder *launch, const char *entry)
{
    return !tt_launch_folder_has(launch, "verdict") &&
           tt_launch_folder_add(launch, name_of(entry).text);
}

static bool add_ranks(int folder, const char *entry, void *sum)
{
    (void)folder;
    const char *count = strchr(entry, '-');
    *(long *)sum += count ? strtol(count + 1, NULL, 10) : 0;
    return true;
}

static long count_ranks(int folder)
{
    long sum = 0;
    int nodes = tt_open_owned_folder(folder, "nodes", geteuid());
    if (nodes >= 0) {
        tt_each_name(nodes, "", add_ranks, &sum);
        close(nodes);
    }
    return sum;
}

static void propose(int folder, enum tt_verdict verdict)
{
    int fd = openat(folder, "verdict", O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    if (fd >= 0) {
        tt_write_at(fd, &(char){(char)verdict}, 1, 0);
        close(fd);
    }
}

static enum tt_verdict read_verdict(int folder)
{
    char letter = 0;
    int fd = openat(folder, "verdict", O_RDONLY | O_NOFOLLOW | O_CLOEXEC);
    if (fd >= 0) {
        tt_read_at(fd, &letter, 1, 0);
        close(fd);
    }
    return letter == TT_ALL ? TT_ALL : letter ? TT_NOT_ALL : TT_UNDECIDED;
}

/* Sleeps with back-off, and returns for how many seconds. */
static double nap(double waited)
{
    static const double shortest = 0.001, longest = 0.5;
    double seconds = waited / 4 < longest ? shortest + waited / 4 : longest;
    nanosleep(&(struct timespec){.tv_nsec = (long)(seconds * 1e9)}, NULL);
    return seconds;
}

enum tt_verdict tt_roster_decide(const struct tt_launch_folder *launch, int ranks, double seconds)
{
    static const double grace = 2;
    struct tt_destination_link link;
    enum tt_verdict verdict = TT_UNDECIDED;
    for (double waited = 0; !verdict && waited < seconds + grace;) {
        /* Opened anew each time, so that NFS asks its server what the folder holds. */
        int folder = tt_launch_folder_open(launch, false);
        if (folder < 0)
            return errno == ENOENT || errno == EACCES ? TT_NOT_ALL : TT_UNDECIDED;
        if (ranks > 0 && count_ranks(folder) == ranks)
            propose(folder, TT_ALL);
        else if (waited >= seconds)
            propose(folder, TT_NOT_ALL);
        verdict =
            tt_destination_link_read(&link, folder, "moved") ? TT_MOVED : read_verdict(folder);
        close(folder);
        if (!verdict)
            waited += nap(waited);
    }
    return verdict;
}

static void add_link(const struct tt_launch_folder *launch, bool create, const char *name,
                     const struct tt_destination *destination)
{
    int folder = tt_launch_folder_open(launch, create);
    if (folder >= 0) {
        tt_destination_link_write(folder, name, destination);
        close(folder);
    }
}

void tt_roster_announce(const struct tt_launch_folder *launch,
                        const struct tt_destination *destination)
{
    add_link(launch, true, "destination", destination);
}

static bool is_other_folder(const char *path, const char *other_path)
{
    struct stat one, other;
    return stat(path, &one) == 0 && stat(other_path, &other) == 0 &&
           (one.st_dev != other.st_dev || one.st_ino != other.st_ino);
}

void tt_roster_invite(const struct tt_launch_folder *launch, const struct tt_launch_folder *usual,
                      const struct tt_destination *destination, double seconds)
{
    if (!is_other_folder(launch->log_folder, usual->log_folder))
        return;
    for (double waited = 0; waited < seconds && tt_launch_folder_has(launch, "destination") &&
                            !tt_launch_folder_has(launch, "verdict");
         waited += nap(waited))
        add_link(usual, false, "moved", destination);
    tt_launch_folder_clear(usual);
}

bool tt_roster_destination(struct tt_destination_link *link, const struct tt_launch_folder *launch)
{
    int folder = tt_launch_folder_open(launch, false);
    if (folder < 0)
        return false;
    bool found = tt_destination_link_read(link, folder, "moved") ||
                 tt_destination_link_read(link, folder, "destination");
    close(folder);
    return found;
}

void tt_roster_withdraw(const struct tt_launch_folder *launch)
{
    tt_launch_folder_add(launch, "withdrawn");
}

bool tt_roster_is_withdrawn(const struct tt_launch_folder *launch)
{
    int folder = tt_launch_folder_open(launch, false);
    if (folder < 0)
        return false;
    bool withdrawn =
        faccessat(folder, "withdrawn", F_OK, 0) == 0 || read_verdict(folder) == TT_NOT_ALL;
    close(folder);
    return withdrawn;
}

bool tt_roster_has(const struct tt_launch_folder *launch, const char *entry)
{
    return *entry && tt_launch_folder_has(launch, name_of(entry).text);
}

bool tt_roster_leave(const struct tt_launch_folder *launch, const char *entry)
{
    return *entry && tt_launch_folder_remove(launch, name_of(entry).text) &&
           tt_launch_folder_remove(launch, "nodes");
}
