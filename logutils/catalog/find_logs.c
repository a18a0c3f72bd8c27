#include "logutils/catalog/find_logs.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "runtime/common/base/words.h"
#include "runtime/common/format/log_path.h"
#include "runtime/common/recovery/part/released_part.h"

struct walk {
    char path[PATH_MAX + NAME_MAX + 2];
    tt_log_found *found;
    void *context;
};

static bool is_log(const char *name)
{
    return tt_has_suffix(name, TT_LOG_SUFFIX) || tt_has_suffix(name, ".darshan");
}

static int may_matter(const struct dirent *entry)
{
    return entry->d_name[0] != '.' &&
           (entry->d_type == DT_DIR || entry->d_type == DT_UNKNOWN || is_log(entry->d_name));
}

static int by_name(const struct dirent **one, const struct dirent **other)
{
    return strcmp((*one)->d_name, (*other)->d_name);
}

static bool walk_folder(struct walk *walk);

static bool visit(struct walk *walk, int folder, const char *name)
{
    struct stat status;
    bool there = fstatat(folder, name, &status, AT_SYMLINK_NOFOLLOW) == 0;
    if (there && S_ISDIR(status.st_mode))
        return walk_folder(walk);
    if (there ? !is_log(name) : errno == ENOENT)
        return true;
    if (there && S_ISLNK(status.st_mode))
        there = fstatat(folder, name, &status, 0) == 0;
    return walk->found(walk->path, there ? &status : NULL, walk->context);
}

/* A path that is too long cannot be opened, which bounds both `path` and the depth. */
static bool walk_folder(struct walk *walk)
{
    struct dirent **entries = NULL;
    int folder = open(walk->path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    int count = folder < 0 ? -1 : scandirat(folder, ".", &entries, may_matter, by_name);
    bool going = count >= 0 || walk->found(walk->path, NULL, walk->context);
    char *end = strchr(walk->path, '\0');
    for (int i = 0; i < count; i++) {
        stpcpy(stpcpy(end, end[-1] == '/' ? "" : "/"), entries[i]->d_name);
        going = going && visit(walk, folder, entries[i]->d_name);
        free(entries[i]);
    }
    *end = '\0';
    free(entries);
    if (folder >= 0)
        close(folder);
    return going;
}

bool tt_find_logs(const char *path, tt_log_found *found, void *context)
{
    struct walk walk = {.found = found, .context = context};
    struct stat status;
    if (!realpath(path, walk.path) || stat(walk.path, &status) != 0)
        return false;
    /* A file on the command line may have any suffix, except those of unfinished logs, which a
     * shell's * also matches. */
    if (S_ISDIR(status.st_mode))
        walk_folder(&walk);
    else if (!tt_has_suffix(path, TT_TEMPORARY_SUFFIX) &&
             !tt_has_suffix(path, TT_RELEASED_PART_SUFFIX) &&
             !tt_has_suffix(path, ".darshan_partial"))
        found(walk.path, &status, context);
    return true;
}
