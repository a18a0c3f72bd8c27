#include "runtime/core/system.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#include <telltale/counters.h>

#include "runtime/common/settings/environment.h"
#include "runtime/core/signals.h"
#include "runtime/core/system_calls.h"

int tt_open(const char *path, int flags)
{
    if (!tt_may_call(TT_CALLS_BASIC)) {
        errno = EPERM;
        return -1;
    }
    return (int)syscall(SYS_openat, AT_FDCWD, path, flags | O_CLOEXEC, 0600);
}

void tt_close(int fd)
{
    int saved = errno;
    if (fd >= 0)
        syscall(SYS_close, fd);
    errno = saved;
}

size_t tt_read_text(const char *path, char *text, size_t size)
{
    int fd = tt_open(path, O_RDONLY);
    long got = fd < 0 ? 0 : syscall(SYS_read, fd, text, size - 1);
    tt_close(fd);
    size_t length = got > 0 ? (size_t)got : 0;
    text[length] = '\0';
    return length;
}

void *tt_map(void *address, size_t size, int fd, size_t offset)
{
    int flags = fd < 0 ? MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE : MAP_SHARED;
    long mapped = syscall(SYS_mmap, address, size, PROT_READ | PROT_WRITE,
                          address ? flags | MAP_FIXED : flags, fd, offset);
    if (mapped == -1)
        return NULL;
    telltale_ignore_races((void *)mapped, size);
    return (void *)mapped;
}

pid_t tt_own_pid(void)
{
    if (!telltale_system_calls_begin())
        return -1;
    pid_t pid = getpid();
    telltale_system_calls_end();
    return pid;
}

void tt_variables_keep(void)
{
    // clang-format off
    static const tt_prefix prefixes[] = {
        /* scheduler.c */
        "SLURM_", "PBS_", "LSB_", "COBALT_", "FLUX_", "SGE_", "JOB_", "QUEUE=", "NHOSTS=", "NSLOTS=",
        /* launcher.c */
        "OMPI_COMM_", "OMPI_MCA_orte_pre", "PMI_", "PMIX_NAMESPACE=", "PMIX_RANK=",
        "MPI_LOCAL", "PALS_", "ALPS_",
        /* The settings, and the run's record */
        "TELLTALE_", "HOME=", "USER=", "LOGNAME=", "OMP_NUM_THREADS=", ""};
    // clang-format on
    tt_environment_keep(prefixes);
}

const char *tt_variable(const char *name)
{
    return name ? tt_environment_recall(name, getenv(name)) : NULL;
}

int64_t tt_variable_number(const char *name)
{
    const char *value = tt_variable(name);
    char *end = NULL;
    long long number = value ? strtoll(value, &end, 10) : -1;
    return number >= 0 && !*end ? number : TELLTALE_UNAVAILABLE;
}

struct tt_process_status tt_process_status(pid_t pid)
{
    enum { PARENT = 2, START = 20 }; /* fields after the name */
    struct tt_process_status status = {.parent = 0};
    char path[64], line[1024];
    snprintf(path, sizeof path, "/proc/%d/stat", pid);
    tt_read_text(pid == TT_SELF ? "/proc/self/stat" : path, line, sizeof line);
    const char *name = strchr(line, '('), *field = strrchr(line, ')');
    if (name && field > name)
        snprintf(status.name, sizeof status.name, "%.*s", (int)(field - name - 1), name + 1);
    for (int i = 1; field && i <= START && (field = strchr(field + 1, ' ')); i++) {
        if (i == PARENT)
            status.parent = (pid_t)strtol(field, NULL, 10);
        else if (i == START)
            status.start = strtoull(field, NULL, 10);
    }
    return status;
}

void tt_say(const char *format, ...)
{
    char line[PATH_MAX + 512] = "telltale: ";
    size_t length = strlen(line);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(line + length, sizeof line - length - 1, format, arguments);
    va_end(arguments);
    for (; line[length]; length++)
        line[length] = (char)((unsigned char)line[length] < ' ' ? '?' : line[length]);
    line[length++] = '\n';

    uint64_t mask = tt_block_signals();
    if (tt_may_call(TT_CALLS_BASIC) && syscall(SYS_write, STDERR_FILENO, line, length) < 0 &&
        (errno == EPIPE || errno == EFBIG))
        tt_discard_signal(errno == EPIPE ? SIGPIPE : SIGXFSZ);
    tt_restore_signals(mask);
}
