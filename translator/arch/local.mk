libtranslator_a_SOURCES += \
	translator/arch/arch.h \
	translator/arch/instruction.h \
	translator/arch/provenance.c \
	translator/arch/provenance.h \
	translator/arch/registers.c \
	translator/arch/registers.h
