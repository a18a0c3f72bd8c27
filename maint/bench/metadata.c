/* A job of nothing but metadata: each rank makes, looks at, reads and deletes many tiny files. */
#include <fcntl.h>
#include <mpi.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

enum { FILES = 1000, PASSES = 40, SIZE = 64 };
static char bytes[SIZE];

static int make(const char *name)
{
    int file = open(name, O_CREAT | O_WRONLY, 0600);
    return write(file, bytes, SIZE) != SIZE || close(file);
}

static int look_at(const char *name)
{
    struct stat status;
    return stat(name, &status);
}

static int read_back(const char *name)
{
    int file = open(name, O_RDONLY);
    return read(file, bytes, SIZE) != SIZE || close(file);
}

int main(int argc, char **argv)
{
    int (*const phases[])(const char *) = {make, look_at, read_back, unlink};
    enum { PHASES = sizeof phases / sizeof *phases };
    char folder[32], name[64];
    int rank;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    snprintf(folder, sizeof folder, "rank.%d", rank);
    mkdir(folder, 0700);
    for (int step = 0; step < PASSES * PHASES; step++) {
        for (int i = 0; i < FILES; i++) {
            snprintf(name, sizeof name, "%s/file.%d", folder, i);
            if (phases[step % PHASES](name)) {
                perror(name);
                MPI_Abort(MPI_COMM_WORLD, 1);
            }
        }
        MPI_Barrier(MPI_COMM_WORLD);
    }
    return MPI_Finalize();
}
