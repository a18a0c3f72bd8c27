/* Writes 4 MiB to the file "unseen" through io_uring. Ends with 77 if the kernel refuses that, or
 * keeps no account of what goes to this file system. */
#define _GNU_SOURCE
#include <fcntl.h>
#include <linux/io_uring.h>
#include <stdint.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { SIZE = 4 << 20, CANNOT_TELL = 77 };

static char bytes[SIZE];

static void *map(int ring, size_t size, off_t part)
{
    return mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, ring, part);
}

int main(void)
{
    struct io_uring_params layout = {0};
    int file = open("unseen", O_CREAT | O_WRONLY, 0600);
    int ring = (int)syscall(SYS_io_uring_setup, 1, &layout);
    if (ring < 0)
        return CANNOT_TELL;
    char *queue = map(ring, layout.sq_off.array + sizeof(uint32_t), IORING_OFF_SQ_RING);
    struct io_uring_sqe *request = map(ring, sizeof *request, IORING_OFF_SQES);
    *request = (struct io_uring_sqe){
        .opcode = IORING_OP_WRITE, .fd = file, .addr = (uintptr_t)bytes, .len = SIZE};
    __atomic_store_n((uint32_t *)(queue + layout.sq_off.tail), 1, __ATOMIC_RELEASE);
    if (syscall(SYS_io_uring_enter, ring, 1, 1, IORING_ENTER_GETEVENTS, NULL, 0) != 1 ||
        lseek(file, 0, SEEK_END) != SIZE)
        return CANNOT_TELL;
    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    return usage.ru_oublock ? 0 : CANNOT_TELL;
}
