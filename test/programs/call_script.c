/* Calls libc functions by name, as a script says, between MPI_Init and MPI_Finalize.
 *
 * Each line is a function and up to six arguments, separated by tabs. An argument is a number, or:
 *   sTEXT  a writable string      bN     a buffer, N bytes past an aligned address
 *   $N     the result of line N   pN     a pointer to zeros that start with the number N
 *   vN,M   a vector of buffers    gNAME  the value of a global pointer, such as stdout
 *   l      a va_list of one buffer
 * The result and errno of each call go to the file named second, after MPI_Finalize. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <mpi.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/uio.h>

enum { MOST_LINES = 1 << 16, ARGUMENTS = 6, UNTOUCHED_ERRNO = 12345 };

static _Alignas(64) char buffer[1 << 21];
static char *lines[MOST_LINES];
static long results[MOST_LINES];
static int errors[MOST_LINES];

static struct iovec *vector_of(char *sizes)
{
    struct iovec *vector = calloc(8, sizeof *vector);
    for (int i = 0; sizes; i++)
        vector[i] = (struct iovec){buffer, strtoul(strsep(&sizes, ","), NULL, 10)};
    return vector;
}

static long argument(char *word, va_list *list)
{
    long number = atol(word + 1);
    switch (*word) {
    case 's':
        return (long)(word + 1);
    case 'b':
        return (long)(buffer + number);
    case '$':
        return results[number];
    case 'p':
        return (long)memcpy(calloc(1, 512), &number, sizeof number);
    case 'v':
        return (long)vector_of(word + 1);
    case 'g':
        return *(long *)dlsym(RTLD_DEFAULT, word + 1);
    case 'l':
        return (long)list; /* both x86-64 and aarch64 pass a va_list by its address */
    default:
        return atol(word);
    }
}

static void run(int line, ...)
{
    va_list list;
    va_start(list, line);
    char *rest = lines[line], *name = strsep(&rest, "\t");
    long (*function)(long, ...) = dlsym(RTLD_DEFAULT, name), values[ARGUMENTS] = {0};
    if (!function) {
        fprintf(stderr, "there is no function %s\n", name);
        exit(1);
    }
    for (int i = 0; rest; i++)
        values[i] = argument(strsep(&rest, "\t"), &list);
    errno = UNTOUCHED_ERRNO;
    results[line] = function(values[0], values[1], values[2], values[3], values[4], values[5]);
    errors[line] = errno;
    va_end(list);
}

int main(int argc, char **argv)
{
    struct rlimit limit;
    getrlimit(RLIMIT_NOFILE, &limit);
    limit.rlim_cur = limit.rlim_max < 4096 ? limit.rlim_max : 4096;
    setrlimit(RLIMIT_NOFILE, &limit);

    FILE *script = fopen(argv[1], "r");
    int count = 0;
    for (size_t size = 0; getline(&lines[count], &size, script) > 0; size = 0)
        *strchrnul(lines[count++], '\n') = '\0';
    fclose(script);

    MPI_Init(&argc, &argv);
    for (int line = 0; line < count; line++)
        run(line, buffer);
    MPI_Finalize();

    /* UCX flushes it at exit, which is no call of the script. */
    if (!freopen("/dev/null", "w", stdout))
        return 1;
    FILE *report = fopen(argv[2], "w");
    for (int line = 0; line < count; line++)
        fprintf(report, "%d %d\n", (int)results[line], errors[line]);
    return fclose(report);
}
