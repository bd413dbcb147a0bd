libtranslator_a_SOURCES += \
	translator/program/binding.c \
	translator/program/binding.h \
	translator/program/binding_thread.c \
	translator/program/extent.c \
	translator/program/extent.h \
	translator/program/go_layout.c \
	translator/program/libraries.c \
	translator/program/linkage.c \
	translator/program/linkage.h \
	translator/program/marker.c \
	translator/program/marker.h \
	translator/program/marker_arguments.c \
	translator/program/program.c \
	translator/program/program.h \
	translator/program/route.c \
	translator/program/route.h \
	translator/program/search.c \
	translator/program/spelling.c \
	translator/program/spelling.h \
	translator/program/variants.c
