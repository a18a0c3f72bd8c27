/* The allocator's functions. C++'s new and Fortran's allocate come through them. */
#include <dlfcn.h>
#include <errno.h>
#include <malloc.h>
#include <stdlib.h>

#include "modules/heap/heap.h"
#include "modules/lib/stacks/threads.h"

#define CALLER __builtin_return_address(0)
#define FUNCTIONS(X) \
    X(malloc) X(calloc) X(realloc) X(posix_memalign) X(aligned_alloc) X(memalign) X(valloc) X(free)

#define POINTER(name) __typeof__(name) *(name);
static struct {
    FUNCTIONS(POINTER)
} next;

/* Whether the real allocator has been found. False within dlsym itself, which copes with a failed
 * allocation. */
static bool is_ready(void)
{
    static bool ready;
    static TT_THREAD_LOCAL volatile bool searching;
    if (__atomic_load_n(&ready, __ATOMIC_ACQUIRE))
        return true;
    if (searching)
        return false;
    searching = true;
#define FIND(name) next.name = dlsym(RTLD_NEXT, #name);
    FUNCTIONS(FIND)
    __atomic_store_n(&ready, true, __ATOMIC_RELEASE);
    return true;
}

TELLTALE_PUBLIC void *malloc(size_t size)
{
    return is_ready() ? tt_heap_allocated(next.malloc(size), size, CALLER) : NULL;
}

TELLTALE_PUBLIC void *calloc(size_t count, size_t size)
{
    return is_ready() ? tt_heap_allocated(next.calloc(count, size), count * size, CALLER) : NULL;
}

/* Frees one block, and allocates another from here. */
TELLTALE_PUBLIC void *realloc(void *address, size_t size)
{
    if (!is_ready())
        return NULL;
    struct tt_block old;
    bool tracked = tt_heap_set_aside(address, &old);
    void *moved = next.realloc(address, size);
    if (tracked)
        tt_heap_settle(&old, moved || !size);
    return tt_heap_allocated(moved, size, CALLER);
}

TELLTALE_PUBLIC int posix_memalign(void **address, size_t alignment, size_t size)
{
    int error = is_ready() ? next.posix_memalign(address, alignment, size) : ENOMEM;
    if (!error)
        tt_heap_allocated(*address, size, CALLER);
    return error;
}

TELLTALE_PUBLIC void *aligned_alloc(size_t alignment, size_t size)
{
    return is_ready() ? tt_heap_allocated(next.aligned_alloc(alignment, size), size, CALLER) : NULL;
}

TELLTALE_PUBLIC void *memalign(size_t alignment, size_t size)
{
    return is_ready() ? tt_heap_allocated(next.memalign(alignment, size), size, CALLER) : NULL;
}

TELLTALE_PUBLIC void *valloc(size_t size)
{
    return is_ready() ? tt_heap_allocated(next.valloc(size), size, CALLER) : NULL;
}

TELLTALE_PUBLIC void free(void *address)
{
    tt_heap_freeing(address);
    if (is_ready())
        next.free(address);
}
