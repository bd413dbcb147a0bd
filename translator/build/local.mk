libtranslator_a_SOURCES += \
	translator/build/cache.c \
	translator/build/cache.h \
	translator/build/cache_root.c \
	translator/build/cache_root.h \
	translator/build/check.c \
	translator/build/check.h \
	translator/build/command.c \
	translator/build/command.h \
	translator/build/datadir.c \
	translator/build/exports.c \
	translator/build/exports.h \
	translator/build/files.c \
	translator/build/files.h \
	translator/build/halves.c \
	translator/build/halves.h \
	translator/build/image.c \
	translator/build/image.h \
	translator/build/kbuild.c \
	translator/build/kbuild.h \
	translator/build/kernel.c \
	translator/build/kernel.h \
	translator/build/module.c \
	translator/build/parts.c \
	translator/build/parts.h \
	translator/build/prune.c \
	translator/build/prune.h \
	translator/build/recipe.c \
	translator/build/recipe.h \
	translator/build/sign.c \
	translator/build/sign.h \
	translator/build/snippet.c \
	translator/build/snippet.h \
	translator/build/survey.c \
	translator/build/survey.h

BUILT_SOURCES += translator/build/paths.h tapline-srcdir
CLEANFILES += translator/build/paths.h tapline-srcdir

translator/build/paths.h: Makefile
	$(AM_V_GEN)$(MKDIR_P) translator/build && \
	printf '#define %s "%s"\n' PKGDATADIR '$(pkgdatadir)' PKGDATADIR_FROM_BINDIR \
		"$$(realpath -m --relative-to='$(bindir)' '$(pkgdatadir)')" > $@

# Tells a program that is run from the build folder where the runtime and the tapsets are.
tapline-srcdir: Makefile
	$(AM_V_GEN)echo '$(abs_srcdir)' > $@
