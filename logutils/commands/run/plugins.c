#include "logutils/commands/run/plugins.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "logutils/util/output.h"
#include "runtime/common/settings/settings.h"

/* One with a missing symbol would end the program if it were preloaded. The runtime reports it. */
static bool loads_and_wraps(const char *runtime, const char *path)
{
    setenv(tt_settings.disable.name, "1", 1);
    void *library = dlopen(runtime, RTLD_LAZY | RTLD_GLOBAL) ? dlopen(path, RTLD_NOW) : NULL;
    struct telltale_module *const *plugin = library ? dlsym(library, "telltale_plugin") : NULL;
    return plugin && *plugin && (*plugin)->abi >= 2 && (*plugin)->abi <= TELLTALE_ABI &&
           (*plugin)->declared_layers && *(*plugin)->declared_layers;
}

/* A child asks, since a plugin's constructor may print or crash. It answers through a pipe, which
 * also works where SIGCHLD is ignored. */
static bool wraps(const char *runtime, const char *path)
{
    int ends[2];
    if (pipe(ends) != 0)
        return false;
    bool answer = false;
    pid_t child = fork();
    if (child == 0) {
        for (int stream = STDIN_FILENO; stream <= STDERR_FILENO; stream++)
            if (stream != ends[1])
                close(stream);
        answer = loads_and_wraps(runtime, path);
        _exit(write(ends[1], &answer, sizeof answer) < 0);
    }
    close(ends[1]);
    bool answered = read(ends[0], &answer, sizeof answer) == sizeof answer;
    close(ends[0]);
    if (child > 0)
        waitpid(child, NULL, 0);
    return answered && answer;
}

char *tt_wrapping_plugins(const char *runtime, const char *plugins)
{
    struct tt_output found = {0};
    char *list = strdup(plugins), *rest = list;
    /* The loader takes a space for a separator. */
    for (const char *path; list && (path = strtok_r(rest, ":", &rest));)
        if (!strchr(path, ' ') && wraps(runtime, path))
            tt_printf(&found, "%s%s", found.size ? ":" : "", path);
    free(list);
    return found.data;
}
