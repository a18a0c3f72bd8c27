telltale_LDADD += -lnettle
telltale_SOURCES += \
	logutils/convert/anonymize.c \
	logutils/convert/anonymize.h \
	logutils/convert/convert.c \
	logutils/convert/log_copy.c \
	logutils/convert/log_copy.h \
	logutils/convert/pseudonym.c \
	logutils/convert/pseudonym.h
