libtranslator_a_SOURCES += \
	translator/lower/builder.c \
	translator/lower/expr.c \
	translator/lower/filters.c \
	translator/lower/fold.c \
	translator/lower/format.c \
	translator/lower/function.c \
	translator/lower/handler.c \
	translator/lower/loop.c \
	translator/lower/lower.h \
	translator/lower/match.c \
	translator/lower/program.c \
	translator/lower/service.c \
	translator/lower/settings.c \
	translator/lower/statistic.c \
	translator/lower/stmt.c \
	translator/lower/value.c \
	translator/lower/variable.c
