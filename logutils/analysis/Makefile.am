noinst_LTLIBRARIES += logutils/analysis/libanalysis.la
logutils_analysis_libanalysis_la_LIBADD = -lm
logutils_analysis_libanalysis_la_SOURCES = \
	logutils/analysis/findings.c \
	logutils/analysis/findings.h \
	logutils/analysis/human.c \
	logutils/analysis/human.h \
	logutils/analysis/layers.c \
	logutils/analysis/layers.h \
	logutils/analysis/lookup.c \
	logutils/analysis/lookup.h \
	logutils/analysis/profile.c \
	logutils/analysis/profile.h \
	logutils/analysis/resources.c \
	logutils/analysis/resources.h \
	logutils/analysis/rules.h \
	logutils/analysis/rules_io.c \
	logutils/analysis/rules_machine.c \
	logutils/analysis/rules_mpi.c
