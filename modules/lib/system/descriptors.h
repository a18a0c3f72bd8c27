/* Descriptors that stay open while the program runs.
 *
 * They are close-on-exec and have high numbers, so the program's own get the numbers that they
 * would without Telltale. It may still close or reuse any number, so each use is checked. */
#ifndef TT_SYSTEM_DESCRIPTORS_H
#define TT_SYSTEM_DESCRIPTORS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/types.h>

struct tt_kept {
    int number;
    dev_t device;
    ino_t inode;
    uint64_t perf_id; /* not 0 for a perf event; all of those share one inode */
};

/* Moves a perf event's descriptor out of the way. On failure it is closed. */
bool tt_keep(struct tt_kept *kept, int descriptor);
/* Whether the number still stands for the same file. */
bool tt_kept_intact(const struct tt_kept *kept);
/* Closes an intact perf event. Other files belong to the library that opened them. */
void tt_kept_close(struct tt_kept *kept);

/* For a library that opens descriptors itself. The first call occupies the free low numbers. The
 * second frees them, puts up to `most` of the descriptors that were opened meanwhile in `kept`, and
 * returns how many. */
void tt_reserve_low_descriptors(void);
size_t tt_release_low_descriptors(struct tt_kept *kept, size_t most);

#endif
