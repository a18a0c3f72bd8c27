#include "runtime/common/recovery/spool/roll_file.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>

#include "runtime/common/base/file_io.h"
#include "runtime/common/recovery/spool/spool.h"

#define ROLL ".roll"
#define PLACE ".place"
#define SAID ".said"
#define PADDING "."

enum { LONGEST_ROLL = 4096 }; /* at most a page */

struct name {
    char text[TT_ID_DIGITS + sizeof PLACE];
};

static struct name name_of(const char *launch, const char *suffix)
{
    struct name name = {""};
    stpcpy(mempcpy(name.text, launch, strnlen(launch, TT_ID_DIGITS)), suffix);
    return name;
}

static int open_roll(int folder, const char *launch, int flags)
{
    return openat(folder, name_of(launch, ROLL).text, flags | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC,
                  0600);
}

bool tt_roll_create(int folder, const char *launch)
{
    int fd = open_roll(folder, launch, O_WRONLY | O_CREAT | O_EXCL);
    if (fd >= 0)
        close(fd);
    return fd >= 0;
}

bool tt_roll_append(int folder, const char *launch, const char *text)
{
    int fd = tt_size_allowed(LONGEST_ROLL) ? open_roll(folder, launch, O_WRONLY | O_APPEND) : -1;
    bool written = fd >= 0 && write(fd, text, strlen(text)) == (ssize_t)strlen(text);
    if (fd >= 0)
        close(fd);
    return written;
}

bool tt_roll_mark(int folder, const char *launch, enum tt_verdict verdict)
{
    return tt_roll_append(folder, launch, (const char[]){(char)verdict, '\0'});
}

struct tt_roll tt_roll_parse(const char *text)
{
    struct tt_roll roll = {.verdict = TT_UNDECIDED};
    size_t length = 0;
    for (const char *at = text; at < text + LONGEST_ROLL && *at; at++) {
        if ((*at == '-' || (*at >= '0' && *at <= '9')) && length + 1 < sizeof roll.entry)
            roll.entry[length++] = *at;
        else if (*at == TT_NOT_ALL || (*at == TT_CANCELLED && roll.verdict == TT_UNDECIDED))
            roll.verdict = TT_NOT_ALL;
        else if (*at != TT_CANCELLED && *at != *PADDING && roll.verdict != TT_NOT_ALL)
            roll.verdict = (enum tt_verdict) * at;
    }
    return roll;
}

struct tt_roll tt_roll_read(int folder, const char *launch)
{
    char text[1024] = "";
    int fd = open_roll(folder, launch, O_RDONLY);
    bool known = fd >= 0 && read(fd, text, sizeof text - 1) >= 0;
    if (fd >= 0)
        close(fd);
    return known ? tt_roll_parse(text) : (struct tt_roll){.verdict = TT_UNKNOWABLE};
}

const char *tt_roll_map(int folder, const char *launch)
{
    struct stat status;
    int fd = open_roll(folder, launch, O_RDONLY);
    if (fd < 0)
        return NULL;
    /* Reading the mapping of an empty file would raise SIGBUS. */
    bool has_page =
        fstat(fd, &status) == 0 && (status.st_size || tt_roll_append(folder, launch, PADDING));
    const char *text = has_page ? mmap(NULL, LONGEST_ROLL, PROT_READ, MAP_SHARED, fd, 0) : NULL;
    close(fd);
    return text == MAP_FAILED ? NULL : text;
}

bool tt_roll_take_turn(int folder, const char *launch, double seconds)
{
    struct stat status;
    const struct name name = name_of(launch, ROLL);
    return fstatat(folder, name.text, &status, AT_SYMLINK_NOFOLLOW) != 0 ||
           (difftime(time(NULL), status.st_mtime) >= seconds &&
            utimensat(folder, name.text, NULL, AT_SYMLINK_NOFOLLOW) == 0);
}

bool tt_roll_set_destination(int folder, const char *launch,
                             const struct tt_destination *destination)
{
    unlinkat(folder, name_of(launch, PLACE).text, 0);
    return tt_destination_link_write(folder, name_of(launch, PLACE).text, destination);
}

bool tt_roll_destination(struct tt_destination_link *link, int folder, const char *launch)
{
    return tt_destination_link_read(link, folder, name_of(launch, PLACE).text);
}

bool tt_roll_claim_message(int folder, const char *launch)
{
    int fd =
        openat(folder, name_of(launch, SAID).text, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    return fd >= 0 ? (close(fd), true) : errno != EEXIST;
}

void tt_roll_remove(int folder, const char *launch)
{
    unlinkat(folder, name_of(launch, SAID).text, 0);
    unlinkat(folder, name_of(launch, PLACE).text, 0);
    unlinkat(folder, name_of(launch, ROLL).text, 0);
}

void tt_roll_entry(char entry[32], int rank, int count)
{
    snprintf(entry, 32, "%d-%d", rank, count);
}
