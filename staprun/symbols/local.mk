SYMBOLS_FILES = \
	staprun/symbols/advice.c \
	staprun/symbols/advice.h \
	staprun/symbols/catalog.c \
	staprun/symbols/catalog.h \
	staprun/symbols/expand.c \
	staprun/symbols/names.c \
	staprun/symbols/names.h \
	staprun/symbols/pending.c \
	staprun/symbols/pending.h \
	staprun/symbols/stack.c \
	staprun/symbols/stack.h \
	staprun/symbols/sweep.c \
	staprun/symbols/sweep.h \
	staprun/symbols/binary/binary.c \
	staprun/symbols/binary/binary.h \
	staprun/symbols/binary/debug_file.c \
	staprun/symbols/binary/debug_file.h \
	staprun/symbols/binary/download.c \
	staprun/symbols/binary/download.h \
	staprun/symbols/binary/jit.c \
	staprun/symbols/binary/jit.h \
	staprun/symbols/binary/jit_files.c \
	staprun/symbols/binary/jit_files.h \
	staprun/symbols/binary/layout.c \
	staprun/symbols/binary/layout.h \
	staprun/symbols/binary/object.c \
	staprun/symbols/binary/object.h \
	staprun/symbols/binary/plt.c \
	staprun/symbols/binary/source.c \
	staprun/symbols/binary/source.h \
	staprun/symbols/binary/symtab.c \
	staprun/symbols/binary/symtab.h \
	staprun/symbols/common/lexicon.c \
	staprun/symbols/common/lexicon.h \
	staprun/symbols/common/quota.c \
	staprun/symbols/common/quota.h \
	staprun/symbols/common/sideband.c \
	staprun/symbols/common/sideband.h \
	staprun/symbols/kernel/kallsyms.c \
	staprun/symbols/kernel/kallsyms.h \
	staprun/symbols/kernel/lines.c \
	staprun/symbols/kernel/lines.h \
	staprun/symbols/kernel/tenancy.c \
	staprun/symbols/kernel/tenancy.h \
	staprun/symbols/kernel/tenants.c \
	staprun/symbols/kernel/tenants.h \
	staprun/symbols/language/java.c \
	staprun/symbols/language/language.c \
	staprun/symbols/language/language.h \
	staprun/symbols/language/node.c \
	staprun/symbols/language/python.c \
	staprun/symbols/process/heap.c \
	staprun/symbols/process/heap.h \
	staprun/symbols/process/numbers.c \
	staprun/symbols/process/numbers.h \
	staprun/symbols/process/process.h \
	staprun/symbols/process/spaces.c \
	staprun/symbols/process/spaces.h \
	staprun/symbols/process/spaces_end.c \
	staprun/symbols/process/tracker.c \
	staprun/symbols/process/tracker.h \
	staprun/symbols/unwind/codes.c \
	staprun/symbols/unwind/codes.h \
	staprun/symbols/unwind/go.c \
	staprun/symbols/unwind/go.h \
	staprun/symbols/unwind/snapshots.c \
	staprun/symbols/unwind/snapshots.h \
	staprun/symbols/unwind/spot.c \
	staprun/symbols/unwind/spot.h \
	staprun/symbols/unwind/unwind.c \
	staprun/symbols/unwind/weave.c \
	staprun/symbols/unwind/weave.h \
	staprun/symbols/unwind/unwind.h
staprun_staprun_SOURCES += $(SYMBOLS_FILES)
staprun_staprun_LDADD += $(IBERTY_LIBS) $(ZYDIS_LIBS)

SYMBOLS_TEST_FILES = $(SYMBOLS_FILES) $(CONTAINER_FILES) $(STAPRUN_ARCH_FILES) \
	runtime/user/context.c \
	$(USER_MEMORY_FILES) \
	runtime/user/task.c \
	staprun/base/message.c \
	staprun/base/buffer.c
SYMBOLS_TEST_LIBS = libcore.a $(ELFUTILS_LIBS) $(IBERTY_LIBS) $(JSON_C_LIBS) $(ZYDIS_LIBS) \
	$(ZLIB_LIBS) -lpthread

check_PROGRAMS += testsuite/unit/kernel-names
testsuite_unit_kernel_names_SOURCES = $(SYMBOLS_TEST_FILES) testsuite/unit/kernel-names.c
testsuite_unit_kernel_names_LDADD = $(SYMBOLS_TEST_LIBS)
