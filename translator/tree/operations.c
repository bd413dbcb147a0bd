#include "translator/tree/operations.h"

#include "translator/tree/ast.h"

#include <string.h>

enum {
	TRAIT_BOTH = 0
};

#define KIND(i, kind) TL_KIND_##kind,
#define NEED(i, need) | NEED_##need
#define TRAIT(i, trait) | TRAIT_##trait
#define NEEDS(...) TL_EACH(NEED, __VA_ARGS__)
#define TRAITS(...) TL_EACH(TRAIT, __VA_ARGS__)
#define SIGNATURE(kind, ...) \
	.result = TL_KIND_##kind, .parameters = { TL_EACH(KIND, __VA_ARGS__) TL_KIND_void }

/* One that makes a string can run out of room, and one that may fail keeps its message there. */
#define PRIMITIVE_NEEDS(list, kind)                                                        \
	((0 TRAITS list) & (TRAIT_FAILS | TRAIT_STATE) || TL_KIND_##kind == TL_KIND_string \
		 ? NEED_ERRORS | NEED_SCRATCH                                              \
		 : 0)

const struct operation operations[TL_OPERATIONS] = {
#define INFIX(word, symbol, type) { #word, #symbol, SIGNATURE(number, number, number) },
#define FORMULA(word, where, ...) { #word, .traits = TRAIT_##where, SIGNATURE(__VA_ARGS__) },
#define OPERATION(word, where, list, ...)                                             \
	{ #word, .has_context = true, .traits = TRAIT_##where, .needs = 0 NEEDS list, \
	  SIGNATURE(__VA_ARGS__) },
#define PRIMITIVE(word, where, list, kind, ...)                                                    \
	{ #word,                                                                                   \
	  .has_context = true,                                                                     \
	  .is_primitive = true,                                                                    \
	  .traits = TRAIT_##where TRAITS list | (TL_KIND_##kind == TL_KIND_name ? TRAIT_NAME : 0), \
	  .needs = PRIMITIVE_NEEDS(list, kind),                                                    \
	  SIGNATURE(kind, __VA_ARGS__) },
#include "abi/rows.def"
};

const struct operation *primitive_find(const char *name)
{
	name += strspn(name, "_");
	for (const struct operation *row = operations; row < operations + TL_OPERATIONS; row++)
		if (row->is_primitive && !strcmp(row->name, name))
			return row;
	return NULL;
}
