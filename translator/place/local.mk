libtranslator_a_SOURCES += \
	translator/place/explain.c \
	translator/place/layout.c \
	translator/place/names.c \
	translator/place/place.c \
	translator/place/retry.c \
	translator/place/plan.h \
	translator/place/stripes.c \
	translator/place/survey.c \
	translator/place/tokens.c
