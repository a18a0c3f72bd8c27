/* Passes 50 blocks of 4,096 bytes through stacked_library.c, and writes one block itself.
 * With the argument "hang" or "hang-in-mpi", it then hangs in the library until an alarm kills it.
 */
#include <fcntl.h>
#include <mpi.h>
#include <string.h>
#include <unistd.h>

int stacked_write(int file, const char *data, int size);
void stacked_hang(int in_mpi);

int main(int argc, char **argv)
{
    static char block[4096];
    MPI_Init(&argc, &argv);
    int file = open("stacked.out", O_WRONLY | O_CREAT, 0600);
    for (int i = 0; i < 50; i++)
        stacked_write(file, block, sizeof block);
    if (write(file, block, sizeof block) < 0 || close(file) != 0)
        return 1;
    if (argc > 1) {
        alarm(1);
        stacked_hang(strcmp(argv[1], "hang-in-mpi") == 0);
    }
    return MPI_Finalize();
}
