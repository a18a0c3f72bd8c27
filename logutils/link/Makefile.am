# The link flags, and the compiler wrapper that adds them.
link_flags = -DTT_RUNTIME_LIBS='"$(LIBS)"'
LINT_FLAGS += $(link_flags)
telltale_CPPFLAGS += $(link_flags)
telltale_SOURCES += logutils/link/flags.c logutils/link/flags.h

if WITH_MPI
wrapperdir = $(pkglibexecdir)/wrappers
pkglibexec_PROGRAMS = logutils/link/wrapper
logutils_link_wrapper_CPPFLAGS = $(AM_CPPFLAGS) $(link_flags) -DTT_BINDIR='"$(pkglibexecdir)"' \
	-DTT_LIBDIR='"$(libdir)"'
logutils_link_wrapper_LDADD =
logutils_link_wrapper_SOURCES = \
	logutils/cli/child.c \
	logutils/cli/escape.c \
	logutils/cli/installation.c \
	logutils/cli/message.c \
	logutils/cli/output.c \
	logutils/link/flags.c \
	logutils/link/request.c \
	logutils/link/request.h \
	logutils/link/wrapper.c

INSTALL_STEPS += wrappers
install-wrappers:
	$(MKDIR_P) '$(DESTDIR)$(wrapperdir)'
	for name in $(MPI_COMPILERS); do ln -sf ../wrapper '$(DESTDIR)$(wrapperdir)'/$$name || exit; done

uninstall-wrappers:
	for name in $(MPI_COMPILERS); do rm -f '$(DESTDIR)$(wrapperdir)'/$$name; done
endif
