# The stapstat command and its library. The command has the library's code linked in, and the
# shared library exports only the names that include/stapstat.h declares.
noinst_LTLIBRARIES = stapstat/libinternal.la
stapstat_libinternal_la_LIBADD = $(GLIB_LIBS)
stapstat_libinternal_la_SOURCES = \
	stapstat/bulk/bulk.h \
	stapstat/bulk/clocks.c \
	stapstat/bulk/from_module.c \
	stapstat/bulk/path.c \
	stapstat/bulk/from_proc.c \
	stapstat/bulk/stream.c \
	stapstat/lib/error.c \
	stapstat/lib/error.h \
	stapstat/lib/handle.h \
	stapstat/lib/module.c \
	stapstat/lib/module.h \
	stapstat/lib/places.c \
	stapstat/lib/places.h \
	stapstat/lib/procfs.c \
	stapstat/lib/procfs.h \
	stapstat/lib/script.c \
	stapstat/lib/script.h \
	stapstat/open/open.c \
	stapstat/stats/bcache.c \
	stapstat/stats/device.c \
	stapstat/stats/object.c \
	stapstat/stats/process.c \
	stapstat/stats/stats.h
nobase_dist_pkgdata_DATA += \
	stapstat/bulk/tasks.stp \
	stapstat/stats/caches.stp \
	stapstat/stats/objects.stp

lib_LTLIBRARIES = stapstat/libstapstat.la
stapstat_libstapstat_la_SOURCES =
stapstat_libstapstat_la_LIBADD = stapstat/libinternal.la
stapstat_libstapstat_la_LDFLAGS = -version-info 0:0:0 -export-symbols-regex '^stapstat_'
include_HEADERS += include/stapstat.h
pkgconfig_DATA = stapstat/stapstat.pc

bin_PROGRAMS += stapstat/stapstat
stapstat_stapstat_LDADD = stapstat/libinternal.la $(JSON_C_LIBS)
stapstat_stapstat_SOURCES = \
	stapstat/command/build.c \
	stapstat/command/command.c \
	stapstat/command/command.h \
	stapstat/command/get.c \
	stapstat/command/json.c \
	stapstat/command/json.h \
	stapstat/command/layout.c \
	stapstat/command/layout.h \
	stapstat/command/main.c \
	stapstat/command/plot.c \
	stapstat/command/query.c \
	stapstat/command/query.h \
	stapstat/command/report.c \
	stapstat/command/text.c \
	stapstat/command/text.h \
	staprun/chart/chart.c \
	staprun/chart/chart.h

BUILT_SOURCES += stapstat/lib/paths.h
CLEANFILES += stapstat/lib/paths.h stapstat/stapstat.pc
EXTRA_DIST += stapstat/stapstat.pc.in

stapstat/lib/paths.h: Makefile
	$(AM_V_GEN)$(MKDIR_P) $(@D) && printf '#define %s "%s"\n' BINDIR '$(bindir)' \
		BINDIR_FROM_LIBDIR "$$(realpath -m --relative-to='$(libdir)' '$(bindir)')" \
		PKGDATADIR_FROM_BINDIR "$$(realpath -m --relative-to='$(bindir)' '$(pkgdatadir)')" \
		STAP_NAME "$$(echo stap | sed '$(transform)')" \
		STAPRUN_NAME "$$(echo staprun | sed '$(transform)')" > $@

stapstat/stapstat.pc: stapstat/stapstat.pc.in Makefile
	$(AM_V_GEN)$(MKDIR_P) $(@D) && sed -e 's|[@]libdir@|$(libdir)|' \
		-e 's|[@]includedir@|$(includedir)|' -e 's|[@]version@|$(VERSION)|' $< > $@

dist_man_MANS += doc/stapstat.1 doc/stapstat.3

check_PROGRAMS += testsuite/unit/stapstat_library
testsuite_unit_stapstat_library_LDADD = stapstat/libinternal.la

EXTRA_PROGRAMS += bench/stapstat
bench_stapstat_LDADD = stapstat/libstapstat.la
bench_stapstat_LDFLAGS = -no-install
CLEANFILES += bench/stapstat
EXTRA_DIST += bench/stapstat.sh

bench-stapstat: all bench/stapstat
	@KERNELS='$(KERNELS)' $(srcdir)/bench/stapstat.sh

.PHONY: bench-stapstat

include stapstat/watch/local.mk
