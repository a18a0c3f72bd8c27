/* Planted answers for the sampler. The first argument picks a case. Time is CPU time, so the
 * answers hold on a busy machine. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <link.h>
#include <mpi.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

#define APART __attribute__((noipa))
#define CHECK(condition) ((condition) ? (void)0 : (fprintf(stderr, "%s\n", #condition), exit(1)))

/* A store to it after a call keeps that from being a tail call. */
static volatile long sink;
static int rank, ranks;

static double cpu_time(void)
{
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

static inline __attribute__((always_inline)) void burn(double seconds)
{
    for (double end = cpu_time() + seconds; cpu_time() < end;)
        for (int i = 0; i < 100000; i++)
            sink = i;
}

APART static void heavy(double seconds)
{
    burn(seconds); /* the line in heavy */
}

APART static void light(double seconds)
{
    burn(seconds);
}

APART static void split(void)
{
    heavy(0.42);
    light(0.18);
    sink = 0;
}

static void *worker(void *unused)
{
    sigset_t all;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, NULL);
    light(0.1);
    return unused;
}

static void threads(void)
{
    pthread_t workers[3];
    for (int i = 0; i < 3; i++)
        pthread_create(&workers[i], NULL, worker, NULL);
    for (int i = 0; i < 3; i++)
        pthread_join(workers[i], NULL);
}

