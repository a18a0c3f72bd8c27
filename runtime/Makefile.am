# The runtime. It links only the C library, and is never unloaded. Each page that it touches costs
# every process on a node, so the small variables lie together, and the core's code does too. The
# empty _fini lies far from it, and goes uncalled.
# Packed relocations would save a little more, but stop every program in a container whose glibc
# is older than 2.36.
lib_LTLIBRARIES += libtelltale.la
EXTRA_DIST += runtime/exports.map
libtelltale_la_CPPFLAGS = $(AM_CPPFLAGS) $(MPI_CPPFLAGS)
libtelltale_la_LDFLAGS = -version-info 0:0:0 -Wl,--no-undefined -Wl,--as-needed -Wl,-z,nodelete \
	-Wl,-z,now -Wl,--sort-section=alignment -Wl,-fini=tt_none \
	-Wl,-Bsymbolic-functions -Wl,--version-script=$(srcdir)/runtime/exports.map
libtelltale_la_LIBADD = logutils/format/libwriting.la $(MODULE_LIBRARIES)
EXTRA_libtelltale_la_DEPENDENCIES = $(MODULE_LIBRARIES) runtime/exports.map
libtelltale_la_SOURCES = \
	runtime/address_sanitizer.c \
	runtime/arena.c \
	runtime/arena.h \
	runtime/budget.c \
	runtime/budget.h \
	runtime/calls.c \
	runtime/calls.h \
	runtime/clock.c \
	runtime/clock.h \
	runtime/crc32.c \
	runtime/exec_hooks.c \
	runtime/exec_hooks.h \
	runtime/gaps.c \
	runtime/gaps.h \
	runtime/hooks.c \
	runtime/hooks.h \
	runtime/identity.c \
	runtime/identity.h \
	runtime/launcher.c \
	runtime/launcher.h \
	runtime/lifecycle.c \
	runtime/lifecycle.h \
	runtime/loaded_objects.c \
	runtime/loaded_objects.h \
	runtime/lock.c \
	runtime/lock.h \
	runtime/mpi_functions.c \
	runtime/mpi_functions.h \
	runtime/plugins.c \
	runtime/plugins.h \
	runtime/process_hooks.c \
	runtime/records.c \
	runtime/records.h \
	runtime/refresh.c \
	runtime/refresh.h \
	runtime/registry.c \
	runtime/registry.h \
	runtime/sanitizers.c \
	runtime/sanitizers.h \
	runtime/scheduler.c \
	runtime/scheduler.h \
	runtime/seccomp_filter.c \
	runtime/seccomp_filter.h \
	runtime/seccomp_hooks.c \
	runtime/selection.c \
	runtime/selection.h \
	runtime/signals.c \
	runtime/signals.h \
	runtime/spool_file.c \
	runtime/spool_file.h \
	runtime/static/linked.h \
	runtime/symbols.c \
	runtime/symbols.h \
	runtime/syscall.S \
	runtime/system.c \
	runtime/system.h \
	runtime/system_calls.c \
	runtime/system_calls.h \
	runtime/threads.c \
	runtime/threads.h \
	runtime/valgrind.c \
	runtime/valgrind.h \
	runtime/vfork.S
