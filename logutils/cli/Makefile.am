bin_PROGRAMS += telltale
telltale_CPPFLAGS = $(AM_CPPFLAGS) $(installation_flags)
telltale_LDADD = logutils/analysis/libanalysis.la logutils/reader/libreader.la -lnettle
telltale_SOURCES = \
	logutils/cli/anonymize.c \
	logutils/cli/anonymize.h \
	logutils/cli/child.c \
	logutils/cli/child.h \
	logutils/cli/command.c \
	logutils/cli/command.h \
	logutils/cli/config.c \
	logutils/cli/convert.c \
	logutils/cli/darshan_total.c \
	logutils/cli/darshan_total.h \
	logutils/cli/dump.h \
	logutils/cli/dump_csv.c \
	logutils/cli/dump_darshan.c \
	logutils/cli/dump_header.c \
	logutils/cli/dump_json.c \
	logutils/cli/dump_text.c \
	logutils/cli/escape.c \
	logutils/cli/escape.h \
	logutils/cli/file_figures.c \
	logutils/cli/file_figures.h \
	logutils/cli/ingest.c \
	logutils/cli/installation.c \
	logutils/cli/installation.h \
	logutils/cli/known_modules.c \
	logutils/cli/known_modules.h \
	logutils/cli/launcher.c \
	logutils/cli/launcher.h \
	logutils/cli/log_copy.c \
	logutils/cli/log_copy.h \
	logutils/cli/log_choice.c \
	logutils/cli/log_choice.h \
	logutils/cli/log_tree.c \
	logutils/cli/log_tree.h \
	logutils/cli/logs.c \
	logutils/cli/logs.h \
	logutils/cli/main.c \
	logutils/cli/make_tree.c \
	logutils/cli/manual.c \
	logutils/cli/manual.h \
	logutils/cli/message.c \
	logutils/cli/message.h \
	logutils/cli/new_file.c \
	logutils/cli/new_file.h \
	logutils/cli/output.c \
	logutils/cli/output.h \
	logutils/cli/parse.c \
	logutils/cli/pseudonym.c \
	logutils/cli/pseudonym.h \
	logutils/cli/recover.c \
	logutils/cli/query.c \
	logutils/cli/reference.c \
	logutils/cli/reference.h \
	logutils/cli/run.c \
	logutils/cli/run_logs.c \
	logutils/cli/run_logs.h \
	logutils/cli/spool_users.c \
	logutils/cli/spool_users.h \
	logutils/cli/status.c \
	logutils/cli/site_report.c \
	logutils/cli/value.h \
	logutils/cli/verify.c \
	logutils/cli/vocabulary.c \
	logutils/cli/vocabulary.h

installation_flags = -DTT_BINDIR='"$(bindir)"' -DTT_LIBDIR='"$(libdir)"'
LINT_FLAGS += $(installation_flags)

# The manual's reference pages come from the tables in what was just built.
if !CROSS_COMPILING
reference_pages = logutils/cli/counters-reference.md logutils/cli/settings-reference.md
nodist_doc_DATA = $(reference_pages)
CLEANFILES += $(reference_pages)
$(reference_pages): telltale$(EXEEXT) $(lib_LTLIBRARIES)
	$(AM_V_GEN)TELLTALE_PLUGINS=: ./telltale config --markdown --`basename $@ -reference.md` >$@.new
	@mv $@.new $@

man_pages = logutils/cli/telltale.1 logutils/cli/telltale-parser.1
nodist_man1_MANS = $(man_pages)
CLEANFILES += $(man_pages)
logutils/cli/telltale.1: telltale$(EXEEXT)
	$(AM_V_GEN)./telltale --man >$@.new && mv $@.new $@
logutils/cli/telltale-parser.1: logutils/cli/telltale.1
	$(AM_V_GEN)echo .so man1/telltale.1 >$@
endif
