/* Which file each open MPI_File stands for. Any thread may use a handle, and none takes a lock. */
#ifndef TT_MPIIO_HANDLES_H
#define TT_MPIIO_HANDLES_H

#include "modules/lib/io/files.h"
#include "modules/lib/mpi/library.h"

void tt_handle_add(MPI_File handle, const struct tt_file *file);
/* NULL for a handle whose file is not recorded. */
const struct tt_file *tt_handle_file(MPI_File handle);
/* Do this before the close, after which another thread may be given the same handle. */
void tt_handle_remove(MPI_File handle);

#endif
