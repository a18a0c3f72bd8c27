#include "runtime/mpi/functions.h"

struct tt_mpi tt_mpi;

bool tt_mpi_find_functions(void)
{
    bool found = true;
#define FIND(name) found &= (tt_mpi.name = telltale_mpi_symbol("PMPI_" #name)) != NULL;
    TT_MPI_FILE_FUNCTIONS(FIND)
    tt_mpi.has_files = found;
    found = true;
    TT_MPI_FUNCTIONS(FIND)
    return found;
}
