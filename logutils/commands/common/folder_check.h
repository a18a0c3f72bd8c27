/* Finding out whether the log's folder hangs, without hanging. */
#ifndef TT_FOLDER_CHECK_H
#define TT_FOLDER_CHECK_H

#include "runtime/common/format/log_path.h"

/* Whether it answers, with success or an error, within TELLTALE_LOG_WAIT. */
bool tt_log_folder_answers(const struct tt_destination *destination, int64_t start);

#endif
