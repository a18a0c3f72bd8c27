# What the modules that walk call stacks share. Each is a preload of its own with a private copy,
# and takes the runtime's functions from the runtime that is preloaded before it.
noinst_LTLIBRARIES += modules/stacks/libstacks.la
modules_stacks_libstacks_la_CPPFLAGS = $(AM_CPPFLAGS) $(UNWIND_CFLAGS)
modules_stacks_libstacks_la_LIBADD = modules/system/libsystem.la
modules_stacks_libstacks_la_SOURCES = \
	modules/stacks/frames.c \
	modules/stacks/frames.h \
	modules/stacks/loader_lock.c \
	modules/stacks/loader_lock.h \
	modules/stacks/ring.c \
	modules/stacks/ring.h \
	modules/stacks/threads.c \
	modules/stacks/threads.h \
	modules/stacks/unwinder.c \
	modules/stacks/unwinder.h

PRELOAD_LDFLAGS = -module -avoid-version -shared -Wl,--as-needed -Wl,-z,nodelete
