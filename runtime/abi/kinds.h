/* The types in the tables of primitives and of operations, and the means to go through a row. */
#ifndef TL_ABI_KINDS_H
#define TL_ABI_KINDS_H

#include "abi/store.h"

/* Words that lie in a row, and how many there are. */
struct tl_key {
	const u64 *words;
	u64 count;
};

/* Each kind of value is known by one word, and is this type in C. */
#define TL_KINDS(KIND)                                                                       \
	KIND(number, s64)                                                                    \
	KIND(string, struct tl_str)                                                          \
	KIND(name, struct tl_name) /* a string that is always a task's name */               \
	KIND(words, u64 *)	   /* a global's value or a tally; NULL for a missing row */ \
	KIND(key, struct tl_key)   /* passed as its two members */                           \
	KIND(cursor, const u64 *)  /* reads packed words; passed by its address */           \
	KIND(mark, char *)	   /* a position in scratch space */                         \
	KIND(text, struct tl_text *)                                                         \
	KIND(field, struct tl_field)                                                         \
	KIND(order, struct tl_order)                                                         \
	KIND(slice, struct tl_slice)                                                         \
	KIND(regex, const u16 *)

#define TL_KIND_CONSTANT(word, type) TL_KIND_##word,

enum tl_kind {
	TL_KIND_void,
	TL_KINDS(TL_KIND_CONSTANT) TL_KIND_walk, /* a struct tl_walk; passed by its address */
	TL_KIND_global,				 /* passed as its description and its store, */

	/* The rest are only ways to take a parameter. */
	TL_KIND_about, /* or as the first alone, */
	TL_KIND_store, /* or the second */
	TL_KIND_held,  /* a name, by its address */
	TL_KIND_form,  /* a number that the translator adds to what the script passes */
};

#define TL_MOST_PARAMETERS 6

/* each(0, first) each(1, second) and so on. More than TL_MOST_PARAMETERS do not compile. */
#define TL_EACH(each, ...) TL_EACH_OF(each, __VA_ARGS__, , , , , , , )
/* clang-format off */
#define TL_EACH_OF(each, p0, p1, p2, p3, p4, p5, p6, ...) \
	TL_IF_GIVEN(each, 0, p0) TL_IF_GIVEN(each, 1, p1) TL_IF_GIVEN(each, 2, p2) \
	TL_IF_GIVEN(each, 3, p3) TL_IF_GIVEN(each, 4, p4) TL_IF_GIVEN(each, 5, p5) \
	TL_IF_GIVEN(tl_too_many, 6, p6)
/* clang-format on */
#define TL_IF_GIVEN(each, i, ...) __VA_OPT__(each(i, __VA_ARGS__))

#endif
