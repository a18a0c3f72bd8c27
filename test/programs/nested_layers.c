/* With -DLIBRARY, a library whose functions call each other, MPI and the C library. With -DPLUGIN,
 * a plugin that wraps it as computation, or with -DOF_IO as I/O. With neither, a program that uses
 * it. */
#if defined(PLUGIN)
#include <telltale/wrap.h>

#define FUNCTIONS(X, X_VOID)                                        \
    X(int, solver_run, (void (*callback)(void)), (callback), OTHER) \
    X_VOID(solver_save, (int size), (size), FILE_WRITE, .bytes_out = size)
#ifdef OF_IO
TELLTALE_WRAP_LIBRARY(SOLVER, IO, "MPI MPI-IO STDIO", "A solver.", FUNCTIONS);
#else
TELLTALE_WRAP_LIBRARY(SOLVER, COMPUTE, "MPI MPI-IO STDIO", "A solver.", FUNCTIONS);
#endif
#else
#include <fcntl.h>
#include <mpi.h>
#include <setjmp.h>
#include <stdio.h>
#include <unistd.h>

int solver_run(void (*callback)(void));
void solver_save(int size);

#if defined(LIBRARY)
void solver_save(int size)
{
    FILE *file = fopen("saved", "w");
    for (int i = 0; i < size; i++)
        fputs("x", file);
    fclose(file);
}

int solver_run(void (*callback)(void))
{
    solver_save(7);
    callback();
    return 0;
}
#else
static jmp_buf escape;

static void write_through_mpi(void)
{
    MPI_File file;
    MPI_File_open(MPI_COMM_SELF, "out", MPI_MODE_CREATE | MPI_MODE_WRONLY, MPI_INFO_NULL, &file);
    MPI_File_write_at(file, 0, "12345", 5, MPI_BYTE, MPI_STATUS_IGNORE);
    MPI_File_close(&file);
    for (int i = 0; i < 3; i++)
        MPI_Barrier(MPI_COMM_WORLD);
}

static void jump_out(void)
{
    longjmp(escape, 1);
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    solver_run(write_through_mpi);
    if (!setjmp(escape))
        solver_run(jump_out);
    MPI_Barrier(MPI_COMM_WORLD);
    solver_save(20);
    return MPI_Finalize();
}
#endif
#endif
