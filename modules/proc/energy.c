/* A node's energy, from Cray's pm_counters or else from RAPL through powercap. */
#include <errno.h>
#include <stdio.h>
#include <string.h>

#include "modules/lib/system/files.h"
#include "modules/lib/system/meter.h"
#include "modules/proc/proc.h"

enum domain { WHOLE, PROCESSORS, MEMORY, ACCELERATORS };
enum { MOST_COUNTERS = 32, MOST_ACCELERATORS = 8 };

static struct counter {
    char path[64]; /* below the sysfs root */
    enum domain domain;
    double joules; /* in one of its units */
    struct tt_meter_kind kind;
    struct tt_meter meter;
    int error;
    bool lacks_last; /* the latest reading failed, and was to be the last */
    bool noted;
} counters[MOST_COUNTERS];
static size_t counter_count;
static int64_t first_tick;

static struct counter *add_counter(enum domain domain, double joules, const char *folder,
                                   const char *name, const char *suffix)
{
    if (counter_count == MOST_COUNTERS) {
        counters[MOST_COUNTERS - 1].error = E2BIG;
        return NULL;
    }
    struct counter *counter = &counters[counter_count++];
    *counter = (struct counter){.domain = domain, .joules = joules};
    snprintf(counter->path, sizeof counter->path, "%s/%s%s", folder, name, suffix);
    return counter;
}

static bool add_cray_counter(int folder, enum domain domain, const char *name)
{
    return tt_file_exists(folder, name) && add_counter(domain, 1, "cray/pm_counters", name, "");
}

static void find_cray_counters(void)
{
    int folder = tt_sysfs_open("cray/pm_counters");
    if (folder < 0)
        return;
    add_cray_counter(folder, WHOLE, "energy");
    add_cray_counter(folder, PROCESSORS, "cpu_energy");
    add_cray_counter(folder, MEMORY, "memory_energy");
    bool numbered = false;
    for (int index = 0; index < MOST_ACCELERATORS; index++) {
        char name[32];
        snprintf(name, sizeof name, "accel%d_energy", index);
        numbered |= add_cray_counter(folder, ACCELERATORS, name);
    }
    if (!numbered)
        add_cray_counter(folder, ACCELERATORS, "accel_energy");
    tt_close(folder);
}

/* The zones "core" and "uncore" are parts of a package, and intel-rapl-mmio repeats it. */
static void visit_zone(int listed, const char *name, void *context)
{
    static const struct {
        const char *name;
        enum domain domain;
        double most_watts;
    } zones[] = {{"package-", PROCESSORS, 1000}, {"dram", MEMORY, 250}};
    (void)context;
    if (strncmp(name, "intel-rapl:", strlen("intel-rapl:")) != 0)
        return;
    int zone = tt_folder_open(listed, name);
    for (size_t index = 0; index < sizeof zones / sizeof *zones; index++) {
        if (!tt_file_starts_with(zone, "name", zones[index].name))
            continue;
        struct counter *counter =
            add_counter(zones[index].domain, 1e-6, "class/powercap", name, "/energy_uj");
        uint64_t range;
        if (counter && !tt_file_number(zone, "max_energy_range_uj", &range))
            counter->kind = (struct tt_meter_kind){.modulus = range + 1,
                                                   .fastest = zones[index].most_watts * 1e6};
    }
    tt_close(zone);
}

void tt_energy_start(void)
{
    counter_count = 0;
    first_tick = telltale_now();
    find_cray_counters();
    if (!counter_count) {
        int root = tt_sysfs_open(".");
        tt_folder_list(root, "class/powercap", visit_zone, NULL);
        tt_close(root);
    }
    if (!counter_count)
        telltale_note(&tt_proc_module, "no energy: the node has neither pm_counters nor powercap");
}

static bool failed(const struct counter *counter)
{
    return counter->error || counter->meter.state > TT_METER_LATE;
}

static void note_failure(struct counter *counter)
{
    counter->noted = true;
    if (counter->error == EACCES)
        telltale_note(&tt_proc_module, "no energy: only root may read the counters");
    else
        telltale_note(&tt_proc_module, "%s %s", counter->path,
                      counter->error || counter->lacks_last ? "cannot be read as a number"
                                                            : tt_meter_fault(&counter->meter));
}

/* A failed reading is ignored unless it is the first or the last. Further readings may follow one
 * that was meant to be the last. */
static void read_counter(struct counter *counter, int root, bool last)
{
    uint64_t reading;
    int error = tt_file_number(root, counter->path, &reading);
    if (!error)
        tt_meter_update(&counter->meter, &counter->kind, reading, tt_seconds());
    else if (!counter->meter.started)
        counter->error = error;
    counter->lacks_last = error && (last || counter->lacks_last);
}

static double joules_of(enum domain domain)
{
    double joules = 0;
    bool found = false;
    for (const struct counter *counter = counters; counter < counters + counter_count; counter++) {
        if (counter->domain != domain)
            continue;
        if (failed(counter) || counter->lacks_last)
            return tt_unavailable_real();
        joules += (double)counter->meter.total * counter->joules;
        found = true;
    }
    return found ? joules : tt_unavailable_real();
}

void tt_energy_read(struct tt_node_record *record, bool last)
{
    int root = counter_count ? tt_sysfs_open(".") : -1;
    int64_t gaps = 0;
    for (struct counter *counter = counters; counter < counters + counter_count; counter++) {
        if (!failed(counter))
            read_counter(counter, root, last);
        if ((failed(counter) || counter->lacks_last) && !counter->noted)
            note_failure(counter);
        gaps += counter->meter.state == TT_METER_LATE;
    }
    tt_close(root);
    record->energy_gaps = gaps;
    record->time = telltale_now() - first_tick;
    record->energy = joules_of(WHOLE);
    record->cpu_energy = joules_of(PROCESSORS);
    record->memory_energy = joules_of(MEMORY);
    record->gpu_energy = joules_of(ACCELERATORS);
}
