/* Events that are counted straight through perf_event_open.
 *
 * None is pinned or grouped. So the kernel rotates them when registers are short, and any tool
 * that pins its own events, as PAPI does, gets the registers first. */
#include <errno.h>
#include <linux/perf_event.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "modules/hw/events.h"
#include "modules/lib/system/files.h"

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
    int with_children = open_attributes(&attributes);
    tt_events.with_children |= with_children >= 0;
    return with_children;
}

const char *tt_perf_add(struct tt_event *event)
{
    event->rotates = event->perf_kind->type == PERF_TYPE_HARDWARE;
    int descriptor = open_event(event->perf_kind);
    if (descriptor < 0)
        return tt_perf_explain(errno);
    event->counting = tt_keep(&event->descriptor, descriptor);
    return event->counting ? NULL : tt_perf_explain(EMFILE);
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
