/* A node's processor model and its number of cores.
 *
 * /proc/cpuinfo is not used: on many kernels, opening it interrupts every CPU and then sleeps. */
#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#if defined(__x86_64__)
#include <cpuid.h>
#endif

#include "modules/lib/system/files.h"
#include "modules/proc/proc.h"

enum { LONGEST_MODEL = 64 };

/* Arm processors carry no name, only the numbers of their maker and part. */
static bool arm_model(int cpus, char *model)
{
    static const struct {
        unsigned maker, part;
        const char *name;
    } parts[] = {
        {0x41, 0xd0c, "Arm Neoverse N1"},   {0x41, 0xd40, "Arm Neoverse V1"},
        {0x41, 0xd49, "Arm Neoverse N2"},   {0x41, 0xd4f, "Arm Neoverse V2"},
        {0x43, 0x0af, "Marvell ThunderX2"}, {0x46, 0x001, "Fujitsu A64FX"},
    };
    char text[32];
    if (tt_file_text(cpus, "cpu0/regs/identification/midr_el1", text, sizeof text))
        return false;
    unsigned long identity = strtoul(text, NULL, 16);
    unsigned maker = identity >> 24 & 0xff, part = identity >> 4 & 0xfff;
    snprintf(model, LONGEST_MODEL, "Arm implementer 0x%02x part 0x%03x", maker, part);
    for (size_t index = 0; index < sizeof parts / sizeof *parts; index++)
        if (parts[index].maker == maker && parts[index].part == part)
            snprintf(model, LONGEST_MODEL, "%s", parts[index].name);
    return true;
}

static bool x86_model(char *model)
{
#if defined(__x86_64__)
    /* Every x86-64 processor has these three leaves. */
    unsigned words[13] = {0};
    for (size_t leaf = 0; leaf < 3; leaf++) {
        unsigned *word = words + 4 * leaf;
        __cpuid(0x80000002 + leaf, word[0], word[1], word[2], word[3]);
    }
    const char *brand = (const char *)words;
    brand += strspn(brand, " ");
    int length = (int)strlen(brand);
    while (length && brand[length - 1] == ' ')
        length--;
    return snprintf(model, LONGEST_MODEL, "%.*s", length, brand) > 0;
#else
    (void)model;
    return false;
#endif
}

/* A list such as "0-3,8". It is empty if its file cannot be read. */
struct cpu_list {
    long count, first, last;
};

static struct cpu_list read_list(int cpus, const char *file)
{
    char text[4096];
    struct cpu_list list = {0};
    tt_file_text(cpus, file, text, sizeof text);
    for (char *next = text; isdigit((unsigned char)*next); next += *next == ',') {
        long first = strtol(next, &next, 10);
        list.last = *next == '-' ? strtol(next + 1, &next, 10) : first;
        if (!list.count)
            list.first = first;
        list.count += list.last - first + 1;
    }
    return list;
}

static struct cpu_list siblings_of(int cpus, long cpu)
{
    char file[64];
    snprintf(file, sizeof file, "cpu%ld/topology/thread_siblings_list", cpu);
    return read_list(cpus, file);
}

/* Each CPU is asked only where the cores differ, as on hybrid processors. */
static int64_t count_cores(int cpus, struct cpu_list online)
{
    long threads = siblings_of(cpus, online.first).count;
    if (!threads)
        return TELLTALE_UNAVAILABLE;
    if (siblings_of(cpus, online.last).count == threads && online.count % threads == 0)
        return online.count / threads;
    int64_t cores = 0;
    for (long cpu = online.first; cpu <= online.last; cpu++) {
        struct cpu_list siblings = siblings_of(cpus, cpu);
        cores += siblings.count && siblings.first == cpu;
    }
    return cores;
}

void tt_processor_describe(struct tt_node_record *record)
{
    int cpus = tt_sysfs_open("devices/system/cpu");
    char model[LONGEST_MODEL];
    if (arm_model(cpus, model) || x86_model(model))
        record->model = telltale_intern(&tt_proc_module, model);
    struct cpu_list online = read_list(cpus, "online");
    record->cpus = online.count ? online.count : TELLTALE_UNAVAILABLE;
    record->cores = online.count ? count_cores(cpus, online) : TELLTALE_UNAVAILABLE;
    if (record->cores == TELLTALE_UNAVAILABLE)
        telltale_note(&tt_proc_module, "%s does not describe the cores", tt_sysfs_root.text);
    tt_close(cpus);
}
