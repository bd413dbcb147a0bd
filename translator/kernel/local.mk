libtranslator_a_SOURCES += \
	translator/kernel/kbuild.c \
	translator/kernel/kbuild.h \
	translator/kernel/kernel.c \
	translator/kernel/kernel.h \
	translator/kernel/snippet.c \
	translator/kernel/snippet.h
