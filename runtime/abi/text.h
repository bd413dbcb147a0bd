/* Building text: what printf and sprintf compile to. */
#ifndef TL_ABI_TEXT_H
#define TL_ABI_TEXT_H

#include "abi/context.h"
#include "abi/words.h"

enum tl_format_flag {
	TL_FORMAT_LEFT = 1 << 0,
	TL_FORMAT_ZERO = 1 << 1,
	TL_FORMAT_PLUS = 1 << 2,
	TL_FORMAT_SPACE = 1 << 3,
	TL_FORMAT_ALTERNATE = 1 << 4,
};

struct tl_field {
	s32 width;     /* 0 if absent */
	s32 precision; /* -1 if absent */
	u8 flags;
	char conversion;
};

TL_INLINE struct tl_field tl_field_of(s32 width, s32 precision, u8 flags, char conversion)
{
	return (struct tl_field){ width, precision, flags, conversion };
}

/* A string in scratch space. Nothing else may use that space until it is finished. May fail. */
TL_INLINE void tl_text_begin(struct tl_context *c, struct tl_text *t)
{
	u64 room = c->limit - c->top;

	t->start = t->next = c->top;
	t->end = c->top + (room < tl_limits.string_bytes ? room : tl_limits.string_bytes);
	t->grow = NULL;
	t->context = c;
	t->cut = t->ended = false;
}

TL_INLINE struct tl_str tl_text_finish(struct tl_text *t)
{
	struct tl_context *c = t->context;

	if (tl_unlikely(c->error))
		return TL_STR("");
	if (tl_unlikely(t->cut))
		c->lost[TL_LOST_STRING_ENDS]++;
	c->top = t->next;
	return (struct tl_str){ t->start, t->next - t->start };
}

/* Turns the value of a `*` into a width or a precision. */
s32 tl_field_size(s64 value);

/* What tl_put_bytes() does when there is no room, or nothing to put. */
void tl_put_overflow(struct tl_text *t, const char *bytes, u64 length);

/* Text with no tokens. */
TL_INLINE void tl_put_bytes(struct tl_text *t, const char *bytes, u64 length)
{
	char *at = t->next;

	if (tl_unlikely(length - 1 >= (u64)(t->end - at))) {
		tl_put_overflow(t, bytes, length);
		return;
	}
	t->next = at + length;
	if (__builtin_constant_p(length))
		__builtin_memcpy(at, bytes, length);
	else
		tl_bytes_move(at, bytes, length);
}

void tl_put_decimal(struct tl_text *t, s64 value);
void tl_put_number(struct tl_text *t, s64 value, struct tl_field field); /* "duxXopcb" */
void tl_put_string(struct tl_text *t, struct tl_str s);
void tl_put_field(struct tl_text *t, struct tl_str s, struct tl_field field); /* "smM" */
void tl_put_name(struct tl_text *t, struct tl_name name);

#endif
