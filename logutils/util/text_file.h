/* Reading a whole file or pipe. */
#ifndef TT_TEXT_FILE_H
#define TT_TEXT_FILE_H

#include "runtime/common/base/bytes.h"

/* Appends its bytes and a terminator. Sets errno if it fails: EFBIG past `most` bytes. */
bool tt_read_text_file(struct tt_buffer *text, const char *path, size_t most);

#endif
