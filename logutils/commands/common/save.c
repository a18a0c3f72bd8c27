#include "logutils/commands/common/save.h"

#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

#include <telltale/log.h>

#include "logutils/util/command.h"
#include "logutils/util/message.h"
#include "logutils/util/new_file.h"

static bool is_log(const char *path)
{
    struct telltale_error error;
    struct telltale_log *log = telltale_log_open(path, &error);
    telltale_log_close(log);
    return log || error.problem == TELLTALE_CUT || error.problem == TELLTALE_DAMAGED ||
           error.problem == TELLTALE_UNSUPPORTED;
}

/* Closes the file, and returns an exit status. */
static int fill(const char *path, FILE *file, tt_write_output *write, void *context)
{
    int error = errno;
    if (file) {
        struct tt_output out = {.file = file};
        write(&out, context);
        tt_output_flush(&out);
        tt_output_free(&out);
        error = fclose(file) != 0 && !out.error ? errno : out.error;
    }
    return error ? tt_complain("cannot write %s: %s", path, strerror(error)) : TT_SUCCESS;
}

static int replace(const char *path, tt_write_output *write, void *context)
{
    int descriptor = tt_new_file_create(path);
    if (descriptor < 0)
        return TT_FAILURE;
    bool saved = fill(path, fdopen(dup(descriptor), "w"), write, context) == TT_SUCCESS &&
                 tt_new_file_publish(descriptor, path, 0600, true);
    tt_new_file_abandon();
    close(descriptor);
    return saved ? TT_SUCCESS : TT_FAILURE;
}

int tt_save(const char *path, tt_write_output *write, void *context)
{
    if (strcmp(path, "-") == 0) {
        write(&tt_stdout, context);
        return TT_SUCCESS;
    }
    struct stat status;
    if (stat(path, &status) == 0 && S_ISREG(status.st_mode) && is_log(path))
        return tt_complain("%s is a log, and is not replaced", path);
    /* A link, a pipe or a device is written through. */
    bool special = lstat(path, &status) == 0 && !S_ISREG(status.st_mode);
    return special ? fill(path, fopen(path, "w"), write, context) : replace(path, write, context);
}

void tt_name_after_log(char path[PATH_MAX], const char *log, const char *ending)
{
    const char *name = basename(log), *suffix = strrchr(name, '.');
    snprintf(path, PATH_MAX, "%.*s%s", (int)(suffix ? suffix - name : NAME_MAX), name, ending);
}
