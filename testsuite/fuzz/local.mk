# See doc/testing.md. The programs sit at the top of a build folder, where they find the tapsets.
FUZZ_TARGETS = script format regex records module filter saved
FUZZ_SECONDS = 60
# The C library's obstack.h adds to a null pointer in order to align.
FUZZ_CFLAGS = -O1 -gline-tables-only -fsanitize=fuzzer-no-link,address,undefined \
	-fno-sanitize-recover=all -fno-sanitize=pointer-overflow

EXTRA_PROGRAMS += fuzz-filter fuzz-format fuzz-module fuzz-records fuzz-regex fuzz-saved fuzz-script
FUZZ_CORE_LIBS = testsuite/unit/libcore_support.a libcore.a

fuzz_script_SOURCES = testsuite/fuzz/script.c testsuite/fuzz/translate.c testsuite/fuzz/fuzz.h
fuzz_script_LDFLAGS = -fsanitize=fuzzer
fuzz_script_LDADD = $(TRANSLATOR_LIBS)
fuzz_script_DEPENDENCIES = libtranslator.a libcore.a

fuzz_format_SOURCES = testsuite/fuzz/format.c testsuite/fuzz/translate.c
fuzz_format_LDFLAGS = -fsanitize=fuzzer
fuzz_format_LDADD = testsuite/unit/libcore_support.a $(TRANSLATOR_LIBS)
fuzz_format_DEPENDENCIES = libtranslator.a $(FUZZ_CORE_LIBS)

fuzz_regex_SOURCES = testsuite/fuzz/regex.c
fuzz_regex_LDFLAGS = -fsanitize=fuzzer
fuzz_regex_LDADD = libtranslator.a $(FUZZ_CORE_LIBS) $(GLIB_LIBS) $(XXHASH_LIBS)

fuzz_records_SOURCES = testsuite/fuzz/records.c
fuzz_records_LDFLAGS = -fsanitize=fuzzer
fuzz_records_LDADD = $(FUZZ_CORE_LIBS)

fuzz_filter_SOURCES = testsuite/fuzz/filter.c
fuzz_filter_LDFLAGS = -fsanitize=fuzzer
fuzz_filter_LDADD = $(FUZZ_CORE_LIBS)

fuzz_module_SOURCES = testsuite/fuzz/module.c staprun/script/image.c staprun/link/module.c \
	staprun/base/message.c
fuzz_module_LDFLAGS = -fsanitize=fuzzer
fuzz_module_LDADD = $(ELFUTILS_LIBS) $(XXHASH_LIBS)

fuzz_saved_SOURCES = testsuite/fuzz/saved.c $(SAVED_READER_FILES) $(OUTPUT_FILES) \
	$(SYMBOLS_TEST_FILES)
nodist_fuzz_saved_SOURCES = staprun/output/pprof.pb-c.c
fuzz_saved_LDFLAGS = -fsanitize=fuzzer
fuzz_saved_LDADD = $(SYMBOLS_TEST_LIBS) $(OUTPUT_LIBS)

fuzz/Makefile:
	$(MKDIR_P) fuzz && cd fuzz && $(abs_srcdir)/configure -q CC=clang CFLAGS='$(FUZZ_CFLAGS)'

fuzz: fuzz/Makefile
	$(MAKE) -C fuzz $(BUILT_SOURCES)
	$(MAKE) -C fuzz $$(printf 'fuzz-%s ' $(FUZZ_TARGETS))
	$(srcdir)/testsuite/fuzz/run.sh $(FUZZ_SECONDS) $(FUZZ_TARGETS)

distclean-local:
	rm -rf fuzz

.PHONY: fuzz

EXTRA_DIST += testsuite/fuzz/run.sh
