/* Counts its own page faults with PAPI, twice over, and prints all that PAPI returns.
 * With -DLATE it opens PAPI only after MPI_Init, as a Python module or a plugin would. */
#include <dlfcn.h>
#include <mpi.h>
#include <papi.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#ifdef LATE
#define CALL(function) ((__typeof__(&function))dlsym(dlopen("libpapi.so", RTLD_NOW), #function))
#else
#define CALL(function) function
#endif

enum { PAGES = 1000 };

static void count_faults(void)
{
    size_t size = PAGES * (size_t)getpagesize();
    char *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    madvise(memory, size, MADV_NOHUGEPAGE);
    int set = PAPI_NULL;
    long long faults = 0;
    printf("create %d\n", CALL(PAPI_create_eventset)(&set));
    printf("set %d\n", set);
    printf("add %d\n", CALL(PAPI_add_named_event)(set, "perf::PAGE-FAULTS"));
    printf("start %d\n", CALL(PAPI_start)(set));
    memset(memory, 1, size);
    printf("stop %d\n", CALL(PAPI_stop)(set, &faults));
    /* The calls themselves may touch a few new pages. */
    printf("hundreds of faults %lld\n", faults / 100);
}

int main(void)
{
    MPI_Init(NULL, NULL);
    printf("initialized %d\n", CALL(PAPI_is_initialized)());
    printf("init %d\n", CALL(PAPI_library_init)(PAPI_VER_CURRENT) == PAPI_VER_CURRENT);
    count_faults();
    count_faults();
    /* Not initialized again: on some Intel processors PAPI 7.0 then crashes by itself. */
    CALL(PAPI_shutdown)();
    printf("initialized %d\n", CALL(PAPI_is_initialized)());
    return MPI_Finalize();
}
