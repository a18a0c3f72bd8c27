/* Does what its arguments say, in order, so that a test knows what the kernel must have counted.
 *
 * Each argument is "STEP", "STEP=VALUE" or, for one rank, "RANK:STEP=VALUE". MPI is initialized at
 * the step "init". Results are lines of "RANK NAME NUMBER". */
#define _GNU_SOURCE
#include <fcntl.h>
#include <linux/capability.h>
#include <mpi.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>

#include "stand_in_pmu.h"

enum { MOST_DESCRIPTORS = 1100 };

static int rank = -1;
static double cpu_at_init;
static pthread_key_t keys[4];
static int reused[MOST_DESCRIPTORS], reused_count;

static void require(int condition, const char *what)
{
    if (!condition) {
        perror(what);
        exit(1);
    }
}

static void report(const char *name, double number)
{
    printf("%d %s %.9f\n", rank, name, number);
    fflush(stdout);
}

static double seconds(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return now.tv_sec + now.tv_nsec / 1e9;
}

static double cpu_seconds(void)
{
    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    return usage.ru_utime.tv_sec + usage.ru_stime.tv_sec +
           (usage.ru_utime.tv_usec + usage.ru_stime.tv_usec) / 1e6;
}

static void init(const char *value)
{
    int provided;
    MPI_Init_thread(NULL, NULL, MPI_THREAD_FUNNELED, &provided);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    cpu_at_init = cpu_seconds();
}

static void barrier(const char *value)
{
    MPI_Barrier(MPI_COMM_WORLD);
}

static void broadcast(const char *mebibytes)
{
    int size = atoi(mebibytes) << 20;
    MPI_Bcast(calloc(size, 1), size, MPI_BYTE, 0, MPI_COMM_WORLD);
}

/* Makes calls for long enough that one of them refreshes the records. */
static void refresh(const char *value)
{
    for (int call = 0; call < 13; call++) {
        usleep(100000);
        MPI_Barrier(MPI_COMM_WORLD);
    }
}

/* ---- Processor and memory ---- */

static void spin(const char *duration)
{
    double end = seconds(CLOCK_THREAD_CPUTIME_ID) + atof(duration);
    while (seconds(CLOCK_THREAD_CPUTIME_ID) < end)
        for (volatile int count = 0; count < 100000; count++)
            ;
}

static sem_t spun, released;

static void *spin_and_end(void *duration)
{
    spin(duration);
    return NULL;
}

static void *spin_and_stay(void *duration)
{
    spin(duration);
    sem_post(&spun);
    for (;;)
        pause();
}

static void ended_thread(const char *duration)
{
    pthread_t thread;
    pthread_create(&thread, NULL, spin_and_end, (void *)duration);
    pthread_join(thread, NULL);
}

static void living_thread(const char *duration)
{
    pthread_t thread;
    sem_init(&spun, 0, 0);
    pthread_create(&thread, NULL, spin_and_stay, (void *)duration);
    sem_wait(&spun);
}

static void *spin_when_released(void *duration)
{
    sem_wait(&released);
    return spin_and_stay(duration);
}

static void held_thread(const char *duration)
{
    pthread_t thread;
    sem_init(&released, 0, 0);
    pthread_create(&thread, NULL, spin_when_released, (void *)duration);
}

static void release(const char *value)
{
    sem_init(&spun, 0, 0);
    sem_post(&released);
    sem_wait(&spun);
}

static void child(const char *duration)
{
    pid_t pid = fork();
    if (pid == 0) {
        spin(duration);
        _exit(0);
    }
    waitpid(pid, NULL, 0);
}

static void bind_to(const char *cpu)
{
    cpu_set_t set;
    CPU_ZERO(&set);
    CPU_SET(atoi(cpu), &set);
    require(sched_setaffinity(0, sizeof set, &set) == 0, "sched_setaffinity");
}

static void touch(const char *mebibytes)
{
    size_t size = (size_t)atoi(mebibytes) << 20;
    char *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    require(memory != MAP_FAILED, "mmap");
    madvise(memory, size, MADV_NOHUGEPAGE);
    memset(memory, 1, size);
    munmap(memory, size);
}

/* ---- Files ---- */

static void raw_io(const char *mebibytes)
{
    static char block[1 << 20];
    int file = syscall(SYS_openat, AT_FDCWD, "/dev/zero", O_RDWR);
    for (int count = atoi(mebibytes); count > 0; count--) {
        require(syscall(SYS_read, file, block, sizeof block) == sizeof block, "read");
        require(syscall(SYS_write, file, block, sizeof block / 2) == sizeof block / 2, "write");
    }
}

static void map(const char *path)
{
    require(mmap(NULL, 1, PROT_READ, MAP_SHARED, open(path, O_RDONLY), 0) != MAP_FAILED, path);
}

