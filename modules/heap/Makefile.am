lib_LTLIBRARIES += libtelltale-with-heap.la
libtelltale_with_heap_la_CPPFLAGS = $(AM_CPPFLAGS)
libtelltale_with_heap_la_LDFLAGS = $(PRELOAD_LDFLAGS)
libtelltale_with_heap_la_LIBADD = modules/lib/stacks/libstacks.la
libtelltale_with_heap_la_SOURCES = \
	modules/heap/addresses.c \
	modules/heap/addresses.h \
	modules/heap/blocks.c \
	modules/heap/blocks.h \
	modules/heap/heap.c \
	modules/heap/heap.h \
	modules/heap/load_event.c \
	modules/heap/load_event.h \
	modules/heap/lock.c \
	modules/heap/lock.h \
	modules/heap/sites.c \
	modules/heap/sites.h \
	modules/heap/wrappers.c
