/* Preloaded before a tool, it adds a line to ./early_peaks on entering MPI_Finalize: the KiB that
 * were resident at most until then. It makes its own system calls, so that the tool sees none. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <fcntl.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

int MPI_Finalize(void);

int MPI_Finalize(void)
{
    char status[4096] = "";
    long from = syscall(SYS_openat, AT_FDCWD, "/proc/self/status", O_RDONLY);
    long to = syscall(SYS_openat, AT_FDCWD, "early_peaks", O_WRONLY | O_APPEND);
    syscall(SYS_read, from, status, sizeof status - 1);
    char *number = strstr(status, "VmHWM:") + strlen("VmHWM:");
    syscall(SYS_write, to, number, strcspn(number, "k"));
    syscall(SYS_close, from);
    syscall(SYS_close, to);

    /* Telltale's is found only by its version. */
    int (*next)(void) = dlvsym(RTLD_NEXT, "MPI_Finalize", "TT");
    if (!next)
        next = dlsym(RTLD_NEXT, "MPI_Finalize");
    return next();
}
