lib_LTLIBRARIES += libtelltale-with-sample.la
libtelltale_with_sample_la_LDFLAGS = $(PRELOAD_LDFLAGS)
libtelltale_with_sample_la_LIBADD = modules/lib/stacks/libstacks.la
libtelltale_with_sample_la_SOURCES = \
	modules/sample/sample.c \
	modules/sample/signals.c \
	modules/sample/signals.h \
	modules/sample/triggers.c \
	modules/sample/triggers.h
