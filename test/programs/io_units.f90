! Writes and reads back 1,000 bytes of formatted text and 800,000 of an unformatted stream.
program io_units
  implicit none
  integer :: error, unit, i, number
  real(8), save :: values(100000) = 1

  call MPI_Init(error)
  open (newunit=unit, file='text', status='new')
  write (unit, '(i9)') (i, i=1, 100)
  close (unit)
  open (newunit=unit, file='text', action='read')
  read (unit, '(i9)') (number, i=1, 100)
  close (unit)

  open (newunit=unit, file='binary', access='stream', status='new')
  write (unit) values
  close (unit)
  open (newunit=unit, file='binary', access='stream', action='read')
  read (unit) values
  close (unit)
  call MPI_Finalize(error)
end program
