telltale_CPPFLAGS += $(DW_CFLAGS)
telltale_LDADD += $(DW_LIBS)

telltale_SOURCES += \
	logutils/views/pages/compare.h \
	logutils/views/pages/changes.c \
	logutils/views/pages/scaling.c \
	logutils/views/trace/clock_fit.c \
	logutils/views/trace/clocks.c \
	logutils/views/trace/clocks.h \
	logutils/views/peers.c \
	logutils/views/regions/tree.c \
	logutils/views/regions/tree.h \
	logutils/views/regions/regions.c \
	logutils/views/sync.c \
	logutils/views/trace/trace.c \
	logutils/views/trace/trace.h \
	logutils/views/list.h \
	logutils/views/common/heatmap_grid.c \
	logutils/views/common/heatmap_grid.h \
	logutils/views/common/histogram.c \
	logutils/views/common/histogram.h \
	logutils/views/pages/item_view.c \
	logutils/views/pages/item_view.h \
	logutils/views/common/items.c \
	logutils/views/common/items.h \
	logutils/views/common/any_table.c \
	logutils/views/common/any_table.h \
	logutils/views/paths/binary.c \
	logutils/views/paths/binary.h \
	logutils/views/pages/path_items.c \
	logutils/views/paths/flame_graph.c \
	logutils/views/paths/flame_graph.h \
	logutils/views/paths/profile.c \
	logutils/views/paths/symbols.c \
	logutils/views/paths/symbols.h \
	logutils/views/paths/tree.c \
	logutils/views/paths/tree.h \
	logutils/views/machine/peaks.h \
	logutils/views/common/grid.c \
	logutils/views/common/grid.h \
	logutils/views/pages/report.c \
	logutils/views/pages/report.h \
	logutils/views/balance.c \
	logutils/views/files.c \
	logutils/views/machine/hw.c \
	logutils/views/timeline.c \
	logutils/views/common/subject.c \
	logutils/views/common/subject.h \
	logutils/views/pages/summary.c \
	logutils/views/pages/summary.h \
	logutils/views/pages/run.c \
	logutils/views/machine/proc.c \
	logutils/views/pages/steps.c \
	logutils/views/pages/time.c
