/* Writing any log as a Darshan log of format 3.41. */
#ifndef TT_DARSHAN_WRITER_H
#define TT_DARSHAN_WRITER_H

#include "runtime/common/format/codec.h"

/* Is told of each thing that the Darshan log lacks. */
typedef void tt_darshan_remark(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* Writes to the start of an empty file. Fails if any record of the log cannot be read. */
bool tt_darshan_write(struct telltale_log *log, int fd, enum tt_codec codec,
                      tt_darshan_remark *remark, struct telltale_error *error);

#endif
