#include "modules/regions/paths.h"

#include <dlfcn.h>
#include <errno.h>
#include <link.h>
#include <stdio.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "modules/regions/counts.h"

enum {
    DEEPEST = 128,
    LONGEST_NAME = 1023,
    CALLS_BEFORE_THROTTLING = 10000,
    SETTLING_NANOSECONDS = 100 * 1000 * 1000,
};

/* ---- Names ---- */

struct tt_region tt_region_named(const char *name, size_t length)
{
    length = length < LONGEST_NAME ? length : LONGEST_NAME;
    uint64_t hash = 0xcbf29ce484222325U;
    for (size_t i = 0; i < length; i++)
        hash = (hash ^ (unsigned char)name[i]) * 0x100000001b3U;
    /* No function lies at such an address. */
    return (struct tt_region){hash | 1ULL << 63, name, length};
}

/* The loader knows only exported functions. Another gets "OBJECT+0xOFFSET", with the address that
 * it has in the object's file. */
static void name_function(const void *address, char *text, size_t size)
{
    Dl_info symbol;
    struct link_map *object;
    if (!dladdr1(address, &symbol, (void **)&object, RTLD_DL_LINKMAP)) {
        snprintf(text, size, "%p", address);
    } else if (symbol.dli_sname && symbol.dli_saddr == address) {
        snprintf(text, size, "%s", symbol.dli_sname);
    } else {
        enum { OFFSET_ROOM = sizeof "+0x0123456789abcdef" };
        size_t length = strnlen(object->l_name, size - OFFSET_ROOM);
        memcpy(text, object->l_name, length);
        if (!length) {
            long read = syscall(SYS_readlinkat, -1, "/proc/self/exe", text, size - OFFSET_ROOM);
            length = read > 0 ? (size_t)read : 0;
        }
        snprintf(text + length, OFFSET_ROOM, "+0x%zx", (size_t)address - object->l_addr);
    }
}

static telltale_name name_path(const struct tt_path *parent, const struct tt_region *region)
{
    char text[LONGEST_NAME + 1];
    int saved = errno;
    if (!region->name)
        name_function((const void *)region->key, text, sizeof text);
    else if (region->length && *region->name)
        snprintf(text, sizeof text, "%.*s", (int)region->length, region->name);
    else
        snprintf(text, sizeof text, "<unnamed>");
    errno = saved;
    return telltale_intern_below(&tt_regions_module, parent->event.core_name, text);
}

/* ---- The tree ---- */

static struct tt_path **bucket_of(struct tt_tree *tree, uint64_t key)
{
    uint64_t hash = (key + (uintptr_t)tree->current) * 0x9E3779B97F4A7C15U;
    return &tree->buckets[hash >> (64 - TT_PATH_BUCKET_BITS)];
}

static struct tt_path *find_child(struct tt_tree *tree, uint64_t key)
{
    struct tt_path *path = *bucket_of(tree, key);
    while (path && (path->key != key || path->parent != tree->current))
        path = path->next_in_bucket;
    return path;
}

static struct telltale_function event_of(telltale_name name)
{
    return (struct telltale_function){telltale_name_text(name), TELLTALE_CALL_REGION, name};
}

static struct tt_path *overflow_path(struct tt_tree *tree)
{
    struct tt_path *path = &tree->overflow;
    if (!path->record) {
        path->record = telltale_overflow_record(telltale_current_thread(), &tt_regions_table, NULL);
        path->event = event_of(telltale_intern_essential(TELLTALE_LABEL_OTHER));
    }
    path->parent = tree->current;
    return path;
}

static __attribute__((noinline)) struct tt_path *add_child(struct tt_tree *tree,
                                                           const struct tt_region *region)
{
    struct tt_path *parent = tree->current, **bucket = bucket_of(tree, region->key);
    struct tt_path *path =
        parent->depth < DEEPEST ? telltale_allocate(&tt_regions_module, sizeof *path) : NULL;
    telltale_name name = path ? name_path(parent, region) : 0;
    void *record = telltale_find_record(telltale_current_thread(), &tt_regions_table, name);
    if (!path || !record)
        return overflow_path(tree);
    *path = (struct tt_path){.parent = parent,
                             .next_in_bucket = *bucket,
                             .key = region->key,
                             .record = record,
                             .event = event_of(name),
                             .depth = parent->depth + 1};
    return *bucket = path;
}

/* ---- Time ---- */

/* Gives the time since the last step to the current path. */
static void advance(struct tt_tree *tree)
{
    int64_t now = telltale_now();
    if (now <= tree->times.now)
        return;
    if (tree->current->record)
        tree->current->record->exclusive += now - tree->times.now;
    tree->times.now = now;
}

