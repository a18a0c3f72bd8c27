# Making logs from spool files.
logutils_format_libformat_la_SOURCES += \
	logutils/format/recovery/join.c \
	logutils/format/recovery/join.h \
	logutils/format/recovery/meeting.c \
	logutils/format/recovery/meeting.h \
	logutils/format/recovery/partial_log.c \
	logutils/format/recovery/partial_log.h \
	logutils/format/recovery/piece.c \
	logutils/format/recovery/piece.h \
	logutils/format/recovery/processes.c \
	logutils/format/recovery/processes.h \
	logutils/format/recovery/recovery.c \
	logutils/format/recovery/recovery.h \
	logutils/format/recovery/spool_folder.c \
	logutils/format/recovery/spool_folder.h
