STAPRUN_ARCH_FILES = \
	staprun/arch/arch.h \
	staprun/arch/machine.c \
	staprun/arch/machine.h \
	staprun/arch/rule.h
if ARCH_X86_64
STAPRUN_ARCH_FILES += \
	staprun/arch/x86_64/code.c \
	staprun/arch/x86_64/frame.c \
	staprun/arch/x86_64/frame.h \
	staprun/arch/x86_64/rehearsal.c \
	staprun/arch/x86_64/signal.c \
	staprun/arch/x86_64/stub.c
endif
staprun_staprun_SOURCES += $(STAPRUN_ARCH_FILES)
