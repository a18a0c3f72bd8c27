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
