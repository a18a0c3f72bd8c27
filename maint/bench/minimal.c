/* A minimal tool that takes only the steps that Telltale's promises demand of MPI_Finalize, to show
 * what those alone add to its time and to a rank's memory: a roll call, a private communicator, and
 * one compressed log. It keeps only the name and the two times of each open. It merges nothing,
 * makes no digest and checks nothing. It is no strict lower bound: zlib has its default tables. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <fcntl.h>
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <zlib.h>

#include <telltale/module.h>

struct telltale_clock telltale_clock = {.cycle_counter = true};
static unsigned char records[1 << 20], compressed[2 * sizeof records];
static size_t used;

static void keep(const void *bytes, size_t size)
{
    size_t place = __atomic_fetch_add(&used, size, __ATOMIC_RELAXED);
    if (place + size > sizeof records)
        abort();
    memcpy(records + place, bytes, size);
}

int timed_open(const char *path, int flags, int mode) asm("open");
int timed_open(const char *path, int flags, int mode)
{
    static int (*next)(const char *, int, int);
    if (!next)
        next = dlsym(RTLD_NEXT, "open");
    int64_t start = telltale_now();
    int result = next(path, flags, mode);
    /* The MPI library's own files have absolute paths. */
    if (*path != '/') {
        keep((int64_t[]){start, telltale_now()}, 2 * sizeof start);
        keep(path, strlen(path) + 1);
    }
    return result;
}

static MPI_Comm gather_ranks(void)
{
    MPI_Request request;
    MPI_Ibarrier(MPI_COMM_WORLD, &request);
    for (int done = 0; !done;)
        MPI_Test(&request, &done, MPI_STATUS_IGNORE);
    MPI_Group all;
    MPI_Comm comm;
    MPI_Comm_group(MPI_COMM_WORLD, &all);
    MPI_Comm_create(MPI_COMM_WORLD, all, &comm);
    MPI_Group_free(&all);
    return comm;
}

int MPI_Finalize(void)
{
    MPI_Comm comm = gather_ranks();
    uLongf size = sizeof compressed;
    if (compress2(compressed, &size, records, used, Z_BEST_SPEED) != Z_OK)
        abort();

    char path[4096];
    snprintf(path, sizeof path, "%s/minimal", getenv("TELLTALE_LOG_DIR"));
    MPI_Offset own = (MPI_Offset)size, end;
    MPI_Scan(&own, &end, 1, MPI_OFFSET, MPI_SUM, comm);
    int log = openat(AT_FDCWD, path, O_CREAT | O_WRONLY, 0600);
    if (pwrite(log, compressed, size, end - own) != own || close(log) != 0)
        abort();
    MPI_Comm_free(&comm);
    return PMPI_Finalize();
}
