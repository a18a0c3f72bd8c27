# The one encoder, decoder and merger. The runtime has all but the reading of logs, which needs zlib.
noinst_LTLIBRARIES += logutils/format/libformat.la logutils/format/libwriting.la
logutils_format_libformat_la_LIBADD = logutils/format/libwriting.la -lz
logutils_format_libformat_la_SOURCES = \
	logutils/format/expand.c \
	logutils/format/familiar.c \
	logutils/format/familiar.h \
	logutils/format/log_reader.c \
	logutils/format/log_reader.h

format_flags = -DTT_SYSCONFDIR='"$(sysconfdir)"'
LINT_FLAGS += $(format_flags)
logutils_format_libwriting_la_CPPFLAGS = $(AM_CPPFLAGS) $(format_flags)
logutils_format_libwriting_la_SOURCES = \
	logutils/format/bytes.c \
	logutils/format/bytes.h \
	logutils/format/codec.c \
	logutils/format/codec.h \
	logutils/format/column.c \
	logutils/format/column.h \
	logutils/format/container.c \
	logutils/format/container.h \
	logutils/format/deflate.c \
	logutils/format/deflate.h \
	logutils/format/digest.c \
	logutils/format/digest.h \
	logutils/format/error.c \
	logutils/format/error.h \
	logutils/format/file_io.c \
	logutils/format/file_io.h \
	logutils/format/huffman.c \
	logutils/format/huffman.h \
	logutils/format/index.c \
	logutils/format/index.h \
	logutils/format/log_writer.c \
	logutils/format/log_writer.h \
	logutils/format/mark.h \
	logutils/format/merge.c \
	logutils/format/merge.h \
	logutils/format/merge_groups.c \
	logutils/format/merge_groups.h \
	logutils/format/place.c \
	logutils/format/place.h \
	logutils/format/plan.c \
	logutils/format/plan.h \
	logutils/format/pool.c \
	logutils/format/pool.h \
	logutils/format/record.c \
	logutils/format/rules.c \
	logutils/format/rules.h \
	logutils/format/run_tables.c \
	logutils/format/run_tables.h \
	logutils/format/schema.c \
	logutils/format/schema.h \
	logutils/format/section.h \
	logutils/format/section_read.c \
	logutils/format/section_write.c \
	logutils/format/set.c \
	logutils/format/set.h \
	logutils/format/setting_value.c \
	logutils/format/setting_value.h \
	logutils/format/settings.c \
	logutils/format/settings.h \
	logutils/format/settings_environment.c \
	logutils/format/settings_environment.h \
	logutils/format/settings_file.c \
	logutils/format/settings_file.h \
	logutils/format/settings_rule.c \
	logutils/format/settings_rule.h \
	logutils/format/settings_table.c \
	logutils/format/spool.c \
	logutils/format/spool.h \
	logutils/format/utf8.h \
	logutils/format/wide.c \
	logutils/format/wide.h \
	logutils/format/words.h
