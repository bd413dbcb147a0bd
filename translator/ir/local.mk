libtranslator_a_SOURCES += \
	translator/ir/ir.c \
	translator/ir/ir.h \
	translator/ir/print.c
