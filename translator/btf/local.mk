libtranslator_a_SOURCES += \
	translator/btf/btf.c \
	translator/btf/btf.h \
	translator/btf/table.c \
	translator/btf/table.h
