SYMBOLS_FILES = \
	staprun/symbols/array.h \
	staprun/symbols/binary.c \
	staprun/symbols/binary.h \
	staprun/symbols/debug_file.c \
	staprun/symbols/debug_file.h \
	staprun/symbols/download.c \
	staprun/symbols/download.h \
	staprun/symbols/expand.c \
	staprun/symbols/frames.c \
	staprun/symbols/frames.h \
	staprun/symbols/heap.c \
	staprun/symbols/heap.h \
	staprun/symbols/jit.c \
	staprun/symbols/kallsyms.c \
	staprun/symbols/kallsyms.h \
	staprun/symbols/layout.c \
	staprun/symbols/layout.h \
	staprun/symbols/lexicon.c \
	staprun/symbols/lexicon.h \
	staprun/symbols/machine.h \
	staprun/symbols/machine_x86_64.c \
	staprun/symbols/names.c \
	staprun/symbols/names.h \
	staprun/symbols/numbers.c \
	staprun/symbols/numbers.h \
	staprun/symbols/object.c \
	staprun/symbols/object.h \
	staprun/symbols/plt_x86_64.c \
	staprun/symbols/process.h \
	staprun/symbols/quota.c \
	staprun/symbols/quota.h \
	staprun/symbols/rule.h \
	staprun/symbols/rule_go.c \
	staprun/symbols/rule_x86_64.c \
	staprun/symbols/sideband.c \
	staprun/symbols/sideband.h \
	staprun/symbols/snapshots.c \
	staprun/symbols/snapshots.h \
	staprun/symbols/source.c \
	staprun/symbols/source.h \
	staprun/symbols/source_kernel.c \
	staprun/symbols/spaces.c \
	staprun/symbols/spaces.h \
	staprun/symbols/spaces_end.c \
	staprun/symbols/spot.c \
	staprun/symbols/spot.h \
	staprun/symbols/sweep.c \
	staprun/symbols/sweep.h \
	staprun/symbols/symtab.c \
	staprun/symbols/symtab.h \
	staprun/symbols/tenancy.c \
	staprun/symbols/tenancy.h \
	staprun/symbols/tenants.c \
	staprun/symbols/tenants.h \
	staprun/symbols/unwind.c \
	staprun/symbols/unwind.h \
	staprun/symbols/watch.c \
	staprun/symbols/watch.h
staprun_staprun_SOURCES += $(SYMBOLS_FILES)
staprun_staprun_LDADD += $(IBERTY_LIBS) $(ZYDIS_LIBS)

SYMBOLS_TEST_FILES = $(SYMBOLS_FILES) \
	runtime/user/context.c \
	$(USER_MEMORY_FILES) \
	runtime/user/task.c \
	staprun/message.c \
	staprun/output/buffer.c
SYMBOLS_TEST_LIBS = libcore.a $(ELFUTILS_LIBS) $(IBERTY_LIBS) $(ZYDIS_LIBS) $(ZLIB_LIBS) -lpthread

check_PROGRAMS += testsuite/unit/kernel-names
testsuite_unit_kernel_names_SOURCES = $(SYMBOLS_TEST_FILES) testsuite/unit/kernel-names.c
testsuite_unit_kernel_names_LDADD = $(SYMBOLS_TEST_LIBS)
