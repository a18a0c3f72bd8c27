#include "modules/heap/lock.h"

#include <pthread.h>

TT_THREAD_LOCAL unsigned tt_heap_busy;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static bool enabled;

bool tt_heap_lock(void)
{
    if (!__atomic_load_n(&enabled, __ATOMIC_ACQUIRE))
        return false;
    tt_heap_busy++;
    pthread_mutex_lock(&lock);
    return true;
}

void tt_heap_unlock(void)
{
    pthread_mutex_unlock(&lock);
    tt_heap_busy--;
}

void tt_heap_lock_enable(void)
{
    __atomic_store_n(&enabled, true, __ATOMIC_RELEASE);
}

void tt_heap_lock_forked(void)
{
    lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    enabled = false;
}
