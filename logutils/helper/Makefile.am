# The runtime's helper. It lies where the runtime can find it from its own path, also in the build.
helperdir = $(pkglibdir)
helper_PROGRAMS = telltale-helper
telltale_helper_LDADD = logutils/format/recovery/librecovery.la logutils/format/libformat.la
telltale_helper_SOURCES = logutils/helper/helper.c logutils/helper/request.h
