# What the modules that read the kernel's counters share.
noinst_LTLIBRARIES += modules/system/libsystem.la
libtelltale_la_LIBADD += modules/system/libsystem.la
modules_system_libsystem_la_CPPFLAGS = $(MODULE_CPPFLAGS)
modules_system_libsystem_la_SOURCES = \
	modules/system/counters.h \
	modules/system/descriptors.c \
	modules/system/descriptors.h \
	modules/system/files.c \
	modules/system/files.h \
	modules/system/meter.c \
	modules/system/meter.h \
	modules/system/perf.c \
	modules/system/perf.h
