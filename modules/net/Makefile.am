EXTRA_LTLIBRARIES += modules/net/libnet.la
modules_net_libnet_la_CPPFLAGS = $(MODULE_CPPFLAGS)
modules_net_libnet_la_SOURCES = \
	modules/net/ethernet.c \
	modules/net/fabric.h \
	modules/net/module.c \
	modules/net/port.c \
	modules/net/port.h \
	modules/net/rdma.c \
	modules/net/slingshot.c
