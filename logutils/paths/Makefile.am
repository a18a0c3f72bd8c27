telltale_CPPFLAGS += $(DW_CFLAGS)
telltale_LDADD += $(DW_LIBS)
telltale_SOURCES += \
	logutils/paths/binary.c \
	logutils/paths/binary.h \
	logutils/paths/compare.c \
	logutils/paths/flame_graph.c \
	logutils/paths/flame_graph.h \
	logutils/paths/paths.c \
	logutils/paths/sections.c \
	logutils/paths/symbols.c \
	logutils/paths/symbols.h \
	logutils/paths/tree.c \
	logutils/paths/tree.h
