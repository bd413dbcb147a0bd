libtranslator_a_SOURCES += \
	translator/base/arena.c \
	translator/base/arena.h \
	translator/base/array.c \
	translator/base/array.h \
	translator/base/numbering.c \
	translator/base/numbering.h \
	translator/base/options.c \
	translator/base/options.h \
	translator/base/pattern.c \
	translator/base/pattern.h
