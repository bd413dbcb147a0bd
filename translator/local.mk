# What stap, and any test of its parts, links with.
TRANSLATOR_LIBS = libtranslator.a libcore.a $(GLIB_LIBS) $(ELFUTILS_LIBS) $(LIBBPF_LIBS) \
	$(LIBARCHIVE_LIBS) $(XXHASH_LIBS) $(ZYDIS_LIBS) $(IBERTY_LIBS)

libtranslator_a_SOURCES += \
	translator/ast.h \
	translator/driver/command_line.c \
	translator/driver/command_line.h \
	translator/driver/flags.c \
	translator/driver/flags.h \
	translator/driver/run.c \
	translator/driver/run.h \
	translator/options.c \
	translator/options.h \
	translator/passes.h \
	translator/remote/builds.c \
	translator/remote/fleet.h \
	translator/remote/host.c \
	translator/remote/relay.c \
	translator/remote/remote.c \
	translator/remote/remote.h \
	translator/remote/shell.c \
	translator/remote/signals.c \
	translator/remote/tables.c \
	translator/tree.c \
	translator/tree.h \
	translator/unit.c \
	translator/unit.h

bin_PROGRAMS += stap
dist_man_MANS += doc/stap.1
stap_SOURCES = translator/main.c
stap_LDADD = $(TRANSLATOR_LIBS)
stap_DEPENDENCIES = libtranslator.a libcore.a

BUILT_SOURCES += translator/driver/names.h
CLEANFILES += translator/driver/names.h

translator/driver/names.h: Makefile
	$(AM_V_GEN)$(MKDIR_P) translator/driver && \
	printf '#define %s "%s"\n' BINDIR '$(bindir)' \
		STAPRUN_NAME "$$(echo staprun | sed '$(transform)')" > $@
