/* Reading user memory, for the primitives that do more with it. */
#ifndef TL_KERNEL_PRIMITIVE_ACCESS_H
#define TL_KERNEL_PRIMITIVE_ACCESS_H

#include "abi/context.h"

/* Raises the error that fits if it fails. */
bool tl_user_fetch(struct tl_context *c, void *to, u64 address, u64 size);

/* A quick reading of a string, into a text's free room. It stops wherever that is not easy. */
struct tl_glance {
	u64 length;
	bool is_whole;
};

/*
 * This one also stops at a byte that would need an escape. It raises no error, and leaves it to the
 * caller to add the bytes to the text.
 */
struct tl_glance tl_user_glance_plain(const struct tl_text *t, u64 address);

#endif
