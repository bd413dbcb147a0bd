libtranslator_a_SOURCES += \
	translator/variables/containers.c \
	translator/variables/copies.c \
	translator/variables/entry.c \
	translator/variables/enums.c \
	translator/variables/fields.c \
	translator/variables/fields.h \
	translator/variables/flow.c \
	translator/variables/globals.c \
	translator/variables/members.c \
	translator/variables/operators.c \
	translator/variables/pretty.c \
	translator/variables/real.c \
	translator/variables/reduce.c \
	translator/variables/reduce.h \
	translator/variables/reduction.h \
	translator/variables/site.c \
	translator/variables/static_members.c \
	translator/variables/variables.c
