/* A sound program for sanitizers and Valgrind: threads that share files and streams, and a child.
 * With an argument it has a fault of that kind, which they should still find. With -DWITH_MPI the
 * work lies between MPI_Init and MPI_Finalize. */
#define _GNU_SOURCE
#include <fcntl.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>
#ifdef WITH_MPI
#include <mpi.h>
#endif

enum { THREADS = 3, ROUNDS = 40 };

static int shared;
static FILE *stream, *in_memory, *piped;
static volatile int raced;
static const char *fault = "";

#ifdef OWN_OPTIONS
const char *__asan_default_options(void)
{
    return "exitcode=77";
}
#endif

/* Leaves the stack below the caller's uninitialized in a checker's eyes. */
static __attribute__((noinline)) void soil_stack(void)
{
    char unset[32768];
    __asm__ volatile("" : : "r"(unset) : "memory");
}

static void *work(void *unused)
{
    for (int round = 0; round < ROUNDS; round++) {
        char name[32];
        struct stat status;
        snprintf(name, sizeof name, "./file%d", round);
        soil_stack();
        int fd = open(name, O_WRONLY | O_CREAT | O_APPEND, 0600);
        write(fd, "ab", 2);
        close(dup2(fd, 600 + fd));
        close(fd);
        close(open(name, O_RDONLY));
        stat("missing", &status);
        write(shared, "c", 1);
        fprintf(stream, "%d\n", round);
        fputs("d", in_memory);
        fputs("e", piped);
        fputs("", stdout);
        fflush(stream);
        sched_yield();
    }
    if (!strcmp(fault, "race"))
        raced++;
    return NULL;
}

int main(int argc, char **argv)
{
    pthread_t threads[THREADS];
    char *text, line[16];
    size_t size;
    fault = argc > 1 ? argv[1] : "";
#ifdef WITH_MPI
    MPI_Request requests[200];
    MPI_Init(NULL, NULL);
    for (int i = 0; i < 200; i++)
        MPI_Irecv(line, 1, MPI_CHAR, MPI_PROC_NULL, 0, MPI_COMM_SELF, &requests[i]);
    MPI_Waitall(200, requests, MPI_STATUSES_IGNORE);
#endif
    soil_stack();
    shared = open("shared", O_WRONLY | O_CREAT, 0600);
    stream = fopen("stream", "w+");
    in_memory = open_memstream(&text, &size);
    int ends[2];
    pipe(ends);
    piped = fdopen(ends[1], "w");
    for (int i = 0; i < THREADS; i++)
        pthread_create(&threads[i], NULL, work, NULL);
    for (int i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
    rewind(stream);
    fgets(line, sizeof line, stream);
    fclose(stream);
    fclose(in_memory);
    fclose(piped);
    if (!strcmp(fault, "overflow"))
        write(shared, text, size + 10000);
    if (!strcmp(fault, "unset"))
        write(shared, malloc(4), 4);
    free(text);
#ifdef WITH_MPI
    MPI_Finalize();
#else
    soil_stack();
    if (fork() == 0)
        exit(write(shared, "f", 1) != 1);
    wait(NULL);
#endif
    puts("done");
    soil_stack();
}
