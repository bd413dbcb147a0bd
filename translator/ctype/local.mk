libtranslator_a_SOURCES += \
	translator/ctype/ctype.c \
	translator/ctype/ctype.h \
	translator/ctype/members.c \
	translator/ctype/shape.h
