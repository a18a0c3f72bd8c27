/* The kernel's generic perf events by name, and why one cannot be opened. */
#ifndef TT_SYSTEM_PERF_H
#define TT_SYSTEM_PERF_H

#include <linux/perf_event.h>
#include <stdint.h>

struct tt_perf_kind {
    const char *name; /* as in `perf list` */
    uint32_t type;
    uint64_t config;
};

/* NULL if there is none of that name. */
const struct tt_perf_kind *tt_perf_kind(const char *name);
/* For an error number of perf_event_open. */
const char *tt_perf_explain(int error);

#endif
