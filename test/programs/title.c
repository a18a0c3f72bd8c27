/* Treats its environment as a program does that sets its title.
 *
 *   title overwrite   writes over it, and has a child write a file
 *   title unset       only unsets the job's id before that child
 *   title move        moves it to the heap, writes over the original, and starts MPI */
#include <fcntl.h>
#include <mpi.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

extern char **environ;

int main(int argc, char **argv)
{
    char what = argv[1][0];
    if (what == 'u')
        unsetenv("SLURM_JOB_ID");
    for (char **each = environ; what != 'u' && *each; each++) {
        char *original = *each;
        if (what == 'm')
            *each = strdup(original);
        memset(original, 'x', strlen(original));
    }
    if (what == 'm')
        return MPI_Init(NULL, NULL) || MPI_Finalize();
    if (fork() == 0)
        return write(creat("child", 0600), "abc", 3) != 3;
    return wait(NULL) < 0;
}
