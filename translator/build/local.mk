libtranslator_a_SOURCES += \
	translator/build/exports.c \
	translator/build/exports.h \
	translator/build/halves.c \
	translator/build/halves.h \
	translator/build/module.c \
	translator/build/objfile.c \
	translator/build/objfile.h \
	translator/build/parts.c \
	translator/build/parts.h \
	translator/build/recipe.c \
	translator/build/recipe.h \
	translator/build/sign.c \
	translator/build/sign.h \
	translator/build/trial.c \
	translator/build/trial.h \
	translator/build/trim.c \
	translator/build/trim.h
