/* Reading user memory, for the primitives that do more with it. */
#ifndef TL_KERNEL_PRIMITIVE_ACCESS_H
#define TL_KERNEL_PRIMITIVE_ACCESS_H

#include "abi/context.h"

/* Raises the error that fits if it fails. */
bool tl_user_fetch(struct tl_context *c, void *to, u64 address, u64 size);

#endif
