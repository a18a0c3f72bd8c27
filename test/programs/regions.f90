! Regions in Fortran. The name that ends "step" has blanks after it.
program regions
  use mpi
  use telltale_annotate
  implicit none
  character(20) :: name = "step"
  integer :: i, error

  call MPI_Init(error)
  call telltale_begin("loop")
  do i = 1, 3
    call telltale_begin("step")
    call telltale_end(name)
  end do
  call telltale_end("loop")
  call MPI_Finalize(error)
end program
