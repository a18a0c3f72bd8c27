telltale_SOURCES += \
	logutils/config/config.c \
	logutils/config/known_modules.c \
	logutils/config/known_modules.h \
	logutils/config/manual.c \
	logutils/config/manual.h \
	logutils/config/reference.c \
	logutils/config/reference.h

# The manual's reference pages come from the tables in what was just built.
if !CROSS_COMPILING
reference_pages = logutils/config/counters-reference.md logutils/config/settings-reference.md
nodist_doc_DATA = $(reference_pages)
CLEANFILES += $(reference_pages)
$(reference_pages): telltale$(EXEEXT) $(lib_LTLIBRARIES)
	$(AM_V_GEN)TELLTALE_PLUGINS=: ./telltale config --markdown --`basename $@ -reference.md` >$@.new
	@mv $@.new $@

man_pages = logutils/config/telltale.1 logutils/config/telltale-parser.1
nodist_man1_MANS = $(man_pages)
CLEANFILES += $(man_pages)
logutils/config/telltale.1: telltale$(EXEEXT)
	$(AM_V_GEN)./telltale --man >$@.new && mv $@.new $@
logutils/config/telltale-parser.1: logutils/config/telltale.1
	$(AM_V_GEN)echo .so man1/telltale.1 >$@
endif
