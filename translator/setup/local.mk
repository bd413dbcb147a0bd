libtranslator_a_SOURCES += \
	translator/setup/setup.c \
	translator/setup/setup.h
