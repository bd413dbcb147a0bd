libtranslator_a_SOURCES += \
	translator/call/call.h \
	translator/call/go.c \
	translator/call/parameters.c \
	translator/call/result.c
