libtranslator_a_SOURCES += \
	translator/arch/x86_64/convention.c \
	translator/arch/x86_64/convention_go.c \
	translator/arch/x86_64/decode.c \
	translator/arch/x86_64/decode.h \
	translator/arch/x86_64/instruction.c \
	translator/arch/x86_64/kernel.c \
	translator/arch/x86_64/linkage.c \
	translator/arch/x86_64/marker.c \
	translator/arch/x86_64/prologue.c \
	translator/arch/x86_64/registers.c \
	translator/arch/x86_64/results.c \
	translator/arch/x86_64/x86_64.c \
	translator/arch/x86_64/x86_64.h
