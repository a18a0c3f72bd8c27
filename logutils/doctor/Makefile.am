doctor_flags = -DTT_PKGLIBEXECDIR='"$(pkglibexecdir)"'
LINT_FLAGS += $(doctor_flags)
telltale_CPPFLAGS += $(doctor_flags)
telltale_SOURCES += \
	logutils/doctor/doctor.c \
	logutils/doctor/doctor.h \
	logutils/doctor/elf_file.c \
	logutils/doctor/elf_file.h \
	logutils/doctor/folders.c \
	logutils/doctor/program.c \
	logutils/doctor/self_test.c

if WITH_MPI
pkglibexec_SCRIPTS = logutils/doctor/self-test
CLEANFILES += logutils/doctor/self-test
logutils/doctor/self-test: $(srcdir)/logutils/doctor/self_test_job.c
	$(AM_V_CC)$(MKDIR_P) $(@D) && $(MPICC) $(srcdir)/logutils/doctor/self_test_job.c -o $@
endif
EXTRA_DIST += logutils/doctor/self_test_job.c
