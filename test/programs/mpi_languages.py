"""The calls that mpi_languages.F90 makes."""

from array import array

from mpi4py import MPI

world = MPI.COMM_WORLD
peer = 1 - world.rank
outgoing, incoming = array("d", [1] * 10), array("d", [0] * 10)

MPI.Request.Waitall([world.Irecv(incoming, peer), world.Isend([outgoing, 3, MPI.DOUBLE], peer)])
world.Sendrecv([outgoing, 5, MPI.DOUBLE], peer, 0, incoming, peer)
world.Allreduce(MPI.IN_PLACE, [outgoing, 4, MPI.DOUBLE])
world.Allgather(MPI.IN_PLACE, [incoming, 2, MPI.DOUBLE])
world.Barrier()

file = MPI.File.Open(world, "data", MPI.MODE_CREATE | MPI.MODE_WRONLY)
file.Write_at_all(48 * world.rank, [outgoing, 6, MPI.DOUBLE])
file.Close()
assert outgoing[0] == 2
