/* For -finstrument-functions: 70% of the time in one function, a tiny hot one, and a longjmp. */
#include <mpi.h>
#include <setjmp.h>
#include <stdio.h>
#include <unistd.h>

static volatile int sink;
static jmp_buf landing;

static void hidden(void)
{
    sink++;
}

void tiny(void)
{
    sink++;
}

void heavy(void)
{
    usleep(210000);
}

void light(void)
{
    usleep(90000);
}

void jumper(void)
{
    longjmp(landing, 1);
}

void catcher(void)
{
    if (!setjmp(landing))
        jumper();
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    double start = MPI_Wtime();
    heavy();
    double middle = MPI_Wtime();
    light();
    printf("%f %f\n", middle - start, MPI_Wtime() - middle);
    catcher();
    hidden();
    for (int i = 0; i < 300000; i++)
        tiny();
    MPI_Finalize();
    return 0;
}
