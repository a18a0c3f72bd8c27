/* The I/O modules' own system calls. They pass no wrapper, are no cancellation points, keep errno,
 * and are safe in a signal handler and inside an allocator. Where a seccomp filter forbids them,
 * they fail. */
#ifndef TT_IO_KERNEL_H
#define TT_IO_KERNEL_H

#include <stddef.h>
#include <stdint.h>

/* These five return -1 on failure. */
int64_t tt_kernel_offset(int descriptor);
int64_t tt_kernel_size(int descriptor);
int tt_kernel_status_flags(int descriptor);
int64_t tt_kernel_block_size(const char *path);
int64_t tt_kernel_cached_block_size(const char *path); /* asks no server */

/* These two return the length of the path, which they do not terminate: `capacity` if it is cut
 * short, and 0 if there is none. A socket, a pipe and a file in memory have none. */
size_t tt_kernel_working_directory(char *path, size_t capacity);
size_t tt_kernel_descriptor_path(int descriptor, char *path, size_t capacity);

/* A descriptor that only marks where the path leads, or -1. Closing it drops no lock. */
int tt_kernel_mark(const char *path);
void tt_kernel_close(int descriptor);

/* Zeroed private pages, or NULL. */
void *tt_kernel_map(size_t size);
void tt_kernel_unmap(void *memory, size_t size);

/* Reads a file into `text`. Returns its length, `capacity` if it may be longer, or 0. */
size_t tt_kernel_read_file(const char *path, char *text, size_t capacity);

#endif
