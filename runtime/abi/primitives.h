/* The prototypes of the primitives, which whoever defines or calls one has to agree with. */
#ifndef TL_ABI_PRIMITIVES_H
#define TL_ABI_PRIMITIVES_H

#include "abi/kinds.h"

/* Those that are inline come first, and keep their linkage. */
#include "abi/session.h"
#include "abi/syscall.h"
#include "abi/task.h"

TL_INLINE s64 tl_strlen(TL_UNUSED_CONTEXT, struct tl_str s)
{
	return s.length;
}

TL_COLD void tl_error(struct tl_context *c, struct tl_str message);

#define TL_TYPE_void void
#define TL_TYPE_number s64
#define TL_TYPE_form s64
#define TL_TYPE_string struct tl_str
#define TL_TYPE_name struct tl_name
#define TL_PARAMETER(i, kind) , TL_TYPE_##kind

#define PRIMITIVE(name, where, traits, result, ...) \
	TL_TYPE_##result tl_##name(struct tl_context *TL_EACH(TL_PARAMETER, __VA_ARGS__));
#include "abi/primitives.def"
#undef PRIMITIVE

#endif
