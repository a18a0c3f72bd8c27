! The calls that mpi_languages.cc and mpi_languages.py also make, on two ranks.
! BINDING is 77 for mpif.h, 90 for the mpi module and 2008 for the mpi_f08 module.
program languages
#if BINDING == 2008
  use mpi_f08
  implicit none
  type(MPI_Request) :: requests(2)
  type(MPI_File) :: file
#else
#if BINDING == 90
  use mpi
  implicit none
#else
  implicit none
  include 'mpif.h'
#endif
  integer :: requests(2), file
#endif
  integer :: rank, error
  integer(kind=MPI_OFFSET_KIND) :: offset
  double precision, asynchronous :: outgoing(10), incoming(10)

  call MPI_Init(error)
  call MPI_Comm_rank(MPI_COMM_WORLD, rank, error)
  outgoing = 1
  call MPI_Irecv(incoming, 10, MPI_DOUBLE_PRECISION, 1 - rank, 0, MPI_COMM_WORLD, requests(1), error)
  call MPI_Isend(outgoing, 3, MPI_DOUBLE_PRECISION, 1 - rank, 0, MPI_COMM_WORLD, requests(2), error)
  call MPI_Waitall(2, requests, MPI_STATUSES_IGNORE, error)
  call MPI_Sendrecv(outgoing, 5, MPI_DOUBLE_PRECISION, 1 - rank, 0, incoming, 10, &
                    MPI_DOUBLE_PRECISION, 1 - rank, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE, error)
  call MPI_Allreduce(MPI_IN_PLACE, outgoing, 4, MPI_DOUBLE_PRECISION, MPI_SUM, MPI_COMM_WORLD, error)
  call MPI_Allgather(MPI_IN_PLACE, 99, MPI_DATATYPE_NULL, incoming, 2, MPI_DOUBLE_PRECISION, &
                     MPI_COMM_WORLD, error)
  call MPI_Barrier(MPI_COMM_WORLD, error)

  offset = 48 * rank
  call MPI_File_open(MPI_COMM_WORLD, 'data', MPI_MODE_CREATE + MPI_MODE_WRONLY, MPI_INFO_NULL, &
                     file, error)
  call MPI_File_write_at_all(file, offset, outgoing, 6, MPI_DOUBLE_PRECISION, MPI_STATUS_IGNORE, error)
  call MPI_File_close(file, error)
  call MPI_Finalize(error)
  if (nint(outgoing(1)) /= 2) error stop 'the sum is wrong'
end program languages
