/* What differs between MPI libraries, and how to use one without linking it. */
#ifndef TT_MPI_LIBRARY_H
#define TT_MPI_LIBRARY_H

#include <telltale/interpose.h>
#include <telltale/mpi_library.h>

/* Open MPI 5 calls itself MPI 3.1, and has all of MPI 4 but the large counts. Open MPI 4 has the
 * persistent collectives, with the prefix MPIX_. */
#if defined(OPEN_MPI) && OMPI_MAJOR_VERSION >= 5
#define TT_HAVE_MPI_4 1
#else
#define TT_HAVE_MPI_4 (MPI_VERSION >= 4)
#endif
#if defined(OPEN_MPI) && OMPI_MAJOR_VERSION == 4
#define TT_HAVE_MPIX 1
#else
#define TT_HAVE_MPIX 0
#endif
#define TT_HAVE_LARGE_COUNTS (MPI_VERSION >= 4)
#define TT_HAVE_MPI_4_1 (MPI_VERSION * 10 + MPI_SUBVERSION >= 41)

/* MPICH (4.0 and 5.0 were tried) leaves an earlier request's values in that status. */
#ifdef MPICH_NUMVERSION
#define TT_ISENDRECV_HAS_STATUS 0
#else
#define TT_ISENDRECV_HAS_STATUS 1
#endif

/* Wrappers take and pass on each argument as one of these, which suits any library's handles. */
typedef uintptr_t tt_word;

/* Where a wrapper was called from, and whether as PMPI_NAME or as MPI_NAME. */
struct tt_mpi_caller {
    const void *address;
    bool by_pmpi_name;
};

/* As TELLTALE_WRAPPER_CODE, for the two thirds of the wrappers that most programs never reach. */
#define TT_SELDOM_USED_CODE __attribute__((section("tt_seldom_used")))

/* Stands in for a function that the process's library lacks. */
static inline int tt_mpi_missing(void)
{
    return MPI_ERR_OTHER;
}

static __attribute__((noinline, cold, unused)) void *tt_mpi_resolve(void **kept, const char *name,
                                                                    const void *caller)
{
    void *next = telltale_resolve(&(struct telltale_symbol){.name = name}, caller);
    TELLTALE_STORE_RELAXED(*kept, next);
    return next ? next : (void *)tt_mpi_missing;
}

/* As telltale_next. Hundreds of telltale_symbol would each need relocating in every process. */
TELLTALE_INLINE void *tt_mpi_next(void **kept, const char *name, const void *caller)
{
    void *next = TELLTALE_LOAD_RELAXED(*kept);
    return TELLTALE_UNLIKELY(!next) ? tt_mpi_resolve(kept, name, caller) : next;
}

/* The fields that these two read are part of each library's binary interface. */
#if defined(OPEN_MPI)
static inline int64_t tt_status_bytes(const MPI_Status *status)
{
    return (int64_t)status->_ucount;
}

static inline bool tt_status_cancelled(const MPI_Status *status)
{
    return status->_cancelled;
}
#elif defined(MPICH_NUMVERSION)
static inline int64_t tt_status_bytes(const MPI_Status *status)
{
    return (int64_t)((uint32_t)status->count_hi_and_cancelled >> 1) << 32 |
           (uint32_t)status->count_lo;
}

static inline bool tt_status_cancelled(const MPI_Status *status)
{
    return status->count_hi_and_cancelled & 1;
}
#else
#error "Telltale needs Open MPI, MPICH, or a library that is derived from one of them."
#endif

/* The status to pass on: the application's, or `own` if it asked for none. */
static inline MPI_Status *tt_status_or(MPI_Status *status, MPI_Status *own)
{
    return status == MPI_STATUS_IGNORE ? own : status;
}

/* Spreads handles, which are small integers or aligned addresses, over the high bits. */
static inline uint64_t tt_hash_handle(tt_word handle)
{
    return handle * 0x9E3779B97F4A7C15U;
}

#endif
