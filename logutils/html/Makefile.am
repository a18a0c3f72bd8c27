telltale_SOURCES += \
	logutils/html/axis.c \
	logutils/html/axis.h \
	logutils/html/bars.c \
	logutils/html/chart.h \
	logutils/html/heat_map.c \
	logutils/html/page.c \
	logutils/html/page.h \
	logutils/html/plot.c \
	logutils/html/style.c \
	logutils/html/style.h \
	logutils/html/table.c \
	logutils/html/table.h
