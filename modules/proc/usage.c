/* A process's memory, CPU time, faults and I/O.
 *
 * The kernel's counts survive exec, and the wrappers' do not. To cover the same span as they do,
 * the counts here start from when Telltale was loaded. */
#include <stdlib.h>
#include <sys/resource.h>

#include "modules/proc/proc.h"
#include "modules/system/files.h"

struct io {
    int64_t bytes_read, bytes_written, reads, writes, storage_read, storage_written;
};

static struct baseline {
    struct rusage self, children;
    struct io io;
    int64_t waited; /* nanoseconds */
    bool io_known, wait_known;
} before;

static bool read_io(struct io *io)
{
    /* The file does not yet count the read that fetches it. */
    struct tt_reads own = tt_own_reads;
    char text[256];
    if (tt_file_text(AT_FDCWD, "/proc/self/io", text, sizeof text))
        return false;
    *io = (struct io){
        .bytes_read = tt_text_field(text, "rchar:") - own.bytes,
        .bytes_written = tt_text_field(text, "wchar:"),
        .reads = tt_text_field(text, "syscr:") - own.calls,
        .writes = tt_text_field(text, "syscw:"),
        .storage_read = tt_text_field(text, "read_bytes:"),
        .storage_written = tt_text_field(text, "write_bytes:"),
    };
    return io->storage_written != TELLTALE_UNAVAILABLE;
}

/* The fields are time run, time waited and turns. Without these statistics all three are 0. */
static bool read_wait(int64_t *waited)
{
    char text[96], *rest;
    if (tt_file_text(AT_FDCWD, "/proc/self/schedstat", text, sizeof text))
        return false;
    strtoll(text, &rest, 10);
    *waited = strtoll(rest, &rest, 10);
    return strtoll(rest, NULL, 10) > 0;
}

void tt_usage_begin(void)
{
    getrusage(RUSAGE_SELF, &before.self);
    getrusage(RUSAGE_CHILDREN, &before.children);
    before.io_known = read_io(&before.io);
}

void tt_usage_forked(void)
{
    before = (struct baseline){
        .io = {.bytes_read = -tt_own_reads.bytes, .reads = -tt_own_reads.calls}, .io_known = true};
}

static double seconds_between(struct timeval start, struct timeval end)
{
    return (double)(end.tv_sec - start.tv_sec) + (double)(end.tv_usec - start.tv_usec) / 1e6;
}

static void update_times(struct tt_proc_record *record, const struct rusage *self)
{
    struct rusage children;
    getrusage(RUSAGE_CHILDREN, &children);
    record->user_time = seconds_between(before.self.ru_utime, self->ru_utime);
    record->system_time = seconds_between(before.self.ru_stime, self->ru_stime);
    record->children_time = seconds_between(before.children.ru_utime, children.ru_utime) +
                            seconds_between(before.children.ru_stime, children.ru_stime);
}

/* This one counts from the start of the run: ranks crowd each other while they are launched. */
static void update_wait(struct tt_proc_record *record)
{
    int64_t waited;
    if (read_wait(&waited)) {
        if (!before.wait_known)
            before.waited = waited;
        before.wait_known = true;
        record->wait_time = (double)(waited - before.waited) / 1e9;
    } else if (!before.wait_known) {
        record->wait_time = tt_unavailable_real();
    }
}

/* getrusage's peak also survives exec, so it may be that of a large parent. It is this program's
 * own once it has risen. Until then, only /proc can tell. */
static void update_peak(struct tt_proc_record *record, const struct rusage *self)
{
    static char status[4096];
    int64_t kibibytes = self->ru_maxrss;
    if (kibibytes <= before.self.ru_maxrss) {
        tt_file_text(AT_FDCWD, "/proc/self/status", status, sizeof status);
        kibibytes = tt_text_field(status, "VmHWM:");
    }
    if (kibibytes != TELLTALE_UNAVAILABLE)
        record->max_rss = kibibytes * 1024;
    else if (!record->max_rss)
        record->max_rss = TELLTALE_UNAVAILABLE;
    record->summed_rss = record->max_rss;
}

static void update_io(struct tt_proc_record *record)
{
    struct io now;
    if (before.io_known && read_io(&now)) {
        record->bytes_read = now.bytes_read - before.io.bytes_read;
        record->bytes_written = now.bytes_written - before.io.bytes_written;
        record->reads = now.reads - before.io.reads;
        record->writes = now.writes - before.io.writes;
        record->storage_read = now.storage_read - before.io.storage_read;
        record->storage_written = now.storage_written - before.io.storage_written;
        return;
    }
    if (record->reads != TELLTALE_UNAVAILABLE)
        telltale_note(&tt_proc_module, "/proc/self/io could not be read");
    record->bytes_read = record->bytes_written = record->reads = record->writes =
        record->storage_read = record->storage_written = TELLTALE_UNAVAILABLE;
}

void tt_usage_read(struct tt_proc_record *record)
{
    struct rusage self;
    getrusage(RUSAGE_SELF, &self);
    record->minor_faults = self.ru_minflt - before.self.ru_minflt;
    record->major_faults = self.ru_majflt - before.self.ru_majflt;
    record->voluntary_switches = self.ru_nvcsw - before.self.ru_nvcsw;
    record->involuntary_switches = self.ru_nivcsw - before.self.ru_nivcsw;
    update_times(record, &self);
    update_wait(record);
    update_peak(record, &self);
    update_io(record);
}
