/* Keeping descriptors out of the program's way. */
#include "modules/lib/system/descriptors.h"

#include <linux/perf_event.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include "modules/lib/system/files.h"

enum { SMALLEST_TABLE = 64, LARGEST_TABLE = 1024, ROOM = 12, MOST_WATCHED = 4096 };

/* Near the end of the kernel's present table. To grow the table of a process with threads, the
 * kernel waits for a grace period, which takes many milliseconds. */
static int lowest_number(void)
{
    static int lowest;
    if (!lowest) {
        char status[512];
        tt_file_text(AT_FDCWD, "/proc/self/status", status, sizeof status);
        int64_t size = tt_text_field(status, "FDSize:");
        if (size == TELLTALE_UNAVAILABLE)
            size = SMALLEST_TABLE;
        struct rlimit limit;
        if (getrlimit(RLIMIT_NOFILE, &limit) == 0 && limit.rlim_cur < (rlim_t)size)
            size = (int64_t)limit.rlim_cur;
        lowest = (int)(size < LARGEST_TABLE ? size : LARGEST_TABLE) - ROOM;
    }
    return lowest;
}

static int duplicate(int descriptor, int lowest)
{
    return (int)TT_SYSCALL(SYS_fcntl, descriptor, F_DUPFD_CLOEXEC, lowest);
}

static uint64_t perf_id_of(int descriptor)
{
    uint64_t id = 0;
    return TT_SYSCALL(SYS_ioctl, descriptor, PERF_EVENT_IOC_ID, (long)&id) == 0 ? id : 0;
}

static bool identify(struct tt_kept *kept, int descriptor)
{
    struct stat status;
    if (fstat(descriptor, &status) != 0 || S_ISSOCK(status.st_mode))
        return false;
    *kept = (struct tt_kept){.number = descriptor,
                             .device = status.st_dev,
                             .inode = status.st_ino,
                             .perf_id = S_ISCHR(status.st_mode) ? 0 : perf_id_of(descriptor)};
    return true;
}

bool tt_keep(struct tt_kept *kept, int descriptor)
{
    int moved = duplicate(descriptor, lowest_number());
    tt_close(descriptor);
    if (identify(kept, moved))
        return true;
    tt_close(moved);
    return false;
}

bool tt_kept_intact(const struct tt_kept *kept)
{
    struct stat status;
    return fstat(kept->number, &status) == 0 && status.st_dev == kept->device &&
           status.st_ino == kept->inode &&
           (!kept->perf_id || perf_id_of(kept->number) == kept->perf_id);
}

void tt_kept_close(struct tt_kept *kept)
{
    if (kept->perf_id && tt_kept_intact(kept))
        tt_close(kept->number);
    kept->number = -1;
}

/* ---- Reserving the low numbers ---- */

static enum { FREE, PROGRAM, RESERVED } __attribute__((packed)) owners[MOST_WATCHED];

/* The descriptor that an entry of /proc/self/fd stands for, or -1 if it is of no interest. */
static int watched(int listed, const char *name)
{
    long number = strtol(name, NULL, 10);
    return number == listed || number >= MOST_WATCHED ? -1 : (int)number;
}

static void mark_open(int listed, const char *name, void *context)
{
    (void)context;
    int number = watched(listed, name);
    if (number >= 0)
        owners[number] = PROGRAM;
}

void tt_reserve_low_descriptors(void)
{
    int lowest = lowest_number();
    tt_folder_list(AT_FDCWD, "/proc/self/fd", mark_open, NULL);
    int first = tt_folder_open(AT_FDCWD, "/proc/self");
    int filler = first;
    for (; filler >= 0 && filler < lowest; filler = duplicate(first, 0))
        owners[filler] = RESERVED;
    tt_close(filler);
}

struct finds {
    struct tt_kept *kept;
    size_t count, most;
};

static void keep_if_new(int listed, const char *name, void *context)
{
    struct finds *finds = context;
    int number = watched(listed, name);
    if (number >= 0 && owners[number] == FREE && finds->count < finds->most &&
        identify(&finds->kept[finds->count], number)) {
        TT_SYSCALL(SYS_fcntl, number, F_SETFD, FD_CLOEXEC);
        finds->count++;
    }
}

size_t tt_release_low_descriptors(struct tt_kept *kept, size_t most)
{
    struct finds finds = {.kept = kept, .most = most};
    tt_folder_list(AT_FDCWD, "/proc/self/fd", keep_if_new, &finds);
    for (int number = 0; number < LARGEST_TABLE; number++)
        if (owners[number] == RESERVED)
            tt_close(number);
    memset(owners, 0, sizeof owners);
    return finds.count;
}
