/* Where a launch's log goes, kept as a symbolic link, which appears whole or not at all. It names
 * the log's file, or with a final slash its directory. */
#ifndef TT_DESTINATION_LINK_H
#define TT_DESTINATION_LINK_H

#include "runtime/common/format/log_path.h"

struct tt_destination_link {
    char path[PATH_MAX];
    struct tt_destination destination; /* points into `path` */
};

bool tt_destination_link_write(int folder, const char *name,
                               const struct tt_destination *destination);
bool tt_destination_link_read(struct tt_destination_link *link, int folder, const char *name);

#endif
