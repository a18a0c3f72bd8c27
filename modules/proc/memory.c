/* The memory that a job may use on a node, and how near it comes to that.
 *
 * The limit is the least one among the process's cgroup and those above it. The kernel's own peak
 * is of no use here: it includes file cache, with which any job that writes will fill its limit. */
#include <limits.h>
#include <stdio.h>
#include <string.h>

#include "modules/lib/system/files.h"
#include "modules/proc/proc.h"

static const struct hierarchy {
    const char *mark; /* what precedes the path in /proc/self/cgroup */
    const char *mount, *limit, *usage, *active_cache, *inactive_cache;
} hierarchies[] = {
    {":memory:", "fs/cgroup/memory", "memory.limit_in_bytes", "memory.usage_in_bytes",
     "total_active_file ", "total_inactive_file "},
    {"0::", "fs/cgroup", "memory.max", "memory.current", "active_file ", "inactive_file "},
};

static const struct hierarchy *limiting; /* or NULL, if the node's memory is the limit */
static char limiting_path[PATH_MAX];
static char text[4096];

static void find_limit(const struct hierarchy *hierarchy, struct tt_node_record *record)
{
    const char *group = strstr(text, hierarchy->mark);
    if (!group)
        return;
    group += strlen(hierarchy->mark);
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s%.*s", hierarchy->mount, (int)strcspn(group, "\n"), group);
    const char *top = path + strlen(hierarchy->mount);
    for (char *end = strchr(path, '\0'); end && end >= top; end = strrchr(path, '/')) {
        *end = '\0';
        int folder = tt_sysfs_open(path);
        uint64_t limit;
        /* Of equal limits the outer one is reached first, since it holds more processes. */
        if (!tt_file_number(folder, hierarchy->limit, &limit) && limit < (uint64_t)record->memory &&
            limit <= (uint64_t)record->memory_limit) {
            record->memory_limit = (int64_t)limit;
            limiting = hierarchy;
            memcpy(limiting_path, path, (size_t)(end - path) + 1);
        }
        tt_close(folder);
    }
}

/* In bytes. `text` must hold the file. */
static int64_t meminfo(const char *key)
{
    int64_t kibibytes = tt_text_field(text, key);
    return kibibytes == TELLTALE_UNAVAILABLE ? kibibytes : kibibytes * 1024;
}

void tt_memory_start(struct tt_node_record *record)
{
    tt_file_text(AT_FDCWD, "/proc/meminfo", text, sizeof text);
    record->memory = record->memory_limit = meminfo("MemTotal:");
    record->memory_used = TELLTALE_UNAVAILABLE;
    limiting = NULL;
    tt_file_text(AT_FDCWD, "/proc/self/cgroup", text, sizeof text);
    for (size_t index = 0; index < sizeof hierarchies / sizeof *hierarchies; index++)
        find_limit(&hierarchies[index], record);
}

static int64_t used_in_cgroup(void)
{
    uint64_t usage;
    int folder = tt_sysfs_open(limiting_path);
    int error = tt_file_number(folder, limiting->usage, &usage);
    tt_file_text(folder, "memory.stat", text, sizeof text);
    tt_close(folder);
    int64_t active = tt_text_field(text, limiting->active_cache);
    int64_t inactive = tt_text_field(text, limiting->inactive_cache);
    if (error || active == TELLTALE_UNAVAILABLE || inactive == TELLTALE_UNAVAILABLE)
        return TELLTALE_UNAVAILABLE;
    /* The two files are not read at one instant. */
    int64_t used = (int64_t)usage - active - inactive;
    return used > 0 ? used : 0;
}

static int64_t used_on_node(const struct tt_node_record *record)
{
    tt_file_text(AT_FDCWD, "/proc/meminfo", text, sizeof text);
    int64_t available = meminfo("MemAvailable:");
    if (available == TELLTALE_UNAVAILABLE || record->memory == TELLTALE_UNAVAILABLE)
        return TELLTALE_UNAVAILABLE;
    return record->memory - available;
}

void tt_memory_read(struct tt_node_record *record)
{
    int64_t used = limiting ? used_in_cgroup() : used_on_node(record);
    if (record->memory_used == TELLTALE_UNAVAILABLE ||
        (used != TELLTALE_UNAVAILABLE && used > record->memory_used))
        record->memory_used = used;
}
