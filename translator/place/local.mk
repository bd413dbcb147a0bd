libtranslator_a_SOURCES += \
	translator/place/delay.c \
	translator/place/explain.c \
	translator/place/intervals.c \
	translator/place/layout.c \
	translator/place/memo.c \
	translator/place/names.c \
	translator/place/order.c \
	translator/place/place.c \
	translator/place/plan.h \
	translator/place/retry.c \
	translator/place/slice.c \
	translator/place/slice.h \
	translator/place/slice_split.c \
	translator/place/steps.c \
	translator/place/stripes.c \
	translator/place/sums.c \
	translator/place/survey.c \
	translator/place/tokens.c
