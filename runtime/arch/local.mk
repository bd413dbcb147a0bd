nobase_dist_pkgdata_DATA += \
	runtime/arch/x86_64/feature/thread_fpu.c \
	runtime/arch/x86_64/kernel.c \
	runtime/arch/x86_64/machine/compat.h \
	runtime/arch/x86_64/machine/cpu.h \
	runtime/arch/x86_64/machine/cycles.h \
	runtime/arch/x86_64/machine/facts.h \
	runtime/arch/x86_64/machine/kernel.h \
	runtime/arch/x86_64/machine/snapshot.h \
	runtime/arch/x86_64/machine/syscall_table.h \
	runtime/arch/x86_64/registers.c \
	runtime/arch/x86_64/signal.c \
	runtime/arch/x86_64/syscall.c \
	runtime/arch/x86_64/thread.c \
	runtime/arch/x86_64/unwind.c \
	runtime/arch/x86_64/user.c \
	runtime/arch/x86_64/vector.c \
	runtime/arch/x86_64/vector.h
