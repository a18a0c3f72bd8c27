/* Programs under seccomp filters. Each prints "done" if it lives to its end.
 *
 *   confined CASE [ARGUMENT...]
 *
 * With -DWITH_MPI the case runs between MPI_Init and MPI_Finalize. */
#define _GNU_SOURCE
#include <errno.h>
#include <fcntl.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <pthread.h>
#include <sched.h>
#include <seccomp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>
#ifdef WITH_MPI
#include <mpi.h>
#endif

#define CHECK(condition) \
    if (!(condition))    \
    _exit(100 + __LINE__ % 100)

/* ---- Filters ---- */

#define FILES "read write openat close "
#define ENDING "exit exit_group "
#define THREADS "clone clone3 futex mmap munmap mprotect madvise rseq set_robust_list brk "
#define CHILDREN "clone vfork wait4 set_robust_list "
/* What the loader and the C library need to start a program. */
#define STARTING                                                                                 \
    "execve brk mmap munmap mprotect access faccessat fstat newfstatat pread64 arch_prctl rseq " \
    "set_tid_address set_robust_list prlimit64 getrandom "

static scmp_filter_ctx make_filter(uint32_t otherwise, uint32_t action, const char *names)
{
    scmp_filter_ctx filter = seccomp_init(otherwise);
    char *rest = strdup(names);
    for (char *name; (name = strtok_r(rest, " ", &rest));) {
        int number = seccomp_syscall_resolve_name(name);
        CHECK(number != __NR_SCMP_ERROR && seccomp_rule_add(filter, action, number, 0) == 0);
    }
    return filter;
}

static scmp_filter_ctx allowing(const char *names)
{
    return make_filter(SCMP_ACT_KILL_PROCESS, SCMP_ACT_ALLOW, names);
}

static void load(scmp_filter_ctx filter)
{
    CHECK(seccomp_load(filter) == 0);
}

static struct sock_fprog program_of(scmp_filter_ctx filter)
{
    static struct sock_filter steps[BPF_MAXINSNS];
    int fd = memfd_create("filter", 0);
    CHECK(seccomp_export_bpf(filter, fd) == 0 && prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0);
    return (struct sock_fprog){pread(fd, steps, sizeof steps, 0) / sizeof *steps, steps};
}

/* As a container's: a long list of what is allowed, a few conditions, and an error for the rest. */
static scmp_filter_ctx container_filter(void)
{
    scmp_filter_ctx filter = seccomp_init(SCMP_ACT_ERRNO(EPERM));
    for (int number = 0; number < 500; number++)
        if (number != SYS_clone && number != SYS_clone3 && number != SYS_perf_event_open &&
            number != SYS_mount && number != SYS_unshare && number != SYS_bpf)
            seccomp_rule_add(filter, SCMP_ACT_ALLOW, number, 0);
    seccomp_rule_add(filter, SCMP_ACT_ALLOW, SYS_clone, 1,
                     SCMP_A0(SCMP_CMP_MASKED_EQ, CLONE_NEWUSER | CLONE_NEWNS, 0));
    seccomp_rule_add(filter, SCMP_ACT_ERRNO(ENOSYS), SYS_clone3, 0);
    return filter;
}

/* ---- Work ---- */

/* The path is relative and the file appended to, both of which have Telltale ask the kernel. */
static void put(const char *name, int bytes)
{
    int fd = open(name, O_WRONLY | O_CREAT | O_APPEND, 0600);
    for (int i = 0; i < bytes; i++)
        CHECK(write(fd, "x", 1) == 1);
    close(fd);
}

static void await(pid_t child)
{
    int status;
    CHECK(waitpid(child, &status, 0) == child && status == 0);
}

static void *put_in_thread(void *name)
{
    put(name, 4);
    return NULL;
}

static void run_thread(void *(*work)(void *), void *argument)
{
    pthread_t thread;
    CHECK(pthread_create(&thread, NULL, work, argument) == 0 && pthread_join(thread, NULL) == 0);
}

/* ---- Cases ---- */

static void only_put(char **arguments)
{
    put(arguments[0], 5);
}

static void strict(char **arguments)
{
    int fd = open("before", O_WRONLY | O_CREAT, 0600);
    CHECK(write(fd, "abc", 3) == 3);
    CHECK((arguments[0] ? syscall(SYS_seccomp, SECCOMP_SET_MODE_STRICT, 0, NULL)
                        : prctl(PR_SET_SECCOMP, SECCOMP_MODE_STRICT)) == 0);
    write(fd, "d", 1);
    write(1, "done\n", 5);
    syscall(SYS_exit, 0);
}

static void many_files(char **arguments)
{
    put("before", 3);
    load(allowing(FILES ENDING));
    /* More than the spool file has room for. */
    for (int i = 0; i < 2000; i++) {
        char name[4096];
        snprintf(name, sizeof name, "%s/new%d", arguments[0], i);
        put(name, 1);
    }
    put("before", 4);
    fputs("to a stream\n", stderr);
}

