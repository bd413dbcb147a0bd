libtranslator_a_SOURCES += \
	translator/dwarf/compiler.c \
	translator/dwarf/compiler.h \
	translator/dwarf/debug.c \
	translator/dwarf/debug.h \
	translator/dwarf/die.h \
	translator/dwarf/expression.c \
	translator/dwarf/frame.c \
	translator/dwarf/graph.c \
	translator/dwarf/graph.h \
	translator/dwarf/index.c \
	translator/dwarf/line_starts.c \
	translator/dwarf/llvm.c \
	translator/dwarf/passed.c \
	translator/dwarf/points.c \
	translator/dwarf/program_variables.c \
	translator/dwarf/register_use.c \
	translator/dwarf/register_use.h \
	translator/dwarf/shape.c \
	translator/dwarf/shape.h \
	translator/dwarf/shape_class.c \
	translator/dwarf/stale.c \
	translator/dwarf/statics.c \
	translator/dwarf/type_names.c \
	translator/dwarf/types.c \
	translator/dwarf/units.c \
	translator/dwarf/unused.c \
	translator/dwarf/variables.c
