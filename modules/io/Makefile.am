# What the POSIX, STDIO and MPI-IO modules share.
noinst_LTLIBRARIES += modules/io/libio.la
libtelltale_la_LIBADD += modules/io/libio.la
modules_io_libio_la_CPPFLAGS = $(MODULE_CPPFLAGS)
modules_io_libio_la_SOURCES = \
	modules/io/counters.h \
	modules/io/descriptors.c modules/io/descriptors.h \
	modules/io/exclusions.c modules/io/exclusions.h \
	modules/io/files.c modules/io/files.h \
	modules/io/gap.c modules/io/gap.h \
	modules/io/kernel.c modules/io/kernel.h \
	modules/io/libc.c modules/io/libc.h \
	modules/io/mounts.c modules/io/mounts.h \
	modules/io/path.c modules/io/path.h \
	modules/io/sizes.c modules/io/sizes.h \
	modules/io/states.c \
	modules/io/working_directory.c modules/io/working_directory.h
