libtranslator_a_SOURCES += \
	translator/bytecode/bytecode.h \
	translator/bytecode/data.c \
	translator/bytecode/format.c \
	translator/bytecode/routine.c \
	translator/bytecode/script.c
