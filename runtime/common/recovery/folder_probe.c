#include "runtime/common/recovery/folder_probe.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "runtime/common/base/error.h"
#include "runtime/common/base/file_io.h"
#include "runtime/common/recovery/spool/spool_folder.h"

static bool reads_back(const char *path)
{
    int fd = open(path, O_RDONLY | O_NOFOLLOW | O_CLOEXEC);
    bool read = fd >= 0 && tt_read_at(fd, &(char){0}, 1, 0);
    int cause = errno;
    if (fd >= 0)
        close(fd);
    errno = cause;
    return read;
}

enum tt_folder_state tt_probe_folder(const struct tt_destination *destination, const char *launch,
                                     int64_t start, struct telltale_error *error)
{
    char folder[PATH_MAX], renamed[PATH_MAX + sizeof TT_TEMPORARY_SUFFIX];
    struct tt_log_path log_path;
    tt_hidden_prefix(log_path.hidden, launch);
    if (!tt_destination_folder(folder, destination, start) ||
        snprintf(log_path.path, sizeof log_path.path, "%s/", folder) >= PATH_MAX) {
        tt_fail(error, TELLTALE_UNREADABLE, "the name of the log's folder is too long");
        return TT_FOLDER_FAILING;
    }
    int fd = tt_log_path_create(&log_path, error);
    if (fd < 0)
        return TT_FOLDER_FAILING;
    bool locks = fcntl(fd, F_SETLK, &(struct flock){.l_type = F_WRLCK, .l_len = 1}) == 0;
    bool written = tt_write_at(fd, "", 1, 0) || tt_fail_system(error, "cannot write to %s", folder);
    snprintf(renamed, sizeof renamed, "%s" TT_TEMPORARY_SUFFIX, log_path.temporary);
    if (close(fd) != 0 || !reads_back(log_path.temporary) ||
        rename(log_path.temporary, renamed) != 0)
        written = written && tt_fail_system(error, "cannot write to %s", folder);
    unlink(written ? renamed : log_path.temporary);
    return !written ? TT_FOLDER_FAILING : locks ? TT_FOLDER_SOUND : TT_FOLDER_WITHOUT_LOCKS;
}

static bool list_descriptor(int folder, const char *name, void *list)
{
    (void)folder;
    tt_put_varint(list, strtoul(name, NULL, 10));
    return true;
}

void tt_close_all_but(int lowest, const int *kept, size_t count)
{
    enum { USUAL_LIMIT = 1024 };
    struct tt_buffer list = {0};
    if (!tt_each_name(open("/proc/self/fd", O_RDONLY | O_DIRECTORY), "", list_descriptor, &list))
        for (unsigned fd = 0; fd < USUAL_LIMIT; fd++)
            tt_put_varint(&list, fd);
    for (struct tt_input input = tt_input_of(list.data, list.size); tt_input_left(&input);) {
        int fd = (int)tt_get_varint(&input);
        size_t i = 0;
        while (i < count && kept[i] != fd)
            i++;
        if (fd >= lowest && i == count)
            close(fd);
    }
    tt_buffer_free(&list);
}
