! An attribute's destructor that reduces three integers.
subroutine destroy(comm, key, value, extra, error)
    use mpi
    integer :: comm, key, error, given(3), got(3)
    integer(kind=MPI_ADDRESS_KIND) :: value, extra
    given = 1
    call MPI_Allreduce(given, got, 3, MPI_INTEGER, MPI_SUM, MPI_COMM_WORLD, error)
end subroutine

program callback
    use mpi
    external destroy
    integer :: comm, key, error
    integer(kind=MPI_ADDRESS_KIND) :: nothing = 0
    call MPI_Init(error)
    call MPI_Comm_dup(MPI_COMM_WORLD, comm, error)
    call MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, destroy, key, nothing, error)
    call MPI_Comm_set_attr(comm, key, nothing, error)
    call MPI_Comm_free(comm, error)
    call MPI_Finalize(error)
end program
