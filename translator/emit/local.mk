libtranslator_a_SOURCES += \
	translator/emit/attach.c \
	translator/emit/attach.h \
	translator/emit/code.c \
	translator/emit/embedded.c \
	translator/emit/emit.h \
	translator/emit/events.c \
	translator/emit/events.h \
	translator/emit/expr.c \
	translator/emit/fold.c \
	translator/emit/format.c \
	translator/emit/function.c \
	translator/emit/handler.c \
	translator/emit/loop.c \
	translator/emit/operation.c \
	translator/emit/pack.c \
	translator/emit/program.c \
	translator/emit/settings.c \
	translator/emit/statistic.c \
	translator/emit/stmt.c \
	translator/emit/tables.c \
	translator/emit/value.c \
	translator/emit/variable.c