APART static void await_halo(void)
{
    MPI_Request request;
    MPI_Irecv(NULL, 0, MPI_INT, 0, 0, MPI_COMM_WORLD, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    sink = 0;
}

/* Rank 0 sends once rank 1 has spent enough CPU time waiting. */
static void late(void)
{
    pid_t waiter = getpid();
    MPI_Bcast(&waiter, 1, MPI_INT, 1, MPI_COMM_WORLD);
    if (rank == 1) {
        await_halo();
        return;
    }
    clockid_t clock;
    struct timespec first, now;
    CHECK(clock_getcpuclockid(waiter, &clock) == 0 && clock_gettime(clock, &first) == 0);
    do
        usleep(10000), clock_gettime(clock, &now);
    while ((now.tv_sec - first.tv_sec) * 1000000000 + now.tv_nsec - first.tv_nsec < 150000000);
    MPI_Send(NULL, 0, MPI_INT, 1, 0, MPI_COMM_WORLD);
}

/* `heavy` scales, and `light` does not. Nobody spins meanwhile. */
static void scaling(void)
{
    heavy(0.4 / ranks);
    light(0.2);
    sink = 0;
}

static volatile sig_atomic_t caught[NSIG];

static void count_signal(int number)
{
    caught[number]++;
}

static int ignore_object(struct dl_phdr_info *object, size_t size, void *context)
{
    return (void)object, (void)size, (void)context, 0;
}

static void hazards(void)
{
    sigset_t all, none, before;
    sigfillset(&all);
    sigemptyset(&none);
    sigprocmask(SIG_BLOCK, &all, &before);
    const struct timespec moment = {0, 1000};
    for (double end = cpu_time() + 0.25; cpu_time() < end;) {
        CHECK(nanosleep(&moment, NULL) == 0 && ppoll(NULL, 0, &moment, &none) == 0);
        CHECK(sigtimedwait(&all, NULL, &moment) == -1 && errno == EAGAIN);
        dlclose(dlopen("libbz2.so.1", RTLD_NOW));
        for (int i = 0; i < 1000; i++)
            dl_iterate_phdr(ignore_object, NULL);
    }
    sigprocmask(SIG_SETMASK, &before, NULL);

    CHECK(signal(SIGPROF, count_signal) == SIG_DFL && signal(SIGURG, count_signal) == SIG_DFL);
    setitimer(ITIMER_PROF, &(struct itimerval){.it_value = {0, 10000}}, NULL);
    raise(SIGURG);
    heavy(0.15);
    CHECK(caught[SIGPROF] == 1 && caught[SIGURG] == 1);

    int status;
    if (fork() == 0)
        _exit(execlp("true", "true", NULL));
    CHECK(wait(&status) > 0 && status == 0);
}

static volatile bool finished;

static void *list_objects(void *unused)
{
    while (!finished)
        dl_iterate_phdr(ignore_object, NULL);
    return unused;
}

static void *allocate(void *unused)
{
    for (void *volatile block; !finished; free(block))
        block = malloc(100);
    return unused;
}

/* Samples fall within the loader's lock, and forks within other threads' stack walks. */
static void crowd(void)
{
    for (int forking = 0; forking < 2; forking++) {
        pthread_t others[2];
        finished = false;
        pthread_create(&others[0], NULL, allocate, NULL);
        pthread_create(&others[1], NULL, forking ? allocate : list_objects, NULL);
        for (int i = 0, status; i < 10; i++) {
            light(0.005);
            if (forking && fork() == 0)
                _exit(dl_iterate_phdr(ignore_object, NULL));
            CHECK(!forking || (wait(&status) > 0 && status == 0));
        }
        finished = true;
        for (int i = 0; i < 2; i++)
            pthread_join(others[i], NULL);
    }
}

/* Samples fall at every step of taking the loader's lock from another thread. */
static void contended(void)
{
    pthread_t others[3];
    for (int i = 0; i < 3; i++)
        pthread_create(&others[i], NULL, list_objects, NULL);
    for (double end = cpu_time() + 0.2; cpu_time() < end;)
        for (int i = 0; i < 1000; i++)
            dl_iterate_phdr(ignore_object, NULL);
    finished = true;
    for (int i = 0; i < 3; i++)
        pthread_join(others[i], NULL);
}

static int meet_twice(struct dl_phdr_info *object, size_t size, void *barrier)
{
    pthread_barrier_wait(barrier);
    pthread_barrier_wait(barrier);
    return (void)object, (void)size, 1;
}

static void *hold_the_loader(void *barrier)
{
    dl_iterate_phdr(meet_twice, barrier);
    return NULL;
}

/* The thread that has the loader's lock waits for one that is sampled, and that forks. */
static void awaited(void)
{
    pthread_t other;
    pthread_barrier_t barrier;
    pthread_barrier_init(&barrier, NULL, 2);
    pthread_create(&other, NULL, hold_the_loader, &barrier);
    pthread_barrier_wait(&barrier);
    light(0.1);
    int status;
    if (fork() == 0)
        _exit((sink = (long)malloc(100)) == 0);
    CHECK(wait(&status) > 0 && status == 0);
    pthread_barrier_wait(&barrier);
    pthread_join(other, NULL);
    heavy(0.2);
}

/* The work is a number of steps, since CPU time would also pass in the samples. */
APART static void descend(int depth)
{
    if (depth)
        descend(depth - 1);
    for (int i = 0; !depth && i < 200000000; i++)
        sink = i;
    sink = 0;
}

static void deep(void)
{
    descend(120);
}

static void descriptors(void)
{
    printf("%d\n", open("/dev/null", O_RDONLY));
}

APART static void faults(void)
{
    enum { PAGES = 5000 };
    size_t page = (size_t)getpagesize();
    volatile char *memory =
        mmap(NULL, PAGES * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    madvise((void *)memory, PAGES * page, MADV_NOHUGEPAGE);
    for (size_t i = 0; i < PAGES; i++)
        memory[i * page] = 1;
}

static void killed(void)
{
    heavy(0.2);
    raise(SIGKILL);
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*run)(void);
    } cases[] = {{"split", split},         {"threads", threads}, {"late", late},
                 {"scaling", scaling},     {"hazards", hazards}, {"descriptors", descriptors},
                 {"faults", faults},       {"killed", killed},   {"crowd", crowd},
                 {"contended", contended}, {"awaited", awaited}, {"deep", deep}};
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++)
        if (strcmp(argv[1], cases[i].name) == 0)
            cases[i].run();
    MPI_Finalize();
    return 0;
}
