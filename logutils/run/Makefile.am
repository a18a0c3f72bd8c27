telltale_SOURCES += \
	logutils/run/folder_check.c \
	logutils/run/folder_check.h \
	logutils/run/launcher.c \
	logutils/run/launcher.h \
	logutils/run/run.c \
	logutils/run/run_logs.c \
	logutils/run/run_logs.h \
	logutils/run/watch.c \
	logutils/run/watch.h
