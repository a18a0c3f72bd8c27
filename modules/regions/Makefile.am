EXTRA_LTLIBRARIES += modules/regions/libregions.la
modules_regions_libregions_la_CPPFLAGS = $(MODULE_CPPFLAGS)
modules_regions_libregions_la_SOURCES = \
	modules/regions/counts.c \
	modules/regions/counts.h \
	modules/regions/entries.c \
	modules/regions/module.c \
	modules/regions/paths.c \
	modules/regions/paths.h \
	modules/regions/tree.h
