telltale_CPPFLAGS += $(DW_CFLAGS)
telltale_LDADD += $(DW_LIBS)

telltale_SOURCES += \
	logutils/views/compare.c \
	logutils/views/compare.h \
	logutils/views/compare_changes.c \
	logutils/views/compare_scaling.c \
	logutils/views/deeper/clock_fit.c \
	logutils/views/deeper/clocks.c \
	logutils/views/deeper/clocks.h \
	logutils/views/deeper/peers.c \
	logutils/views/deeper/region_tree.c \
	logutils/views/deeper/region_tree.h \
	logutils/views/deeper/regions.c \
	logutils/views/deeper/sync.c \
	logutils/views/deeper/trace.c \
	logutils/views/deeper/trace.h \
	logutils/views/deeper/views.h \
	logutils/views/heatmap_grid.c \
	logutils/views/heatmap_grid.h \
	logutils/views/histogram.c \
	logutils/views/histogram.h \
	logutils/views/item_view.c \
	logutils/views/item_view.h \
	logutils/views/items.c \
	logutils/views/items.h \
	logutils/views/other_tables.c \
	logutils/views/other_tables.h \
	logutils/views/paths/binary.c \
	logutils/views/paths/binary.h \
	logutils/views/paths/compare.c \
	logutils/views/paths/flame_graph.c \
	logutils/views/paths/flame_graph.h \
	logutils/views/paths/sections.c \
	logutils/views/paths/symbols.c \
	logutils/views/paths/symbols.h \
	logutils/views/paths/tree.c \
	logutils/views/paths/tree.h \
	logutils/views/peaks.h \
	logutils/views/ranks.c \
	logutils/views/ranks.h \
	logutils/views/report.c \
	logutils/views/report.h \
	logutils/views/report_balance.c \
	logutils/views/report_calls.c \
	logutils/views/report_machine.c \
	logutils/views/report_timeline.c \
	logutils/views/subject.c \
	logutils/views/subject.h \
	logutils/views/summary.c \
	logutils/views/summary.h \
	logutils/views/summary_job.c \
	logutils/views/summary_machine.c \
	logutils/views/summary_steps.c \
	logutils/views/summary_time.c
