/* Preloaded, it stops the process in its first fsync, until that gets SIGCONT. */
#include <signal.h>

int fsync(int fd)
{
    static int calls;
    return calls++ ? 0 : raise(SIGSTOP);
}
