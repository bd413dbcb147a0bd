libtranslator_a_SOURCES += \
	translator/call/call.h \
	translator/call/convention.c \
	translator/call/convention.h \
	translator/call/go.c \
	translator/call/parameters.c \
	translator/call/result.c
