libtranslator_a_SOURCES += \
	translator/os/command.c \
	translator/os/command.h \
	translator/os/datadir.c \
	translator/os/files.c \
	translator/os/files.h

BUILT_SOURCES += translator/os/paths.h tapline-srcdir
CLEANFILES += translator/os/paths.h tapline-srcdir

translator/os/paths.h: Makefile
	$(AM_V_GEN)$(MKDIR_P) translator/os && \
	printf '#define %s "%s"\n' PKGDATADIR '$(pkgdatadir)' PKGDATADIR_FROM_BINDIR \
		"$$(realpath -m --relative-to='$(bindir)' '$(pkgdatadir)')" > $@

# Tells a program that is run from the build folder where the runtime and the tapsets are.
tapline-srcdir: Makefile
	$(AM_V_GEN)echo '$(abs_srcdir)' > $@
