check_LIBRARIES = testsuite/unit/libcore_support.a
testsuite_unit_libcore_support_a_SOURCES = \
	testsuite/lib/core_support.c testsuite/lib/core_support.h
CORE_TEST_LIBS = testsuite/unit/libcore_support.a libcore.a

check_PROGRAMS += \
	testsuite/unit/core_filter \
	testsuite/unit/core_freeze \
	testsuite/unit/core_merge \
	testsuite/unit/core_real \
	testsuite/unit/core_regex \
	testsuite/unit/core_table \
	testsuite/unit/core_table_kernel \
	testsuite/unit/core_text \
	testsuite/unit/core_words
testsuite_unit_core_filter_LDADD = $(CORE_TEST_LIBS)
testsuite_unit_core_merge_LDADD = $(CORE_TEST_LIBS)
testsuite_unit_core_real_LDADD = $(CORE_TEST_LIBS) -lm
testsuite_unit_core_regex_LDADD = libtranslator.a $(CORE_TEST_LIBS) $(GLIB_LIBS) $(XXHASH_LIBS)
testsuite_unit_core_table_LDADD = $(CORE_TEST_LIBS)
testsuite_unit_core_text_LDADD = $(CORE_TEST_LIBS)
testsuite_unit_core_words_LDADD = $(CORE_TEST_LIBS)

# The kernel half's variant of the core, on the host.
testsuite_unit_core_table_kernel_SOURCES = \
	testsuite/unit/core_table.c testsuite/lib/core_support.c $(CORE_FILES)
testsuite_unit_core_table_kernel_CPPFLAGS = $(AM_CPPFLAGS) -DTL_KERNEL
testsuite_unit_core_freeze_SOURCES = \
	testsuite/unit/core_freeze.c testsuite/lib/core_support.c $(CORE_FILES)
testsuite_unit_core_freeze_CPPFLAGS = $(AM_CPPFLAGS) -DTL_KERNEL
