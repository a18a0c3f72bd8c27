/* Trying what writing a log asks of its folder, on a scratch file. It hangs if the folder does, so
 * it is for a process that can be left behind. */
#ifndef TT_FOLDER_PROBE_H
#define TT_FOLDER_PROBE_H

#include "runtime/common/format/log_path.h"

enum tt_folder_state {
    TT_FOLDER_SOUND = 's',
    TT_FOLDER_WITHOUT_LOCKS = 'l',
    TT_FOLDER_FAILING = 'f',
};

/* Fills `error` if the folder is failing. */
enum tt_folder_state tt_probe_folder(const struct tt_destination *destination, const char *launch,
                                     int64_t start, struct telltale_error *error);

/* Closes the descriptors from `lowest` up, but for those kept. A process that may be left behind
 * must not hold the pipes that a launcher or a shell waits for. */
void tt_close_all_but(int lowest, const int *kept, size_t count);

#endif
