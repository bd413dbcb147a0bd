libtranslator_a_SOURCES += \
	translator/setup/architectures.c \
	translator/setup/setup.c \
	translator/setup/setup.h
