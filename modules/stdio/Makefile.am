EXTRA_LTLIBRARIES += modules/stdio/libstdio.la
modules_stdio_libstdio_la_CPPFLAGS = $(MODULE_CPPFLAGS)
modules_stdio_libstdio_la_SOURCES = \
	modules/stdio/call.h \
	modules/stdio/counters.h \
	modules/stdio/inlined.c \
	modules/stdio/module.c \
	modules/stdio/opens.c \
	modules/stdio/reads.c \
	modules/stdio/seeks.c \
	modules/stdio/streams.c \
	modules/stdio/writes.c
