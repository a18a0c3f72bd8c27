telltale_LDADD += logutils/format/recovery/librecovery.la logutils/format/libformat.la
telltale_SOURCES += \
	logutils/spool/recover.c \
	logutils/spool/spool_users.c \
	logutils/spool/spool_users.h \
	logutils/spool/status.c
