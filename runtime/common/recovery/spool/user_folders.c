#include "runtime/common/recovery/spool/user_folders.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "runtime/common/recovery/spool/spool_folder.h"

bool tt_names_spool_folder(const char *name, uid_t *user)
{
    size_t prefix = strlen(TT_SPOOL_FOLDER_PREFIX);
    if (strncmp(name, TT_SPOOL_FOLDER_PREFIX, prefix) != 0)
        return false;
    char spelled[16];
    *user = (uid_t)strtoul(name + prefix, NULL, 10);
    size_t length = (size_t)snprintf(spelled, sizeof spelled, "%u", *user);
    return strncmp(name + prefix, spelled, length) == 0 && strchr("-", name[prefix + length]);
}

static bool is_own(int folder, const char *name)
{
    struct stat status;
    return fstatat(folder, name, &status, AT_SYMLINK_NOFOLLOW) == 0 &&
           tt_is_own_spool_folder(&status);
}

static bool has_own_name(const char *name)
{
    uid_t user;
    return tt_names_spool_folder(name, &user) && user == geteuid();
}

static void each_name(const char *spool_dir, tt_name_visitor *visit, void *context)
{
    int folder = open(spool_dir, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (folder >= 0) {
        tt_each_name(folder, TT_SPOOL_FOLDER_PREFIX, visit, context);
        close(folder);
    }
}

static bool keep_least(int folder, const char *name, void *least)
{
    if (has_own_name(name) && (!*(char *)least || strcmp(name, least) < 0) && is_own(folder, name))
        snprintf(least, NAME_MAX + 1, "%s", name);
    return true;
}

static bool find_spare(char *path, size_t size, const char *spool_dir)
{
    char name[NAME_MAX + 1] = "";
    each_name(spool_dir, keep_least, name);
    return *name && (size_t)snprintf(path, size, "%s/%s", spool_dir, name) < size;
}

bool tt_make_spool_folder(char *path, size_t size, const char *spool_dir)
{
    static const char random_part[] = "-XXXXXX";
    int length = snprintf(path, size, "%s/" TT_SPOOL_FOLDER_PREFIX "%u", spool_dir, geteuid());
    errno = ENAMETOOLONG;
    if ((size_t)length + sizeof random_part > size || (mkdir(path, 0700) != 0 && errno != EEXIST))
        return false;
    if (is_own(AT_FDCWD, path) || find_spare(path, size, spool_dir))
        return true;
    memcpy(path + length, random_part, sizeof random_part);
    if (!mkdtemp(path))
        return false;
    /* Search again, so that ranks that each made a folder at once mostly choose the same one. */
    find_spare(path, size, spool_dir);
    errno = EPERM;
    return is_own(AT_FDCWD, path);
}

struct visit {
    void (*visit)(int folder, const void *context);
    const void *context;
};

static bool visit_if_own(int spool, const char *name, void *context)
{
    const struct visit *visit = context;
    int folder = has_own_name(name) ? tt_open_owned_folder(spool, name, geteuid()) : -1;
    if (folder >= 0) {
        visit->visit(folder, visit->context);
        close(folder);
    }
    return true;
}

void tt_each_own_spool_folder(const char *spool_dir, void (*visit)(int folder, const void *context),
                              const void *context)
{
    each_name(spool_dir, visit_if_own, &(struct visit){visit, context});
}
