bin_PROGRAMS += telltale
telltale_SOURCES = \
	logutils/cli/command.c logutils/cli/command.h \
	logutils/cli/escape.c logutils/cli/escape.h \
	logutils/cli/main.c \
	logutils/cli/message.c logutils/cli/message.h \
	logutils/cli/output.c logutils/cli/output.h
telltale_LDADD =
