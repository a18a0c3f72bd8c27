/* Calls PROC's hooks as the core does around MPI_Finalize: `stop`, its own work within `setup`, and
 * `refresh`. The same work is done before, within and after. */
#include <dlfcn.h>
#include <fcntl.h>
#include <mpi.h>
#include <stdio.h>
#include <string.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include <telltale/module.h>

#define RUNTIME(function) ((__typeof__(&function))dlsym(RTLD_DEFAULT, #function))

/* A child computes for 0.1 s and writes 1 MiB. */
static void work(void)
{
    static char block[1 << 20];
    if (fork() == 0) {
        while (clock() < CLOCKS_PER_SEC / 10)
            continue;
        _exit(write(open("/dev/null", O_WRONLY), block, sizeof block) < 0);
    }
    wait(NULL);
}

static int change_tree(const char *target)
{
    return symlink(target, "sys.new") || rename("sys.new", "sys");
}

int main(void)
{
    MPI_Init(NULL, NULL);
    const struct telltale_module *proc;
    for (size_t index = 0; strcmp((proc = RUNTIME(telltale_module_at)(index))->name, "PROC");)
        index++;
    work();
    change_tree("sys1");
    RUNTIME(telltale_pause)();
    proc->stop();
    proc->setup(true);
    work();
    proc->refresh(true);
    proc->setup(false);
    proc->refresh(true);
    RUNTIME(telltale_resume)();
    work();
    change_tree("sys2");
    return MPI_Finalize();
}