static void settle(const struct tt_tree *tree, struct tt_path *path)
{
    struct tt_times times = tree->times;
    path->record->inclusive += times.now - path->settled.now;
    path->record->mpi += times.mpi - path->settled.mpi;
    path->record->io += times.io - path->settled.io;
    path->settled = times;
}

void tt_tree_settle(struct tt_tree *tree, bool with_counts)
{
    advance(tree);
    for (struct tt_path *path = tree->current; path != &tree->root; path = path->parent)
        settle(tree, path);
    if (with_counts && tree->counts)
        tt_counts_settle(tree);
    tree->settled = tree->times.now;
}

void tt_tree_settle_if_due(struct tt_tree *tree, int64_t now, bool with_counts)
{
    if (TELLTALE_UNLIKELY(telltale_nanoseconds(now - tree->settled) > SETTLING_NANOSECONDS))
        tt_tree_settle(tree, with_counts);
}

/* ---- Steps ---- */

static void tell(const struct tt_tree *tree, const struct tt_path *path,
                 void (*subscribers)(const struct telltale_call *))
{
    struct telltale_call call =
        telltale_new_call(telltale_current_thread(), &tt_regions_layer, &path->event);
    call.weight = 1;
    call.start = call.end = tree->times.now;
    if (call.thread)
        subscribers(&call);
}

static void open_path(struct tt_tree *tree, struct tt_path *path)
{
    if (tree->counts && path != &tree->overflow)
        tt_counts_open(path);
    advance(tree);
    path->settled = tree->times;
    path->record->open++;
    tree->current = path;
    if (TELLTALE_LOAD_RELAXED(tt_regions_layer.core.before))
        tell(tree, path, telltale_announce);
    tt_tree_settle_if_due(tree, tree->times.now, true);
}

static void close_current(struct tt_tree *tree)
{
    struct tt_path *path = tree->current;
    advance(tree);
    settle(tree, path);
    path->record->open--;
    path->repeats = 0;
    tree->current = path->parent;
    if (tree->counts && path != &tree->overflow)
        tt_counts_close(path);
    if (TELLTALE_LOAD_RELAXED(tt_regions_layer.core.after))
        tell(tree, path, telltale_publish);
    tt_tree_settle_if_due(tree, tree->times.now, true);
}

static bool is_current(const struct tt_tree *tree, const struct tt_region *region)
{
    return tree->current->key == region->key || tree->current == &tree->overflow;
}

void tt_tree_enter(struct tt_tree *tree, const struct tt_region *region)
{
    if (is_current(tree, region)) {
        tree->current->record->calls++;
        tree->current->repeats++;
        return;
    }
    struct tt_path *path = find_child(tree, region->key);
    if (TELLTALE_UNLIKELY(!path))
        path = add_child(tree, region);
    path->record->calls++;
    if (path->throttled)
        path->record->throttled++;
    else
        open_path(tree, path);
}

static bool is_tiny_and_hot(const struct tt_region_record *record)
{
    return record->calls >= CALLS_BEFORE_THROTTLING &&
           (double)telltale_nanoseconds(record->inclusive) <
               (double)record->calls * tt_regions_throttle.number * 1000;
}

static void leave_current(struct tt_tree *tree, const struct tt_region *region)
{
    struct tt_path *path = tree->current;
    if (path->repeats) {
        path->repeats--;
        return;
    }
    close_current(tree);
    path->throttled = !region->name && path != &tree->overflow && is_tiny_and_hot(path->record);
}

bool tt_tree_is_open(const struct tt_tree *tree, const struct tt_region *region)
{
    const struct tt_path *path = tree->current;
    while (path && path->key != region->key)
        path = path->parent;
    return path;
}

static void count_stray_end(const struct tt_tree *tree, const struct tt_region *region)
{
    struct tt_region_record *record = tree->current->record;
    if (!record) {
        telltale_name name = telltale_intern_essential("<outside regions>");
        record = telltale_record_or_overflow(telltale_current_thread(), &tt_regions_table, name);
    }
    if (!record->stray_ends++)
        telltale_note(&tt_regions_module, "the region \"%.*s\" was ended where it was not open",
                      (int)region->length, region->name);
}

void tt_tree_leave(struct tt_tree *tree, const struct tt_region *region)
{
    if (!is_current(tree, region)) {
        const struct tt_path *child = find_child(tree, region->key);
        if (child && child->throttled)
            return;
        /* A function may have begun before the module was on. */
        if (!tt_tree_is_open(tree, region)) {
            if (region->name)
                count_stray_end(tree, region);
            return;
        }
        while (tree->current->key != region->key) {
            tree->current->record->missing_ends += 1 + tree->current->repeats;
            close_current(tree);
        }
    }
    leave_current(tree, region);
}
