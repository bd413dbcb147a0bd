# Linked into staprun, and installed to be compiled for each kernel.
CORE_FILES = \
	runtime/core/backtrack.c \
	runtime/core/buckets.c \
	runtime/core/bytes.c \
	runtime/core/bytes.h \
	runtime/core/container.h \
	runtime/core/context.c \
	runtime/core/date.c \
	runtime/core/decimal.c \
	runtime/core/entry.h \
	runtime/core/errno.c \
	runtime/core/error.c \
	runtime/core/error.h \
	runtime/core/export.c \
	runtime/core/filter.c \
	runtime/core/filter.h \
	runtime/core/filter_run.c \
	runtime/core/frame.c \
	runtime/core/frame.h \
	runtime/core/freeze.c \
	runtime/core/freeze.h \
	runtime/core/histogram.c \
	runtime/core/import.c \
	runtime/core/key.c \
	runtime/core/key.h \
	runtime/core/library.c \
	runtime/core/match.c \
	runtime/core/matcher.h \
	runtime/core/number.c \
	runtime/core/number.h \
	runtime/core/put.h \
	runtime/core/python.h \
	runtime/core/real.c \
	runtime/core/real.h \
	runtime/core/row.h \
	runtime/core/rows.h \
	runtime/core/scan.h \
	runtime/core/setup.h \
	runtime/core/search.c \
	runtime/core/sort.c \
	runtime/core/sort.h \
	runtime/core/stat.c \
	runtime/core/stat.h \
	runtime/core/state.h \
	runtime/core/strings.c \
	runtime/core/syscall_names.c \
	runtime/core/syscall_names.h \
	runtime/core/table.c \
	runtime/core/text.c \
	runtime/core/token.c \
	runtime/core/token.h \
	runtime/core/unicode.c \
	runtime/core/unicode.h \
	runtime/core/value.c \
	runtime/core/value.h \
	runtime/core/walk.c \
	runtime/core/wide.c \
	runtime/core/wide.h

libcore_a_SOURCES += $(CORE_FILES) runtime/user/go_table.c runtime/user/go_table.h \
	runtime/user/merge.c runtime/user/merge.h runtime/user/proc.c runtime/user/proc.h \
	runtime/user/section.h
nobase_dist_pkgdata_DATA += $(CORE_FILES)

include runtime/core/tests.mk
