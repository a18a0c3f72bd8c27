/* A library with no wrapper and no table, which at load only asks the kernel what Telltale must
 * know before a program runs, and looks at none of the answers. */
#define _GNU_SOURCE
#include <fcntl.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

static char text[4096];

static void read_file(const char *path)
{
    long fd = syscall(SYS_openat, AT_FDCWD, path, O_RDONLY);
    if (fd >= 0) {
        syscall(SYS_read, fd, text, sizeof text);
        syscall(SYS_close, fd);
    }
}

__attribute__((constructor)) static void wake(void)
{
    enum { BUDGET = 8 << 20 };
    read_file(getenv("TELLTALE_SITE_CONFIG"));
    read_file(".config/telltale.conf");
    read_file("/sys/devices/system/clocksource/clocksource0/current_clocksource");
    read_file("/proc/self/io");
    syscall(SYS_getcwd, text, sizeof text);
    syscall(SYS_getrusage, RUSAGE_SELF, text);
    struct timespec *start =
        mmap(NULL, BUDGET, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (start != MAP_FAILED)
        clock_gettime(CLOCK_REALTIME, start);
}
