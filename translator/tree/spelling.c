#include "translator/tree/spelling.h"
#include "translator/tree/ast.h"

#include <string.h>

const char *const op_spellings[] = {
	[OP_NONE] = "",
	[OP_ADD] = "+",
	[OP_SUBTRACT] = "-",
	[OP_MULTIPLY] = "*",
	[OP_DIVIDE] = "/",
	[OP_REMAINDER] = "%",
	[OP_SHIFT_LEFT] = "<<",
	[OP_SHIFT_RIGHT] = ">>",
	[OP_SHIFT_RIGHT_UNSIGNED] = ">>>",
	[OP_BIT_AND] = "&",
	[OP_BIT_OR] = "|",
	[OP_BIT_XOR] = "^",
	[OP_CONCAT] = ".",
	[OP_EQUAL] = "==",
	[OP_NOT_EQUAL] = "!=",
	[OP_LESS] = "<",
	[OP_LESS_EQUAL] = "<=",
	[OP_GREATER] = ">",
	[OP_GREATER_EQUAL] = ">=",
	[OP_AND] = "&&",
	[OP_OR] = "||",
	[OP_PLUS] = "+",
	[OP_NEGATE] = "-",
	[OP_NOT] = "!",
	[OP_COMPLEMENT] = "~",
	NULL,
};

const char *const type_spellings[] = { "unknown", "void", "long", "string", "stats", NULL };

const char *const extractor_spellings[] = {
	"count", "sum", "min", "max", "avg", "variance", "percentile", NULL,
};

int spelling_find(const char *const *table, const char *word)
{
	for (int i = 0; table[i]; i++)
		if (!strcmp(table[i], word))
			return i;
	return -1;
}
