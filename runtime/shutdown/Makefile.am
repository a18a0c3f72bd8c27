# The end of a run.
libtelltale_la_SOURCES += \
	runtime/shutdown/reduction.c \
	runtime/shutdown/reduction.h \
	runtime/shutdown/shutdown.c \
	runtime/shutdown/shutdown.h \
	runtime/shutdown/team.c \
	runtime/shutdown/team.h \
	runtime/shutdown/together.c \
	runtime/shutdown/together.h \
	runtime/shutdown/writers.c \
	runtime/shutdown/writers.h
