/* Does the same work before and after a call of every module's `stop` hook, which the core may call
 * more than once. The hook must end no measurement and count nothing twice. */
#include <dlfcn.h>
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

#include <telltale/annotate.h>
#include <telltale/module.h>

#define RUNTIME(function) ((__typeof__(&function))dlsym(RTLD_DEFAULT, #function))

enum { PAGES = 3000, BLOCK = 12345 };

static void *volatile kept;

/* Moves on to the next file tree, as the step "tree" of workload.c does. */
static void change_tree(const char *target)
{
    if (symlink(target, "sys.new") != 0 || rename("sys.new", "sys") != 0)
        exit(1);
}

static void work(void)
{
    size_t size = PAGES * (size_t)getpagesize();
    char *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    madvise(memory, size, MADV_NOHUGEPAGE);
    memset(memory, 1, size);
    kept = malloc(BLOCK);
    for (clock_t end = clock() + CLOCKS_PER_SEC / 5; clock() < end;)
        continue;
}

static void stop_modules(void)
{
    const struct telltale_module *module;
    RUNTIME(telltale_pause)();
    for (size_t index = 0; (module = RUNTIME(telltale_module_at)(index)); index++)
        if (module->stop && strstr("HW NET REGIONS SAMPLE HEAP TRACE TIMELINE", module->name))
            module->stop();
    RUNTIME(telltale_resume)();
}

int main(void)
{
    MPI_Init(NULL, NULL);
    double began = MPI_Wtime();
    clock_t cpu_began = clock();
    telltale_begin("both");
    work();
    change_tree("sys1");
    stop_modules();
    work();
    change_tree("sys2");
    telltale_end("both");
    printf("%f %f\n", MPI_Wtime() - began, (double)(clock() - cpu_began) / CLOCKS_PER_SEC);
    return MPI_Finalize();
}
