/* Passes 50 blocks of 4,096 bytes through stacked_library.c, and writes one block itself.
 * With the argument "hang" or "hang-in-mpi", it then hangs in the library until an alarm kills it.
 * With "threads", eight threads each pass those blocks at once.
 */
#include <fcntl.h>
#include <mpi.h>
#include <pthread.h>
#include <string.h>
#include <unistd.h>

int stacked_write(int file, const char *data, int size);
void stacked_hang(int in_mpi);

static char block[4096];

static void *pass_blocks(void *file)
{
    for (int i = 0; i < 50; i++)
        stacked_write(*(int *)file, block, sizeof block);
    return NULL;
}

int main(int argc, char **argv)
{
    pthread_t threads[7];
    int others = argc > 1 && strcmp(argv[1], "threads") == 0 ? 7 : 0;
    MPI_Init(&argc, &argv);
    int file = open("stacked.out", O_WRONLY | O_CREAT, 0600);
    for (int i = 0; i < others; i++)
        pthread_create(&threads[i], NULL, pass_blocks, &file);
    pass_blocks(&file);
    for (int i = 0; i < others; i++)
        pthread_join(threads[i], NULL);
    if (write(file, block, sizeof block) < 0 || close(file) != 0)
        return 1;
    if (argc > 1 && !others) {
        alarm(1);
        stacked_hang(strcmp(argv[1], "hang-in-mpi") == 0);
    }
    return MPI_Finalize();
}
