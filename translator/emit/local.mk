libtranslator_a_SOURCES += \
	translator/emit/attach.c \
	translator/emit/attach.h \
	translator/emit/code.c \
	translator/emit/embedded.c \
	translator/emit/emit.h \
	translator/emit/filters.c \
	translator/emit/probes.c \
	translator/emit/program.c \
	translator/emit/routine.c \
	translator/emit/tables.c \
	translator/emit/text.c
