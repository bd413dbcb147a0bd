libtranslator_a_SOURCES += \
	translator/elf/binary.c \
	translator/elf/binary.h \
	translator/elf/debug_file.c \
	translator/elf/debug_file.h \
	translator/elf/kallsyms.c \
	translator/elf/symbols.c \
	translator/elf/symbols.h \
	translator/elf/tracing.c
