/* Finds installed files relative to the running command. */
#include "logutils/util/installation.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define RUNTIME "libtelltale.so"

static void drop_last_part(char *path)
{
    char *slash = strrchr(path, '/');
    if (slash)
        *slash = '\0';
}

static bool find_own_folder(char folder[PATH_MAX])
{
    if (!realpath("/proc/self/exe", folder))
        return false;
    drop_last_part(folder);
    return true;
}

static bool exists(char path[PATH_MAX], const char *folder, const char *rest)
{
    return snprintf(path, PATH_MAX, "%s%s", folder, rest) < PATH_MAX && access(path, F_OK) == 0;
}

static bool is_below(const char *path, const char *folder)
{
    size_t length = strlen(folder);
    return strncmp(path, folder, length) == 0 && path[length] == '/';
}

bool tt_find_installed(char path[PATH_MAX], const char *configured)
{
    char actual[PATH_MAX], common[] = TT_BINDIR;
    if (find_own_folder(actual)) {
        while (strchr(common, '/') && !is_below(configured, common)) {
            drop_last_part(common);
            drop_last_part(actual);
        }
        if (is_below(configured, common) && exists(path, actual, configured + strlen(common)))
            return true;
    }
    return exists(path, configured, "");
}

bool tt_find_runtime(char path[PATH_MAX])
{
#ifdef TT_MPI_SONAME
    char folder[PATH_MAX];
    return (find_own_folder(folder) && exists(path, folder, "/" LT_OBJDIR RUNTIME)) ||
           tt_find_installed(path, TT_LIBDIR "/" RUNTIME);
#else
    *path = '\0';
    return false;
#endif
}

void tt_name_companion(char path[PATH_MAX], const char *runtime, const char *module, size_t length)
{
    char name[NAME_MAX] = "";
    for (size_t i = 0; i < length && i + 1 < sizeof name; i++)
        name[i] = (char)tolower((unsigned char)module[i]);
    snprintf(path, PATH_MAX, "%.*s-with-%s.so", (int)(strlen(runtime) - strlen(".so")), runtime,
             name);
}
