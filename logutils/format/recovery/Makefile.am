# Making logs from spool files. The runtime needs only what it shares of the spool folder.
logutils_format_libwriting_la_SOURCES += \
	logutils/format/recovery/destination_link.c \
	logutils/format/recovery/destination_link.h \
	logutils/format/recovery/roll_file.c \
	logutils/format/recovery/roll_file.h \
	logutils/format/recovery/spool_folder.c \
	logutils/format/recovery/spool_folder.h \
	logutils/format/recovery/user_folders.c \
	logutils/format/recovery/user_folders.h

noinst_LTLIBRARIES += logutils/format/recovery/librecovery.la
logutils_format_recovery_librecovery_la_SOURCES = \
	logutils/format/recovery/carried_totals.c \
	logutils/format/recovery/carried_totals.h \
	logutils/format/recovery/collection.c \
	logutils/format/recovery/collection.h \
	logutils/format/recovery/earlier_log.c \
	logutils/format/recovery/earlier_log.h \
	logutils/format/recovery/folding.c \
	logutils/format/recovery/folding.h \
	logutils/format/recovery/join.c \
	logutils/format/recovery/join.h \
	logutils/format/recovery/launch_folder.c \
	logutils/format/recovery/launch_folder.h \
	logutils/format/recovery/log_lock.c \
	logutils/format/recovery/log_lock.h \
	logutils/format/recovery/log_merge.c \
	logutils/format/recovery/log_merge.h \
	logutils/format/recovery/log_stream.c \
	logutils/format/recovery/log_stream.h \
	logutils/format/recovery/node_part.c \
	logutils/format/recovery/node_part.h \
	logutils/format/recovery/packing.c \
	logutils/format/recovery/packing.h \
	logutils/format/recovery/piece.c \
	logutils/format/recovery/piece.h \
	logutils/format/recovery/process.c \
	logutils/format/recovery/process.h \
	logutils/format/recovery/recovery.c \
	logutils/format/recovery/recovery.h \
	logutils/format/recovery/rehearsal.c \
	logutils/format/recovery/rehearsal.h \
	logutils/format/recovery/revision.c \
	logutils/format/recovery/revision.h \
	logutils/format/recovery/roster.c \
	logutils/format/recovery/roster.h
