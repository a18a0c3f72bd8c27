/* A program or library on disk, read with elfutils. */
#ifndef TT_PATHS_BINARY_H
#define TT_PATHS_BINARY_H

#include <stddef.h>
#include <stdint.h>

struct tt_binary;

/* Any part may be NULL or 0. The texts last as long as the binary. */
struct tt_source_location {
    const char *function; /* as the linker knows it */
    const char *file;
    int line;
};

/* Returns NULL, and sets `why`, if the file cannot be read or has another build id than the given
 * one, which is in hexadecimal or NULL. */
struct tt_binary *tt_binary_open(const char *path, const char *build_id, const char **why);
void tt_binary_close(struct tt_binary *binary);

/* The function at that address, and then those that were inlined there, outermost first. Returns
 * how many: at least one. */
size_t tt_binary_locations(struct tt_binary *binary, uint64_t address,
                           struct tt_source_location *locations, size_t most);

#endif
