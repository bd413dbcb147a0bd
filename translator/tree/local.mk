libtranslator_a_SOURCES += \
	translator/tree/ast.h \
	translator/tree/bpftrace.c \
	translator/tree/bpftrace.h \
	translator/tree/calls.c \
	translator/tree/calls.h \
	translator/tree/diag.c \
	translator/tree/diag.h \
	translator/tree/known.c \
	translator/tree/known.h \
	translator/tree/operations.c \
	translator/tree/operations.h \
	translator/tree/position.c \
	translator/tree/print.c \
	translator/tree/print.h \
	translator/tree/print_expr.c \
	translator/tree/spelling.c \
	translator/tree/spelling.h \
	translator/tree/suggest.c \
	translator/tree/tree.c \
	translator/tree/tree.h \
	translator/tree/unit.h \
	translator/tree/use.c \
	translator/tree/use.h
