/* The frames of a table's key, for outputs that go by function. */
#ifndef STAPRUN_SYMBOLS_FRAMES_H
#define STAPRUN_SYMBOLS_FRAMES_H

#include "abi/base.h"

struct key_frame {
	struct tl_str function; /* with no address, offset or line; "[module+0x10]" if unnamed */
	struct tl_str module;	/* "kernel", a module or a file without its folder; may be "" */
	bool inlined;
};

/* The frame lasts until this returns. */
typedef void key_frame_fn(void *arg, const struct key_frame *frame);

enum stack_kind {
	STACK_NONE,
	STACK_KERNEL,
	STACK_USER,
};

/*
 * What a string from a global with TL_GLOBAL_TOKENS is. A stack may be in any of the library's
 * forms. An empty stack is "", which only the other rows of its column can tell from other text.
 */
enum stack_kind key_stack_kind(struct tl_str key);
/* Whether it is a stack that has been named, with a line for each frame. */
bool key_has_frames(struct tl_str key);
/* Innermost first. A stack that was cut short ends in the function TL_FRAME_CUT_TEXT. */
void key_frames_each(struct tl_str key, key_frame_fn *each, void *arg);

#endif
