# One dependency graph; each folder lists its own files in a local.mk.
AM_CPPFLAGS = -D_GNU_SOURCE -I$(srcdir) -I$(srcdir)/runtime -I$(srcdir)/runtime/arch/$(host_cpu) \
	$(GLIB_CFLAGS) $(ELFUTILS_CFLAGS) \
	$(LIBBPF_CFLAGS) $(LIBARCHIVE_CFLAGS) $(JSON_C_CFLAGS) $(LIBEVENT_CFLAGS) $(PROTOBUF_C_CFLAGS) \
	$(XXHASH_CFLAGS)
AM_CFLAGS = -std=gnu11 -Wall -Wextra $(WERROR)
ARFLAGS = cr
ACLOCAL_AMFLAGS = -I build-aux

bin_PROGRAMS =
check_PROGRAMS =
EXTRA_PROGRAMS =
noinst_LIBRARIES = libtranslator.a libcore.a
libtranslator_a_SOURCES =
nodist_libtranslator_a_SOURCES =
libcore_a_SOURCES =
# Installed as source: stap compiles the runtime for each kernel, and reads the tapsets.
nobase_dist_pkgdata_DATA =
include_HEADERS = include/stapmark.h
dist_man_MANS =
BUILT_SOURCES =
CLEANFILES =
EXTRA_DIST = CONTRIBUTING.md NEWS README.md doc runtime/kernel/context/cut.pml \
	runtime/kernel/store/step.pml

include translator/local.mk
include driver/local.mk
include launch/local.mk
include remote/local.mk
include vm/local.mk
include runtime/abi/local.mk
include runtime/arch/local.mk
include runtime/core/local.mk
include runtime/kernel/local.mk
include runtime/protocol/local.mk
include staprun/local.mk
include stapstat/local.mk
include packaging/local.mk
include tapset/local.mk
include testsuite/local.mk
include examples/local.mk
include bench/local.mk
include testsuite/fuzz/local.mk
