telltale_SOURCES += \
	logutils/deeper/clock_fit.c \
	logutils/deeper/clocks.c \
	logutils/deeper/clocks.h \
	logutils/deeper/peers.c \
	logutils/deeper/region_tree.c \
	logutils/deeper/region_tree.h \
	logutils/deeper/regions.c \
	logutils/deeper/sync.c \
	logutils/deeper/trace.c \
	logutils/deeper/trace.h \
	logutils/deeper/trace_export.c \
	logutils/deeper/views.h
