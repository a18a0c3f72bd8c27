/* Calls the C library from a raw clone whose thread-local storage is not the C library's.
 *
 *   raw_thread STORAGE files    works on files in a thread that shares the descriptors
 *   raw_thread STORAGE every    calls each function of the library that it is linked with
 *
 * STORAGE is "none" for a null pointer, or "blank": zeros from the pointer on and rubbish before
 * it, where Chromium's sandbox has its parent's stack. */
#define _GNU_SOURCE
#include <fcntl.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

void call_every_function(void *argument) __attribute__((weak));

static _Alignas(64) char stack[65536], storage[65536];
static int reused;

static int use_files(void *unused)
{
    int other = open("other", O_WRONLY | O_CREAT, 0600);
    _exit(write(other, "ab", 2) != 2 || dup2(other, reused) != reused || chdir("."));
}

static int call_all(void *unused)
{
    call_every_function(stdout);
    return 0;
}

int main(int argc, char **argv)
{
    int status;
    char *pointer = strcmp(argv[1], "none") ? storage + sizeof storage / 2 : NULL;
    memset(storage, 0x55, sizeof storage / 2);
    reused = open("first", O_WRONLY | O_CREAT, 0600);
    write(reused, "abc", 3);
    waitpid(clone(strcmp(argv[2], "files") ? call_all : use_files, stack + sizeof stack,
                  CLONE_VM | CLONE_VFORK | CLONE_FILES | CLONE_SETTLS | SIGCHLD, NULL, NULL,
                  pointer),
            &status, 0);
    write(reused, "defgh", 5);
    for (size_t i = 0; i < sizeof storage; i++)
        if (storage[i] != (i < sizeof storage / 2 ? 0x55 : 0))
            return 1;
    printf("status %d\n", status);
}
