libtranslator_a_SOURCES += \
	translator/provider/families.c \
	translator/provider/function.c \
	translator/provider/kernel_code.c \
	translator/provider/kernel_code.h \
	translator/provider/kernel_site.c \
	translator/provider/kernel_site.h \
	translator/provider/mark.c \
	translator/provider/process.c \
	translator/provider/process.h \
	translator/provider/process_event.c \
	translator/provider/process_function.c \
	translator/provider/process_plt_x86_64.c \
	translator/provider/process_site.c \
	translator/provider/netfilter.c \
	translator/provider/perf.c \
	translator/provider/watchpoint.c \
	translator/provider/procfs.c \
	translator/provider/provider.c \
	translator/provider/provider.h \
	translator/provider/session.c \
	translator/provider/statement.c \
	translator/provider/syscall.c \
	translator/provider/syscall_aliases.c \
	translator/provider/syscall_table.c \
	translator/provider/syscall_table.h \
	translator/provider/timer.c \
	translator/provider/trace.c
