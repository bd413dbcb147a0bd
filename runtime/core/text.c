/* Putting strings into text, and what happens when they do not fit. */
#include "core/error.h"
#include "core/number.h"
#include "core/put.h"
#include "core/token.h"

/* A width from a script's data must not keep a handler busy for long. */
#define LARGEST_FIELD 65536

static bool text_is_in_scratch(const struct tl_text *t)
{
	return !t->grow && t->context;
}

void tl_text_cut(struct tl_text *t)
{
	if (t->ended || t->cut)
		return;
	t->cut = true;
	if (text_is_in_scratch(t) && t->end == t->context->limit)
		tl_raise_scratch(t->context);
}

/* Where to write the `fitting` bytes that are the last that this text takes. */
static char *text_close(struct tl_text *t, u64 fitting)
{
	char *at = t->next;

	tl_text_cut(t);
	t->end = t->next = at + fitting;
	return at;
}

void tl_put_overflow(struct tl_text *t, const char *bytes, u64 length)
{
	u64 room;

	if (tl_text_reserve(t, length)) {
		tl_bytes_move(t->next, bytes, length);
		t->next += length;
		return;
	}
	room = tl_text_room(t);
	tl_bytes_move(text_close(t, room), bytes, room);
}

void tl_put_repeated(struct tl_text *t, char byte, s64 count)
{
	char *at;

	if (count <= 0)
		return;
	if (tl_likely(count + sizeof(u64) <= tl_text_room(t))) {
		t->next = tl_repeat_write(t->next, byte, count);
		return;
	}
	if (tl_text_reserve(t, count)) {
		at = t->next;
		t->next += count;
	} else {
		count = tl_text_room(t);
		at = text_close(t, count);
	}
	if (count)
		memset(at, byte, count);
}

void tl_put_raw(struct tl_text *t, struct tl_str bytes)
{
	u64 length = t->grow ? bytes.length : tl_str_find(bytes, 0);

	tl_put_bytes(t, bytes.bytes, length);
	if (length < bytes.length) {
		t->ended = true;
		t->end = t->next;
	}
}

char *tl_put_token(struct tl_text *t, enum tl_token_kind kind, u64 payload_bytes)
{
	struct tl_token header = { .kind = kind, .length = payload_bytes };
	char *at;

	if (header.length != payload_bytes || !tl_text_reserve(t, sizeof(header) + payload_bytes)) {
		text_close(t, 0);
		return NULL;
	}
	at = t->next;
	memcpy(at, &header, sizeof(header));
	t->next = at + sizeof(header) + payload_bytes;
	return at + sizeof(header);
}

/* A string that is already past the limit, as a stack is once it is named, does not count. */
static void text_allow_for(struct tl_text *t, u64 length)
{
	if (length > tl_limits.string_bytes && text_is_in_scratch(t) && !t->cut && !t->ended)
		t->end += tl_least(length, t->context->limit - t->end);
}

void tl_put_string(struct tl_text *t, struct tl_str s)
{
	u64 fitting;

	text_allow_for(t, s.length);
	if (tl_likely(tl_text_reserve(t, s.length))) {
		tl_put_bytes(t, s.bytes, s.length);
		return;
	}
	fitting = tl_tokens_fit(s, tl_text_room(t));
	tl_bytes_move(text_close(t, fitting), s.bytes, fitting);
}

static __attribute__((__noinline__)) void put_name_slowly(struct tl_text *t, u64 first, u64 second)
{
	struct tl_name name = { { first, second } };

	tl_put_overflow(t, (const char *)name.words, tl_name_length(name));
}

void tl_put_name(struct tl_text *t, struct tl_name name)
{
	if (tl_unlikely(tl_text_room(t) < sizeof(name)))
		put_name_slowly(t, name.words[0], name.words[1]);
	else
		t->next = tl_name_write(t->next, name);
}

s32 tl_field_size(s64 value)
{
	return value < 0 ? 0 : tl_least(value, LARGEST_FIELD);
}

void tl_pad_before(struct tl_text *t, struct tl_field field, u64 length)
{
	if (!(field.flags & TL_FORMAT_LEFT))
		tl_put_repeated(t, ' ', field.width - (s64)length);
}

void tl_pad_after(struct tl_text *t, struct tl_field field, u64 length)
{
	if (field.flags & TL_FORMAT_LEFT)
		tl_put_repeated(t, ' ', field.width - (s64)length);
}

/* How long the string is will be known only when its tokens are named. */
static void put_field_token(struct tl_text *t, struct tl_str s, struct tl_field field)
{
	char *payload = tl_put_token(t, TL_TOKEN_FIELD, sizeof(field) + s.length);
	const u64 used = offsetof(struct tl_field, conversion) + 1;

	if (!payload)
		return;
	/* The result may be a key, so the structure's padding must not vary. */
	memset(payload, 0, sizeof(field));
	memcpy(payload, &field, used);
	memcpy(payload + sizeof(field), s.bytes, s.length);
}

static void put_hex_dump(struct tl_text *t, struct tl_str s)
{
	const struct tl_field pair = { .precision = 2, .conversion = 'x' };

	for (u64 i = 0; i < s.length; i++)
		tl_put_number(t, (u8)s.bytes[i], pair);
}

void tl_put_field(struct tl_text *t, struct tl_str s, struct tl_field field)
{
	u64 length;

	if (field.conversion == 's' && tl_has_tokens(s)) {
		if (field.width || field.precision >= 0)
			put_field_token(t, s, field);
		else
			tl_put_string(t, s);
		return;
	}
	if (field.conversion == 's' && field.precision >= 0)
		s.length = tl_least(s.length, field.precision);
	length = field.conversion == 'M' ? 2 * s.length : s.length;
	tl_pad_before(t, field, length);
	if (field.conversion == 'M')
		put_hex_dump(t, s);
	else if (field.conversion == 'm')
		tl_put_raw(t, s);
	else
		tl_put_string(t, s);
	tl_pad_after(t, field, length);
}
