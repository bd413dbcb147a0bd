libtranslator_a_SOURCES += \
	translator/arch/convention.h \
	translator/arch/instruction.h \
	translator/arch/provenance.c \
	translator/arch/provenance.h