static void *confine_own_thread(void *unused)
{
    put("first", 1);
    load(allowing(FILES THREADS "exit rt_sigprocmask"));
    run_thread(put_in_thread, "from_its_thread");
    return put_in_thread("from_confined");
}

static void one_thread(char **arguments)
{
    run_thread(confine_own_thread, NULL);
    put("after", 6);
}

/* A thread that is still starting makes calls that the filter forbids. */
static pthread_barrier_t all_started;

static void *put_for_ever(void *unused)
{
    pthread_barrier_wait(&all_started);
    for (;;)
        put("busy", 1);
}

static void all_threads(char **arguments)
{
    pthread_t thread;
    pthread_barrier_init(&all_started, NULL, 4);
    for (int i = 0; i < 3; i++)
        pthread_create(&thread, NULL, put_for_ever, NULL);
    pthread_barrier_wait(&all_started);
    scmp_filter_ctx filter = allowing(FILES ENDING THREADS "clock_nanosleep");
    seccomp_attr_set(filter, SCMP_FLTATR_CTL_TSYNC, 1);
    usleep(20000);
    load(filter);
    usleep(20000);
}

static void children(char **arguments)
{
    load(allowing(FILES ENDING CHILDREN STARTING));
    pid_t child = fork();
    if (child == 0) {
        put("forked", 2);
        exit(0);
    }
    await(child);
    if ((child = vfork()) == 0) {
        close(0);
        execv(arguments[0], arguments);
    }
    await(child);
}

static void vfork_child(char **arguments)
{
    struct sock_fprog filter = program_of(allowing(FILES ENDING STARTING));
    pid_t child = vfork();
    if (child == 0) {
        CHECK(prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &filter) == 0);
        put("vforked", 1);
        execv(arguments[0], arguments);
    }
    await(child);
    put("after", 6);
}

/* Runs a command under a filter: a tight one, a container's, or one that kills for these calls. */
static void launch(char **arguments)
{
    put("launched", 1);
    load(!strcmp(arguments[0], "tight") ? allowing(FILES ENDING STARTING)
         : !strcmp(arguments[0], "container")
             ? container_filter()
             : make_filter(SCMP_ACT_ALLOW, SCMP_ACT_KILL_PROCESS, arguments[0]));
    char **command = arguments + 1;
    for (; strchr(*command, '='); command++)
        putenv(*command);
    execv(*command, command);
    CHECK(0);
}

/* Goes on working under a container's filter, or one that kills for these calls. */
static void without(char **arguments)
{
    load(!strcmp(arguments[0], "container")
             ? container_filter()
             : make_filter(SCMP_ACT_ALLOW, SCMP_ACT_KILL_PROCESS, arguments[0]));
    put("data", 7);
    FILE *stream = fopen("stream", "a");
    CHECK(fputs("abc", stream) >= 0 && fclose(stream) == 0);
#ifndef WITH_MPI
    pid_t child = fork();
    if (child == 0) {
        put("forked", 2);
        exit(0);
    }
    await(child);
#endif
}

/* None of these installs anything. */
static void refused(char **arguments)
{
    struct rlimit before, after;
    struct sock_fprog filter = program_of(allowing(ENDING)), astray = {1, (void *)8192};
    getrlimit(RLIMIT_LOCKS, &before);
    CHECK(prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, NULL) == -1 && errno == EFAULT);
    CHECK(syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, 0, 8192) == -1 && errno == EFAULT);
    CHECK(syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, 0, &astray) == -1 && errno == EFAULT);
    CHECK(syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, ~0U, &filter) == -1 && errno == EINVAL);
    CHECK(syscall(SYS_seccomp, SECCOMP_SET_MODE_STRICT, 1, NULL) == -1 && errno == EINVAL);
    CHECK(getrlimit(RLIMIT_LOCKS, &after) == 0 && after.rlim_cur == before.rlim_cur);
    put("data", 7);
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*run)(char **arguments);
    } cases[] = {{"put", only_put},
                 {"strict", strict},
                 {"many_files", many_files},
                 {"one_thread", one_thread},
                 {"all_threads", all_threads},
                 {"children", children},
                 {"vfork_child", vfork_child},
                 {"launch", launch},
                 {"without", without},
                 {"refused", refused}};
    size_t index = 0;
    while (strcmp(cases[index].name, argv[1]) != 0)
        index++;
#ifdef WITH_MPI
    MPI_Init(&argc, &argv);
#endif
    cases[index].run(argv + 2);
#ifdef WITH_MPI
    MPI_Barrier(MPI_COMM_WORLD);
    MPI_Finalize();
#endif
    return write(1, "done\n", 5) != 5;
}