/* Points the link "sys" at another file tree. */
static void tree(const char *target)
{
    require(symlink(target, "sys.new") == 0 && rename("sys.new", "sys") == 0, target);
}

/* ---- What a program may do to Telltale, and notice of it ---- */

static int is_perf_event(int descriptor)
{
    char path[64], target[64] = "";
    snprintf(path, sizeof path, "/proc/self/fd/%d", descriptor);
    return readlink(path, target, sizeof target - 1) > 0 && strstr(target, "[perf_event]");
}

static void inspect_descriptors(const char *value)
{
    int count = 0, inheritable = 0, lowest = MOST_DESCRIPTORS;
    for (int descriptor = MOST_DESCRIPTORS - 1; descriptor >= 0; descriptor--) {
        if (is_perf_event(descriptor)) {
            count++;
            inheritable += !(fcntl(descriptor, F_GETFD) & FD_CLOEXEC);
            lowest = descriptor;
        }
    }
    report("events", count);
    report("inheritable", inheritable);
    report("lowest_event", lowest);
    report("next_descriptor", dup(0));
}

/* Puts a file under the number of each perf event. */
static void reuse_descriptors(const char *path)
{
    int file = open(path, O_RDONLY);
    for (int descriptor = 0; descriptor < MOST_DESCRIPTORS; descriptor++)
        if (is_perf_event(descriptor))
            reused[reused_count++] = dup2(file, descriptor);
    report("reused", reused_count);
}

static void make_keys(const char *value)
{
    for (size_t index = 0; index < sizeof keys / sizeof *keys; index++) {
        pthread_key_create(&keys[index], NULL);
        pthread_setspecific(keys[index], &keys[index]);
    }
}

static void check_keys(const char *value)
{
    for (size_t index = 0; index < sizeof keys / sizeof *keys; index++)
        require(pthread_getspecific(keys[index]) == &keys[index], "a thread key was overwritten");
}

static void check_environment(const char *value)
{
    require(!strcmp(getenv("WORKLOAD_VARIABLE"), value), "the environment was changed");
}

static void report_papi(const char *value)
{
    char line[512];
    int mapped = 0;
    for (FILE *maps = fopen("/proc/self/maps", "r"); fgets(line, sizeof line, maps);)
        mapped |= strstr(line, "papi") && strstr(line, ".so");
    report("papi_loaded", mapped);
}

static void die(const char *value)
{
    raise(SIGKILL);
}

/* Root is then refused what any other user is. */
static void drop_privileges(const char *value)
{
    struct __user_cap_header_struct header = {.version = _LINUX_CAPABILITY_VERSION_3};
    struct __user_cap_data_struct none[2] = {{0}};
    require(syscall(SYS_capset, &header, none) == 0, "capset");
}

static void pmu_on(const char *cpu)
{
    install_pmu(0, atoi(cpu));
}

static void pmu_failing(const char *error)
{
    install_pmu(atoi(error), -1);
}

static const struct {
    const char *name;
    void (*take)(const char *value);
} steps[] = {
    {"init", init},
    {"barrier", barrier},
    {"broadcast", broadcast},
    {"refresh", refresh},
    {"spin", spin},
    {"ended-thread", ended_thread},
    {"living-thread", living_thread},
    {"held-thread", held_thread},
    {"release", release},
    {"child", child},
    {"bind", bind_to},
    {"touch", touch},
    {"raw-io", raw_io},
    {"map", map},
    {"tree", tree},
    {"inspect", inspect_descriptors},
    {"reuse", reuse_descriptors},
    {"make-keys", make_keys},
    {"check-keys", check_keys},
    {"check-environment", check_environment},
    {"report-papi", report_papi},
    {"die", die},
    {"unprivileged", drop_privileges},
    {"pmu", pmu_on},
    {"pmu-error", pmu_failing},
};

static void take_step(const char *step)
{
    if (step[1] == ':' && step[0] - '0' != rank)
        return;
    step += step[1] == ':' ? 2 : 0;
    size_t length = strcspn(step, "=");
    for (size_t index = 0; index < sizeof steps / sizeof *steps; index++)
        if (strlen(steps[index].name) == length && !strncmp(steps[index].name, step, length))
            return steps[index].take(step + length + (step[length] == '='));
    require(0, step);
}

int main(int count, char **arguments)
{
    for (int index = 1; index < count; index++) {
        if (!strcmp(arguments[index], "exec")) {
            arguments[index] = arguments[0];
            execv(arguments[0], arguments + index);
        }
        take_step(arguments[index]);
    }
    report("cpu_time", cpu_seconds() - cpu_at_init);
    report("whole_cpu_time", cpu_seconds());
    MPI_Finalize();
    for (int index = 0; index < reused_count; index++)
        require(lseek(reused[index], 0, SEEK_CUR) == 0, "a file of ours was read or closed");
    return 0;
}
