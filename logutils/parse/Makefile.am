telltale_SOURCES += \
	logutils/parse/darshan_total.c \
	logutils/parse/darshan_total.h \
	logutils/parse/dump.h \
	logutils/parse/dump_csv.c \
	logutils/parse/dump_darshan.c \
	logutils/parse/dump_header.c \
	logutils/parse/dump_json.c \
	logutils/parse/dump_text.c \
	logutils/parse/file_figures.c \
	logutils/parse/file_figures.h \
	logutils/parse/parse.c
