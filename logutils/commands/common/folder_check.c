#include "logutils/commands/common/folder_check.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

#include "runtime/common/recovery/folder_probe.h"
#include "runtime/common/settings/settings.h"

bool tt_log_folder_answers(const struct tt_destination *destination, int64_t start)
{
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0)
        return true;
    pid_t child = fork();
    if (child == 0) {
        tt_close_all_but(0, &ends[1], 1);
        tt_probe_folder(destination, "run", start, NULL);
        _exit(0);
    }
    close(ends[1]);
    int ready;
    while ((ready = poll(&(struct pollfd){.fd = ends[0], .events = POLLIN}, 1,
                         (int)(tt_settings.log_wait.number * 1000))) < 0 &&
           errno == EINTR)
        continue;
    close(ends[0]);
    if (child > 0 && ready > 0)
        waitpid(child, NULL, 0);
    else if (child > 0)
        kill(child, SIGKILL);
    return ready != 0;
}
