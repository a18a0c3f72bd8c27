EXTRA_LTLIBRARIES += modules/hw/libhw.la
modules_hw_libhw_la_CPPFLAGS = $(MODULE_CPPFLAGS)
modules_hw_libhw_la_SOURCES = \
	modules/hw/events.c \
	modules/hw/events.h \
	modules/hw/figures.c \
	modules/hw/figures.h \
	modules/hw/module.c \
	modules/hw/papi_events.c \
	modules/hw/papi_library.c \
	modules/hw/papi_library.h \
	modules/hw/perf_events.c \
	modules/hw/records.c \
	modules/hw/records.h \
	modules/hw/selection.c \
	modules/hw/selection.h
