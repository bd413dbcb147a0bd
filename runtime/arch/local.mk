nobase_dist_pkgdata_DATA += \
	runtime/arch/x86_64/frame.c \
	runtime/arch/x86_64/machine/cpu.h \
	runtime/arch/x86_64/machine/syscall.h \
	runtime/arch/x86_64/machine/syscall_table.h \
	runtime/arch/x86_64/registers.c \
	runtime/arch/x86_64/shortcut.c \
	runtime/arch/x86_64/snapshot.c \
	runtime/arch/x86_64/snapshot_signal.c \
	runtime/arch/x86_64/stack.c \
	runtime/arch/x86_64/stack_room.c \
	runtime/arch/x86_64/thread.c \
	runtime/arch/x86_64/tripwire.c \
	runtime/arch/x86_64/user_machine.c \
	runtime/arch/x86_64/vector.c \
	runtime/arch/x86_64/vector.h
