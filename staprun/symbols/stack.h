/* The frames of a table's key, for outputs that go by function. They need the catalog open. */
#ifndef STAPRUN_SYMBOLS_STACK_H
#define STAPRUN_SYMBOLS_STACK_H

#include "abi/global.h"
#include "staprun/symbols/catalog.h"

/* The frame lasts until this returns. */
typedef void frame_visit_fn(void *arg, const struct frame *frame);

bool global_may_have_stacks(const struct tl_global *g);
/* A frame has an address, an offset or an image. A name that merely has a newline has none. */
bool key_looks_like_stack(struct tl_str key);
/*
 * REALM_NONE if it is no stack, and the kernel's if any of it is. An empty stack is "", which only
 * the other rows of its column can tell from other text.
 */
enum realm stack_realm(struct tl_str key);
/*
 * Outermost first. A stack that was cut short starts with the function TL_FRAME_CUT_TEXT.
 * False if memory is short.
 */
bool stack_visit(struct tl_str key, frame_visit_fn *visit, void *arg);

#endif
