# For maint/lint: flags under which any source file compiles, whatever the working directory.
lint-flags: $(BUILT_SOURCES)
	@echo -std=gnu11 -D_GNU_SOURCE -DTELLTALE_BUILT_IN -include config.h -I$(abs_builddir) \
	    -I$(abs_srcdir) -I$(abs_srcdir)/include $(MPI_CPPFLAGS) $(LINT_FLAGS)

.PHONY: lint-flags
