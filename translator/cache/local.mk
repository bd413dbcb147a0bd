libtranslator_a_SOURCES += \
	translator/cache/cache.c \
	translator/cache/cache.h \
	translator/cache/root.c
