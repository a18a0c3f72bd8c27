/* What the core needs of the system: files, memory and the environment.
 *
 * Files and memory bypass the C library's functions, which may be Telltale's own wrappers, an MPI
 * library's memory hooks or points of thread cancellation. */
#ifndef TT_SYSTEM_H
#define TT_SYSTEM_H

#include <stddef.h>
#include <stdint.h>
#include <sys/syscall.h>
#include <unistd.h>

#define TT_THREAD_LOCAL __thread __attribute__((tls_model("initial-exec")))

/* Descriptors are close-on-exec, and new files private. It fails under a seccomp filter that
 * forbids the core's calls. */
int tt_open(const char *path, int flags);
void tt_close(int fd);
/* Reads the start of a file as a terminated text, and returns its length; 0 on failure. */
size_t tt_read_text(const char *path, char *text, size_t size);
/* Returns NULL on failure. With an address, it replaces what is there. */
void *tt_map(void *address, size_t size, int fd, size_t offset);

/* Or -1, if a seccomp filter forbids asking. */
pid_t tt_own_pid(void);

/* Copies the variables that are read later, in case the program writes over them. */
void tt_variables_keep(void);
/* A variable's value, or NULL if it is unset or empty. */
const char *tt_variable(const char *name);
/* Its value as a whole number that is not negative, or TELLTALE_UNAVAILABLE. */
int64_t tt_variable_number(const char *name);

enum { TT_LONGEST_PROCESS_NAME = 15 };

/* From /proc; zeros where that cannot be read. */
struct tt_process_status {
    char name[TT_LONGEST_PROCESS_NAME + 1];
    pid_t parent;
    uint64_t start; /* in the kernel's ticks since boot */
};
/* /proc may be that of another namespace, where the process has another id. */
enum { TT_SELF = -1 };
struct tt_process_status tt_process_status(pid_t pid);

/* One line on stderr. A closed pipe there raises no signal. */
void tt_say(const char *format, ...) __attribute__((format(printf, 1, 2)));

#endif
