EXTRA_LTLIBRARIES += modules/posix/libposix.la
modules_posix_libposix_la_CPPFLAGS = $(MODULE_CPPFLAGS)
modules_posix_libposix_la_SOURCES = \
	modules/posix/access.c modules/posix/access.h \
	modules/posix/asynchronous.c \
	modules/posix/call.c modules/posix/call.h \
	modules/posix/copies.c \
	modules/posix/counters.h \
	modules/posix/descriptors.c \
	modules/posix/maps.c \
	modules/posix/module.c \
	modules/posix/on_descriptors.c \
	modules/posix/on_paths.c \
	modules/posix/opens.c \
	modules/posix/transfers.c
