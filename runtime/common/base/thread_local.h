/* Thread-local variables that never allocate, and so are safe in a signal handler. */
#ifndef TT_THREAD_LOCAL_H
#define TT_THREAD_LOCAL_H

#define TT_THREAD_LOCAL __thread __attribute__((tls_model("initial-exec")))

#endif
