#include "logutils/format/recovery/spool_folder.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "logutils/format/error.h"
#include "logutils/format/file_io.h"
#include "logutils/format/words.h"

static int open_if_owned(int folder, const char *name, uid_t owner, mode_t type,
                         struct stat *status)
{
    int fd = openat(folder, name,
                    O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_NOCTTY | O_CLOEXEC |
                        (type == S_IFDIR ? O_DIRECTORY : 0));
    if (fd < 0 ||
        (fstat(fd, status) == 0 && (status->st_mode & S_IFMT) == type && status->st_uid == owner))
        return fd;
    close(fd);
    errno = EPERM;
    return -1;
}

int tt_open_owned(int folder, const char *name, uid_t owner, uint64_t *size)
{
    struct stat status;
    int fd = open_if_owned(folder, name, owner, S_IFREG, &status);
    *size = fd < 0 ? 0 : (uint64_t)status.st_size;
    return fd;
}

int tt_spool_folder_open(const char *spool_dir, uid_t user)
{
    char path[PATH_MAX];
    struct stat status;
    snprintf(path, sizeof path, "%s/" TT_SPOOL_FOLDER_PREFIX "%u", spool_dir, user);
    return open_if_owned(AT_FDCWD, path, user, S_IFDIR, &status);
}

static int open_spool_file(int folder, const char *name, struct stat *status)
{
    return fstat(folder, status) == 0 ? open_if_owned(folder, name, status->st_uid, S_IFREG, status)
                                      : -1;
}

/* A process holds an exclusive lock on its file for as long as it has it mapped. Those who look
 * take a shared one, so that they do not mistake each other for it. */
static bool is_live(int fd, const struct tt_spool_header *header)
{
    if (header->flags & TT_SPOOL_CLOSED)
        return false;
    if (flock(fd, LOCK_SH | LOCK_NB) == 0)
        return false;
    return errno == EWOULDBLOCK ||
           (header->pid > 0 && (kill(header->pid, 0) == 0 || errno == EPERM));
}

static bool examine(int folder, const char *name, struct tt_spool_file *file)
{
    struct stat status;
    int fd = open_spool_file(folder, name, &status);
    if (fd < 0)
        return false;
    *file = (struct tt_spool_file){.changed = status.st_mtime};
    snprintf(file->name, sizeof file->name, "%s", name);
    file->sound = tt_read_at(fd, &file->header, sizeof file->header, 0) &&
                  tt_spool_header(&file->header, sizeof file->header, NULL);
    if (!file->sound)
        memset(&file->header, 0, sizeof file->header);
    /* A process takes its lock just after it has made its file. */
    file->live = status.st_size && is_live(fd, &file->header);
    close(fd);
    return true;
}

static int compare_files(const void *left, const void *right)
{
    const struct tt_spool_file *one = left, *other = right;
    int order = strcmp(one->header.launch, other->header.launch);
    if (order == 0 && one->header.anchor_time != other->header.anchor_time)
        return one->header.anchor_time < other->header.anchor_time ? -1 : 1;
    return order ? order : strcmp(one->name, other->name);
}

static DIR *open_entries(int folder, struct telltale_error *error)
{
    int fd = openat(folder, ".", O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    DIR *entries = fd < 0 ? NULL : fdopendir(fd);
    if (!entries) {
        tt_fail_system(error, "cannot list the spool folder");
        if (fd >= 0)
            close(fd);
    }
    return entries;
}

bool tt_spool_list(struct tt_spool_list *list, int folder, const char *launch,
                   struct telltale_error *error)
{
    *list = (struct tt_spool_list){0};
    DIR *entries = open_entries(folder, error);
    if (!entries)
        return false;
    struct tt_buffer files = {0};
    for (const struct dirent *entry; (entry = readdir(entries));) {
        struct tt_spool_file file;
        if (tt_has_suffix(entry->d_name, TT_SPOOL_SUFFIX) &&
            (!launch || strncmp(entry->d_name, launch, strlen(launch)) == 0) &&
            examine(folder, entry->d_name, &file))
            tt_put_bytes(&files, &file, sizeof file);
    }
    closedir(entries);
    if (files.failed) {
        tt_buffer_free(&files);
        return tt_fail_memory(error);
    }
    *list = (struct tt_spool_list){(struct tt_spool_file *)files.data,
                                   files.size / sizeof *list->files};
    if (list->count)
        qsort(list->files, list->count, sizeof *list->files, compare_files);
    return true;
}

bool tt_spool_is_recording(int folder, pid_t pid)
{
    char part[16];
    size_t length = (size_t)snprintf(part, sizeof part, "-%d-", pid);
    bool live = false;
    DIR *entries = open_entries(folder, NULL);
    for (const struct dirent *entry; entries && !live && (entry = readdir(entries));) {
        struct tt_spool_file file;
        live = strlen(entry->d_name) > TT_ID_DIGITS &&
               strncmp(entry->d_name + TT_ID_DIGITS, part, length) == 0 &&
               examine(folder, entry->d_name, &file) && file.live;
    }
    if (entries)
        closedir(entries);
    return live;
}

size_t tt_spool_launch_size(const struct tt_spool_list *list, size_t first)
{
    size_t end = first + 1;
    while (end < list->count && list->files[first].sound &&
           strcmp(list->files[end].header.launch, list->files[first].header.launch) == 0)
        end++;
    return end - first;
}

bool tt_spool_has_failed_for(int folder, const char *name, time_t seconds)
{
    /* The file's own time is that of its job's start, so the first failure marks it read-only. */
    struct stat status;
    int fd = open_spool_file(folder, name, &status);
    if (fd < 0)
        return false;
    bool first = status.st_mode & S_IWUSR;
    if (first && futimens(fd, NULL) == 0)
        fchmod(fd, S_IRUSR);
    close(fd);
    return !first && time(NULL) - status.st_mtime > seconds;
}

bool tt_spool_read(int folder, const char *name, struct tt_buffer *image,
                   struct telltale_error *error)
{
    struct stat status;
    int fd = open_spool_file(folder, name, &status);
    if (fd < 0)
        return tt_fail_system(error, "cannot open it");
    bool read = true;
    /* A real one has no holes, so a sparse file cannot make us take more memory than it did. */
    if ((uint64_t)status.st_size > TT_LARGEST_SPOOL ||
        status.st_size / 512 > 64 * status.st_blocks + 4096)
        read = tt_fail(error, TELLTALE_DAMAGED, "it is larger than a spool file can be");
    else if (!tt_buffer_extend(image, (size_t)status.st_size))
        read = tt_fail_memory(error);
    else if (!tt_read_at(fd, image->data, image->size, 0))
        read = tt_fail_system(error, "cannot read it");
    close(fd);
    return read;
}

struct tt_set *tt_spool_read_records(int folder, const char *name, struct telltale_error *error)
{
    struct tt_buffer image = {0};
    struct tt_set *records = tt_spool_read(folder, name, &image, error)
                                 ? tt_spool_records(image.data, image.size, false, error)
                                 : NULL;
    tt_buffer_free(&image);
    return records;
}
