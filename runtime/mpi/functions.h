/* The MPI functions and handles that the core itself uses, found in the process at run time. */
#ifndef TT_MPI_FUNCTIONS_H
#define TT_MPI_FUNCTIONS_H

#include <stdbool.h>

#include <telltale/mpi_library.h>

/* clang-format off */
#define TT_MPI_FUNCTIONS(X) \
    X(Comm_create) X(Comm_create_group) X(Comm_free) X(Comm_get_errhandler) X(Comm_get_parent) \
    X(Comm_group) X(Comm_rank) X(Comm_set_errhandler) X(Comm_size) X(Errhandler_free) X(Error_string) \
    X(Get_library_version) X(Group_free) X(Group_range_incl) X(Iallreduce) X(Ibarrier) \
    X(Iexscan) X(Info_create) X(Info_free) X(Info_set) X(Irecv) X(Isend) X(Query_thread) X(Test) \
    X(Cancel) X(Request_free) X(Comm_create_keyval) X(Comm_free_keyval) X(Comm_set_attr) X(Finalized)
/* A library may have been built without these. */
#define TT_MPI_FILE_FUNCTIONS(X) \
    X(File_close) X(File_delete) X(File_get_errhandler) X(File_open) X(File_set_errhandler) \
    X(File_write_at_all)
/* clang-format on */

#ifdef MPICH
#define TT_IS_MPICH true
#else
#define TT_IS_MPICH false
#endif

#define TT_MPI_POINTER(name) __typeof__(PMPI_##name) *(name);
extern struct tt_mpi {
    TT_MPI_FUNCTIONS(TT_MPI_POINTER)
    TT_MPI_FILE_FUNCTIONS(TT_MPI_POINTER)
    bool has_files;
} tt_mpi;

/* Returns whether all but the file functions were found. */
bool tt_mpi_find_functions(void);

#endif
