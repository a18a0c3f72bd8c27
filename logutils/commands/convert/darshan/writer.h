/* Writing any log as a Darshan log of format 3.41. */
#ifndef TT_DARSHAN_WRITER_H
#define TT_DARSHAN_WRITER_H

#include "runtime/common/format/codec.h"

/* Called with a message for each thing that the conversion leaves out. */
typedef void tt_darshan_notify(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* Writes to the start of an empty file. Fails if any record of the log cannot be read. */
bool tt_darshan_write(struct telltale_log *log, int fd, enum tt_codec codec,
                      tt_darshan_notify *notify, struct telltale_error *error);

#endif
