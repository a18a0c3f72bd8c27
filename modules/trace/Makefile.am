EXTRA_LTLIBRARIES += modules/trace/libtrace.la
modules_trace_libtrace_la_CPPFLAGS = $(MODULE_CPPFLAGS)
modules_trace_libtrace_la_SOURCES = \
	modules/trace/marks.c \
	modules/trace/marks.h \
	modules/trace/module.c
