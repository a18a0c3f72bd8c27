# What the modules MPI and MPI-IO share.
noinst_LTLIBRARIES += modules/lib/mpi/libshared.la
libtelltale_la_LIBADD += modules/lib/mpi/libshared.la
modules_lib_mpi_libshared_la_CPPFLAGS = $(MODULE_CPPFLAGS)
modules_lib_mpi_libshared_la_SOURCES = \
	modules/lib/mpi/libraries.c \
	modules/lib/mpi/libraries.h \
	modules/lib/mpi/library.h \
	modules/lib/mpi/nested.c \
	modules/lib/mpi/nested.h \
	modules/lib/mpi/request_table.c \
	modules/lib/mpi/request_table.h
