/* Writing any log anew in our own format, a batch of records at a time. */
#ifndef TT_LOG_COPY_H
#define TT_LOG_COPY_H

#include "logutils/commands/convert/pseudonym.h"
#include "runtime/common/format/codec.h"

/* Writes to the start of an empty file, and with a key anonymizes. Fails if any record of the log
 * cannot be read. */
bool tt_copy_log(struct telltale_log *log, int fd, enum tt_codec codec, struct tt_key *key,
                 struct telltale_error *error);

#endif
