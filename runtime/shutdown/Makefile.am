# The end of a run.
shutdown_flags = -DTT_PKGLIBDIR='"$(pkglibdir)"'
LINT_FLAGS += $(shutdown_flags)
libtelltale_la_CPPFLAGS += $(shutdown_flags)
libtelltale_la_SOURCES += \
	runtime/shutdown/finalize.c \
	runtime/shutdown/finalize.h \
	runtime/shutdown/helper.c \
	runtime/shutdown/helper.h \
	runtime/shutdown/local_files.c \
	runtime/shutdown/local_files.h \
	runtime/shutdown/reduction.c \
	runtime/shutdown/reduction.h \
	runtime/shutdown/roll_call.c \
	runtime/shutdown/roll_call.h \
	runtime/shutdown/shutdown.c \
	runtime/shutdown/shutdown.h \
	runtime/shutdown/team.c \
	runtime/shutdown/team.h \
	runtime/shutdown/together.c \
	runtime/shutdown/together.h \
	runtime/shutdown/writers.c \
	runtime/shutdown/writers.h
