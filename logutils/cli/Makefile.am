# The command's frame, and what its subcommands share.
bin_PROGRAMS += telltale
telltale_CPPFLAGS = $(AM_CPPFLAGS) $(installation_flags)
telltale_LDADD = logutils/analysis/libanalysis.la logutils/reader/libreader.la
telltale_SOURCES = \
	logutils/cli/child.c \
	logutils/cli/child.h \
	logutils/cli/command.c \
	logutils/cli/command.h \
	logutils/cli/dated_folders.c \
	logutils/cli/dated_folders.h \
	logutils/cli/escape.c \
	logutils/cli/escape.h \
	logutils/cli/ingest.c \
	logutils/cli/installation.c \
	logutils/cli/installation.h \
	logutils/cli/log_choice.c \
	logutils/cli/log_choice.h \
	logutils/cli/log_search.c \
	logutils/cli/log_search.h \
	logutils/cli/log_tree.c \
	logutils/cli/main.c \
	logutils/cli/message.c \
	logutils/cli/message.h \
	logutils/cli/new_file.c \
	logutils/cli/new_file.h \
	logutils/cli/output.c \
	logutils/cli/output.h \
	logutils/cli/query.c \
	logutils/cli/reading.c \
	logutils/cli/reading.h \
	logutils/cli/save.c \
	logutils/cli/save.h \
	logutils/cli/site_report.c \
	logutils/cli/value.h \
	logutils/cli/verify.c \
	logutils/cli/vocabulary.c \
	logutils/cli/vocabulary.h

installation_flags = -DTT_BINDIR='"$(bindir)"' -DTT_LIBDIR='"$(libdir)"'
LINT_FLAGS += $(installation_flags)
