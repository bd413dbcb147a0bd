libtranslator_a_SOURCES += \
	translator/lookup/headers.c \
	translator/lookup/headers.h \
	translator/lookup/sources.c \
	translator/lookup/sources.h
