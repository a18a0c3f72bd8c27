#include "modules/lib/system/perf.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

#include "modules/lib/system/files.h"

static const struct tt_perf_kind kinds[] = {
    {"cycles", PERF_TYPE_HARDWARE, PERF_COUNT_HW_CPU_CYCLES},
    {"instructions", PERF_TYPE_HARDWARE, PERF_COUNT_HW_INSTRUCTIONS},
    {"cache-misses", PERF_TYPE_HARDWARE, PERF_COUNT_HW_CACHE_MISSES},
    {"branch-misses", PERF_TYPE_HARDWARE, PERF_COUNT_HW_BRANCH_MISSES},
    {"cache-references", PERF_TYPE_HARDWARE, PERF_COUNT_HW_CACHE_REFERENCES},
    {"branches", PERF_TYPE_HARDWARE, PERF_COUNT_HW_BRANCH_INSTRUCTIONS},
    {"ref-cycles", PERF_TYPE_HARDWARE, PERF_COUNT_HW_REF_CPU_CYCLES},
    {"stalled-cycles-frontend", PERF_TYPE_HARDWARE, PERF_COUNT_HW_STALLED_CYCLES_FRONTEND},
    {"stalled-cycles-backend", PERF_TYPE_HARDWARE, PERF_COUNT_HW_STALLED_CYCLES_BACKEND},
    {"task-clock", PERF_TYPE_SOFTWARE, PERF_COUNT_SW_TASK_CLOCK},
    {"page-faults", PERF_TYPE_SOFTWARE, PERF_COUNT_SW_PAGE_FAULTS},
};

const struct tt_perf_kind *tt_perf_kind(const char *name)
{
    for (size_t index = 0; index < sizeof kinds / sizeof *kinds; index++)
        if (!strcmp(kinds[index].name, name))
            return &kinds[index];
    return NULL;
}

static const char *why_refused(void)
{
    static char reason[80];
    uint64_t level;
    if (tt_file_number(AT_FDCWD, "/proc/sys/kernel/perf_event_paranoid", &level) || level <= 2)
        return "a security policy forbids perf_event_open";
    snprintf(reason, sizeof reason, "perf_event_paranoid is %d, and must be 2 or less", (int)level);
    return reason;
}

const char *tt_perf_explain(int error)
{
    switch (error) {
    case ENOENT:
    case ENODEV:
    case EOPNOTSUPP:
    case EINVAL:
        return "the machine has no PMU, or its PMU lacks the event";
    case EACCES:
    case EPERM:
        return why_refused();
    case ENOSYS:
        return "the kernel has no perf_event_open";
    case EMFILE:
        return "the process has no descriptor to spare";
    default:
        return "perf_event_open failed";
    }
}
