# Darshan's format. Reading it is a backend of the reader library.
logutils_reader_libreader_la_LIBADD += -lbz2 -lm
logutils_reader_libreader_la_SOURCES += \
	logutils/darshan/apmpi.c \
	logutils/darshan/apmpi.h \
	logutils/darshan/apmpi_functions.c \
	logutils/darshan/apmpi_restated.c \
	logutils/darshan/backend.c \
	logutils/darshan/container.c \
	logutils/darshan/container.h \
	logutils/darshan/dxt.c \
	logutils/darshan/dxt.h \
	logutils/darshan/fixed.c \
	logutils/darshan/heatmap.c \
	logutils/darshan/heatmap.h \
	logutils/darshan/job.c \
	logutils/darshan/job.h \
	logutils/darshan/layout.c \
	logutils/darshan/layout.h \
	logutils/darshan/layouts_files.c \
	logutils/darshan/layouts_libraries.c \
	logutils/darshan/layouts_systems.c \
	logutils/darshan/lustre.c \
	logutils/darshan/lustre.h \
	logutils/darshan/modules.c \
	logutils/darshan/modules.h \
	logutils/darshan/names.c \
	logutils/darshan/names.h \
	logutils/darshan/reader.h \
	logutils/darshan/rows.h \
	logutils/darshan/run.c \
	logutils/darshan/stream.c \
	logutils/darshan/stream.h \
	logutils/darshan/sum_up.c \
	logutils/darshan/tables.c \
	logutils/darshan/tables.h \
	logutils/darshan/walk.c

# Only the command writes it.
telltale_SOURCES += $(darshan_writer_sources)
darshan_writer_sources = \
	logutils/darshan/scribe.c \
	logutils/darshan/scribe.h \
	logutils/darshan/write_apmpi.c \
	logutils/darshan/write_fixed.c \
	logutils/darshan/write_heatmap.c \
	logutils/darshan/write_job.c \
	logutils/darshan/write_lists.c \
	logutils/darshan/writer.c \
	logutils/darshan/writer.h

install-exec-hook: install-parser
install-parser:
	cd '$(DESTDIR)$(bindir)' && rm -f telltale-parser && $(LN_S) telltale$(EXEEXT) telltale-parser
uninstall-hook: uninstall-parser
uninstall-parser:
	rm -f '$(DESTDIR)$(bindir)/telltale-parser'
.PHONY: install-parser uninstall-parser
