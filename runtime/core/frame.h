/* The text of a named address, which is the same in both halves, and reading lists of addresses. */
#ifndef TL_CORE_FRAME_H
#define TL_CORE_FRAME_H

#include "abi/symbol.h"
#include "abi/text.h"

#define TL_FRAME_CUT_TEXT "[truncated]"
#define TL_FRAME_INLINED_TEXT " (inlined)"

/* What is not known is NULL or 0. */
struct tl_frame {
	u64 address;
	const char *name;
	u64 offset, size;
	const char *module;
	u64 module_offset; /* shown for want of a name */
	const char *file;
	u32 line;
	bool inlined;
	u8 kind; /* in staprun, an enum frame_kind */
};

/* The flags are of enum tl_symbol_flag. */
void tl_put_frame(struct tl_text *t, const struct tl_frame *frame, u8 flags);
/* The same, with what separates it from the other frames of a stack. */
void tl_put_stack_frame(struct tl_text *t, const struct tl_frame *frame, u8 flags, bool first);

/* Takes the next hexadecimal word off the list. False at its end, or at any other text. */
bool tl_address_take(struct tl_str *list, u64 *address);
/* The length of a list of addresses, or 0 if it has other text. */
u64 tl_address_count(struct tl_str list);

#endif
