/* Preloaded, it puts the calendar clock of the host node1 an hour ahead. */
#define _GNU_SOURCE
#include <string.h>
#include <sys/syscall.h>
#include <sys/utsname.h>
#include <time.h>
#include <unistd.h>

int clock_gettime(clockid_t clock, struct timespec *time)
{
    struct utsname system;
    int result = (int)syscall(SYS_clock_gettime, clock, time);
    if (clock == CLOCK_REALTIME && uname(&system) == 0 && strcmp(system.nodename, "node1") == 0)
        time->tv_sec += 3600;
    return result;
}
