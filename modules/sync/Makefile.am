EXTRA_LTLIBRARIES += modules/sync/libsync.la
modules_sync_libsync_la_CPPFLAGS = $(MODULE_CPPFLAGS)
modules_sync_libsync_la_SOURCES = \
	modules/sync/module.c
