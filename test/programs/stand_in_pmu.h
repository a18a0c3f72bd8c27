/* Gives this process a PMU that behaves the same on every machine.
 *
 * A seccomp filter hands the process's own perf_event_open calls, PAPI's too, to a thread that
 * opens a software event in place of each hardware one: page faults for cache misses, and the task
 * clock for the others. All that follows is the kernel's own work. */
#include <errno.h>
#include <linux/filter.h>
#include <linux/perf_event.h>
#include <linux/seccomp.h>
#include <pthread.h>
#include <semaphore.h>
#include <stddef.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { NO_SECCOMP = 77 };

static struct {
    int error; /* for every hardware event, if not 0 */
    int cpu;   /* if not -1, they count only there, and so for a part of the time */
    int listener;
    sem_t listening;
} pmu;

static long open_stand_in(const struct seccomp_notif *request)
{
    const unsigned long long *arguments = request->data.args;
    const struct perf_event_attr *wanted = (const void *)arguments[0];
    struct perf_event_attr given = {0};
    memcpy(&given, wanted, wanted->size ? wanted->size : PERF_ATTR_SIZE_VER0);
    int thread = (int)arguments[1] ? (int)arguments[1] : (int)request->pid;
    int cpu = (int)arguments[2];
    if (given.type == PERF_TYPE_HARDWARE || given.type == PERF_TYPE_RAW) {
        if (pmu.error)
            return -pmu.error;
        given.type = PERF_TYPE_SOFTWARE;
        given.config = given.config == PERF_COUNT_HW_CACHE_MISSES ? PERF_COUNT_SW_PAGE_FAULTS
                                                                  : PERF_COUNT_SW_TASK_CLOCK;
        cpu = pmu.cpu;
    }
    long result = syscall(SYS_perf_event_open, &given, thread, cpu, arguments[3], arguments[4]);
    return result < 0 ? -errno : result;
}

static void *serve_pmu(void *unused)
{
    sem_wait(&pmu.listening);
    for (;;) {
        struct seccomp_notif request = {0};
        if (ioctl(pmu.listener, SECCOMP_IOCTL_NOTIF_RECV, &request) != 0) {
            if (errno == EINTR || errno == ENOENT)
                continue;
            return unused;
        }
        long result = open_stand_in(&request);
        struct seccomp_notif_resp answer = {
            .id = request.id, .val = result < 0 ? 0 : result, .error = result < 0 ? result : 0};
        ioctl(pmu.listener, SECCOMP_IOCTL_NOTIF_SEND, &answer);
    }
}

static void install_pmu(int error, int cpu)
{
    struct sock_filter rules[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_perf_event_open, 0, 1),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_USER_NOTIF),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
    };
    struct sock_fprog filter = {.len = sizeof rules / sizeof *rules, .filter = rules};
    pmu.error = error;
    pmu.cpu = cpu;
    sem_init(&pmu.listening, 0, 0);
    pthread_t server;
    pthread_create(&server, NULL, serve_pmu, NULL);
    prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0);
    pmu.listener =
        syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, SECCOMP_FILTER_FLAG_NEW_LISTENER, &filter);
    if (pmu.listener < 0)
        exit(NO_SECCOMP);
    sem_post(&pmu.listening);
}
