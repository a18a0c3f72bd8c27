/* Annotated work with known shapes: regions CASE. Each rank prints "RANK WHAT SECONDS" for what it
 * timed by itself. */
#include <errno.h>
#include <fcntl.h>
#include <mpi.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include <telltale/annotate.h>

static int rank;

static double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

static void timed_sleep(const char *name, int milliseconds)
{
    double start = now();
    telltale_begin(name);
    usleep(1000 * milliseconds);
    telltale_end(name);
    printf("%d %s %.6f\n", rank, name, now() - start);
}

static void recurse(int depth)
{
    TELLTALE_REGION("recurse");
    if (depth)
        recurse(depth - 1);
    else
        usleep(20000);
}

static void ping(int depth)
{
    TELLTALE_REGION(depth % 2 ? "ping" : "pong");
    if (depth > 1)
        ping(depth - 1);
}

static void *worker(void *forgets)
{
    for (int i = 0; i < 1000; i++) {
        TELLTALE_REGION("worker");
    }
    if (forgets)
        telltale_begin("forgotten");
    return NULL;
}

static void threads(void)
{
    pthread_t ids[4];
    pthread_create(&ids[0], NULL, worker, ids);
    pthread_join(ids[0], NULL);
    for (int i = 0; i < 4; i++)
        pthread_create(&ids[i], NULL, worker, NULL);
    for (int i = 0; i < 4; i++)
        pthread_join(ids[i], NULL);
}

static void calls(void)
{
    TELLTALE_REGION("calls");
    telltale_begin("exchange");
    usleep(rank ? 0 : 50000);
    MPI_Barrier(MPI_COMM_WORLD);
    telltale_end("exchange");

    TELLTALE_REGION("output");
    int file = open(rank ? "one" : "zero", O_WRONLY | O_CREAT, 0600);
    if (write(file, "text", 4) != 4 || fsync(file) || close(file))
        abort();
}

static void unbalanced(void)
{
    telltale_end("never begun");
    telltale_begin("outer");
    telltale_begin("inner");
    telltale_end("another");
    telltale_end("outer");
    telltale_begin(NULL);
    telltale_begin("a;b\tc");
    telltale_end("a;b\tc");
}

static void touch_pages(void)
{
    enum { PAGES = 2000 };
    size_t page = (size_t)getpagesize();
    char *memory =
        mmap(NULL, PAGES * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    madvise(memory, PAGES * page, MADV_NOHUGEPAGE);
    TELLTALE_REGION("touch");
    for (size_t i = 0; i < PAGES; i++)
        memory[i * page] = 1;
}

static void shapes(void)
{
    telltale_begin("solve");
    timed_sleep("seventy", 210);
    timed_sleep("thirty", 90);
    telltale_end("solve");
    recurse(9);
    ping(200);
    threads();
    calls();
    unbalanced();
    touch_pages();
    for (int i = 0; i < 200; i++) {
        TELLTALE_REGION("brief");
    }
    telltale_begin("to the end");
    usleep(10000);
}

static void many(void)
{
    for (int i = 0; i < 20000; i++) {
        char name[32];
        snprintf(name, sizeof name, "region %d", i);
        TELLTALE_REGION(name);
        TELLTALE_REGION("inside");
    }
}

static void control(void)
{
    MPI_Pcontrol(0);
    for (int i = 0; i < 3; i++) {
        MPI_Pcontrol(1);
        MPI_Pcontrol(1);
        usleep(10000);
        MPI_Pcontrol(2);
        MPI_Barrier(MPI_COMM_WORLD);
        MPI_Pcontrol(0);
        MPI_Allreduce(MPI_IN_PLACE, &i, 1, MPI_INT, MPI_MAX, MPI_COMM_WORLD);
    }
}

static void killed(void)
{
    telltale_begin("outer");
    telltale_begin("inner");
    usleep(200000);
    MPI_Barrier(MPI_COMM_WORLD);
    raise(SIGKILL);
}

static int forks(void)
{
    TELLTALE_REGION("parent");
    usleep(300000);
    if (fork() == 0) {
        TELLTALE_REGION("child");
        return 0;
    }
    return wait(NULL) < 0;
}

int main(int argc, char **argv)
{
    if (strcmp(argv[1], "forks") == 0)
        return forks();
    if (strcmp(argv[1], "shapes") == 0) {
        errno = EDOM;
        TELLTALE_REGION("before MPI");
        if (errno != EDOM)
            return 1;
    }
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    const struct {
        const char *name;
        void (*run)(void);
    } cases[] = {{"shapes", shapes}, {"many", many}, {"control", control}, {"killed", killed}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++)
        if (strcmp(argv[1], cases[i].name) == 0)
            cases[i].run();
    MPI_Finalize();
    return 0;
}
