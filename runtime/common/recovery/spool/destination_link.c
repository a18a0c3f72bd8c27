#include "runtime/common/recovery/spool/destination_link.h"

#include <stdio.h>
#include <unistd.h>

bool tt_destination_link_write(int folder, const char *name,
                               const struct tt_destination *destination)
{
    char path[PATH_MAX];
    int length = *destination->file ? snprintf(path, sizeof path, "%s", destination->file)
                                    : snprintf(path, sizeof path, "%s/", destination->directory);
    return length < PATH_MAX && symlinkat(path, folder, name) == 0;
}

bool tt_destination_link_read(struct tt_destination_link *link, int folder, const char *name)
{
    ssize_t length = readlinkat(folder, name, link->path, sizeof link->path - 1);
    if (length < 2)
        return false;
    bool is_directory = link->path[length - 1] == '/';
    link->path[length - is_directory] = '\0';
    link->destination = is_directory ? (struct tt_destination){link->path, ""}
                                     : (struct tt_destination){"", link->path};
    return true;
}
