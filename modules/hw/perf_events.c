/* Events that are counted straight through perf_event_open.
 *
 * None is pinned or grouped. So the kernel rotates them when registers are short, and any tool
 * that pins its own events, as PAPI does, gets the registers first. */
#include <errno.h>
#include <linux/perf_event.h>
#include <stdio.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "modules/hw/events.h"
#include "modules/system/files.h"

static const struct tt_perf_kind {
    const char *name; /* as in `perf list` */
    uint32_t type;
    uint64_t config;
} kinds[] = {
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

static int open_attributes(struct perf_event_attr *attributes)
{
    return (int)syscall(SYS_perf_event_open, attributes, 0, -1, -1, PERF_FLAG_FD_CLOEXEC);
}

static int open_event(const struct tt_perf_kind *kind)
{
    struct perf_event_attr attributes = {
        .size = sizeof attributes,
        .type = kind->type,
        .config = kind->config,
        .read_format = PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING,
        .disabled = 1,
        .inherit = 1,
        .exclude_kernel = 1,
        .exclude_hv = 1,
    };
#ifdef PERF_ATTR_SIZE_VER7
    /* From Linux 5.13 on, threads can be followed without child processes. */
    struct perf_event_attr threads_only = attributes;
    threads_only.inherit_thread = 1;
    int descriptor = open_attributes(&threads_only);
    if (descriptor >= 0 || errno != EINVAL)
        return descriptor;
#endif
    return open_attributes(&attributes);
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

static const char *explain(int error)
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

const char *tt_perf_add(struct tt_event *event)
{
    event->rotates = event->perf_kind->type == PERF_TYPE_HARDWARE;
    int descriptor = open_event(event->perf_kind);
    if (descriptor < 0)
        return explain(errno);
    event->counting = tt_keep(&event->descriptor, descriptor);
    return event->counting ? NULL : explain(EMFILE);
}

void tt_perf_start(void)
{
    TT_EACH_EVENT (event)
        if (event->perf_kind && event->counting)
            syscall(SYS_ioctl, event->descriptor.number, PERF_EVENT_IOC_ENABLE, 0);
}

static void read_event(struct tt_event *event)
{
    struct {
        uint64_t count, enabled, running;
    } reading;
    event->known = false;
    if (!tt_kept_intact(&event->descriptor)) {
        event->counting = false;
        telltale_note(&tt_hw_module, "the program closed the descriptors of perf events");
        return;
    }
    if (tt_file_read(event->descriptor.number, &reading, sizeof reading) != sizeof reading)
        return;
    tt_events.counted_time = (double)reading.enabled / 1e9;
    event->scaled = reading.running < reading.enabled;
    event->known = reading.running || !event->scaled;
    event->count = (int64_t)reading.count;
    if (event->scaled && event->known)
        event->count = (int64_t)((long double)reading.count * reading.enabled / reading.running);
}

void tt_perf_read(void)
{
    tt_events.counted_time = 0;
    TT_EACH_EVENT (event)
        if (event->perf_kind && event->counting)
            read_event(event);
}

void tt_perf_stop(void)
{
    TT_EACH_EVENT (event) {
        if (event->perf_kind && event->counting) {
            tt_kept_close(&event->descriptor);
            event->counting = event->known = false;
        }
    }
    tt_events.counted_time = 0;
}
