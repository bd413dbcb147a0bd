libtranslator_a_SOURCES += \
	translator/image/image.c \
	translator/image/image.h \
	translator/image/image_debug.c \
	translator/image/image_debug.h \
	translator/image/module_index.c \
	translator/image/module_index.h \
	translator/image/tracepoints.c \
	translator/image/tracepoints.h
