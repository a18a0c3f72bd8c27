# The tarball gets all of test/ and maint/, less what a build in the source tree leaves there.
dist-hook: dist-tests-and-scripts
dist-tests-and-scripts:
	cd $(srcdir) && find test maint \( -name '.*' -o -name __pycache__ -o -name '*~' \
	    -o -name build-aux -o -path test/cache -o -path test/build.json -o -name '*_test' \
	    -o -name '*.o' -o -name '*.lo' -o -name '*.log' -o -name '*.trs' \) -prune -o -type f -print | \
	    tar -cf - -T - | (cd '$(abs_builddir)/$(distdir)' && tar -xf -)

# For maint/lint: flags under which any source file compiles, whatever the working directory.
lint-flags: $(BUILT_SOURCES)
	@echo -std=gnu11 -D_GNU_SOURCE -DTELLTALE_BUILT_IN -include config.h -I$(abs_builddir) \
	    -I$(abs_srcdir) -I$(abs_srcdir)/include $(MPI_CPPFLAGS) $(LINT_FLAGS)

.PHONY: dist-tests-and-scripts lint-flags
