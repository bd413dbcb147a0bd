/* What the core's own formatting is built from. */
#ifndef TL_CORE_PUT_H
#define TL_CORE_PUT_H

#include "abi/text.h"
#include "core/bytes.h"

TL_INLINE u64 tl_text_room(const struct tl_text *t)
{
	return t->end - t->next;
}

TL_INLINE bool tl_text_reserve(struct tl_text *t, u64 bytes)
{
	return bytes <= tl_text_room(t) || (t->grow && t->grow(t, bytes));
}

/* Says that something did not fit, so nothing after it may. Call it before giving up the room. */
void tl_text_cut(struct tl_text *t);

TL_INLINE void tl_put_char(struct tl_text *t, char byte)
{
	tl_put_bytes(t, &byte, 1);
}

TL_INLINE void tl_put_c_string(struct tl_text *t, const char *text)
{
	tl_put_bytes(t, text, __builtin_strlen(text));
}

/* A count below 1 puts nothing. */
void tl_put_repeated(struct tl_text *t, char byte, s64 count);
/* Bytes of any value. Output takes them all, but a string ends at the first NUL. */
void tl_put_raw(struct tl_text *t, struct tl_str bytes);
/* The spaces that go on one side of a field whose content has this length. */
void tl_pad_before(struct tl_text *t, struct tl_field field, u64 length);
void tl_pad_after(struct tl_text *t, struct tl_field field, u64 length);

u32 tl_decimal_length(s64 value);

#define TL_ESCAPE_BYTES 4
/* Spells a byte as it would be between two of `quote` in C, and returns the length. */
u32 tl_escape(char *out, u8 byte, char quote);
/* Likewise for a string, between double quotes that it does not put. */
void tl_put_escaped(struct tl_text *t, struct tl_str s);

#endif
