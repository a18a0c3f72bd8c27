/* Whole reads and writes at an offset, for logs and spool files alike. */
#ifndef TT_FILE_IO_H
#define TT_FILE_IO_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Writes or reads all of `size` bytes. A write respects the file size limit instead of raising
 * SIGXFSZ; a read that meets the end of the file sets errno to ENODATA. */
bool tt_write_at(int fd, const void *bytes, size_t size, uint64_t offset);
bool tt_read_at(int fd, void *bytes, size_t size, uint64_t offset);
/* Flushes a file or folder to the disk, where the file system can. */
bool tt_sync(int fd);
/* Whether the file size limit allows a file of that size. Sets errno if not. */
bool tt_size_allowed(uint64_t size);

#endif
