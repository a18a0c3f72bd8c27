EXTRA_LTLIBRARIES += modules/peers/libpeers.la
modules_peers_libpeers_la_CPPFLAGS = $(MODULE_CPPFLAGS)
modules_peers_libpeers_la_SOURCES = \
	modules/peers/module.c \
	modules/peers/world.c \
	modules/peers/world.h
