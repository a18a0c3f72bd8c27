# The reader: a convenience library for the tools and tests, which also need its internal names,
# and the installed library, which exports only <telltale/log.h>.
lib_LTLIBRARIES += libtelltale-log.la
libtelltale_log_la_SOURCES =
libtelltale_log_la_LIBADD = logutils/reader/libreader.la
libtelltale_log_la_LDFLAGS = -version-info 1:0:1 -Wl,--no-undefined

noinst_LTLIBRARIES += logutils/reader/libreader.la
logutils_reader_libreader_la_LIBADD = logutils/format/libformat.la
logutils_reader_libreader_la_SOURCES = \
	logutils/reader/backend.h \
	logutils/reader/log.c \
	logutils/reader/native.c \
	logutils/reader/wrapped_sums.c \
	logutils/reader/wrapped_sums.h
