/* The string operators, and the scratch space that their results live in. */
#include "abi/strings.h"
#include "core/error.h"
#include "core/put.h"

TL_COLD void *tl_scratch_spent(struct tl_context *c)
{
	tl_raise_scratch(c);
	return NULL;
}

struct tl_str tl_copy(struct tl_context *c, struct tl_str s)
{
	char *at = s.length ? tl_scratch_bytes(c, s.length) : NULL;

	if (!at)
		return TL_STR("");
	/* The source may lie in space that has just been given back. */
	tl_bytes_move(at, s.bytes, s.length);
	return (struct tl_str){ at, s.length };
}

static bool string_ends_at(const struct tl_context *c, struct tl_str s, const char *end)
{
	return s.length && s.bytes >= c->scratch && s.bytes + s.length == end;
}

static __attribute__((__noinline__)) struct tl_str
concat_past_limit(struct tl_context *c, struct tl_str a, struct tl_str b)
{
	struct tl_text t;

	tl_text_begin(c, &t);
	tl_put_string(&t, a);
	tl_put_string(&t, b);
	return tl_text_finish(&t);
}

/* A string that was the last to be made is extended where it is. */
struct tl_str tl_concat(struct tl_context *c, struct tl_str a, struct tl_str b)
{
	const u64 length = a.length + b.length;
	const bool extends = string_ends_at(c, a, c->top);
	char *at;

	if (tl_unlikely(length > tl_limits.string_bytes))
		return concat_past_limit(c, a, b);
	if (string_ends_at(c, b, c->top) && string_ends_at(c, a, b.bytes))
		return (struct tl_str){ a.bytes, length };
	at = length ? tl_scratch_bytes(c, extends ? b.length : length) : NULL;
	if (!at)
		return TL_STR("");
	if (extends)
		at -= a.length;
	else
		tl_bytes_move_inline(at, a.bytes, a.length);
	tl_bytes_move_inline(at + a.length, b.bytes, b.length);
	return (struct tl_str){ at, length };
}

struct tl_str tl_name_string(struct tl_context *c, struct tl_name name)
{
	char *at = tl_scratch_bytes(c, sizeof(name));
	u64 length = tl_name_length(name);

	if (!at)
		return TL_STR("");
	__builtin_memcpy(at, &name, sizeof(name));
	c->top = at + length;
	return (struct tl_str){ at, length };
}

int tl_compare(struct tl_str a, struct tl_str b)
{
	u64 common = tl_least(a.length, b.length);
	int order = common ? memcmp(a.bytes, b.bytes, common) : 0;

	return order ? order : (a.length > b.length) - (a.length < b.length);
}

bool tl_equal(struct tl_str a, struct tl_str b)
{
	if (a.length != b.length)
		return false;
	if (a.length < sizeof(u64))
		return tl_word_last(a) == tl_word_last(b);

	const u64 last = a.length - sizeof(u64);

	for (u64 at = 0; at < last; at += sizeof(u64))
		if (tl_word_read(a.bytes + at) != tl_word_read(b.bytes + at))
			return false;
	return tl_word_read(a.bytes + last) == tl_word_read(b.bytes + last);
}

/* Where the lowest string between `from` and `top` starts, or `top`. */
static const char *run_start(const struct tl_str *live, u32 count, const char *from,
			     const char *top)
{
	for (u32 i = 0; i < count; i++)
		if (live[i].length && live[i].bytes >= from && live[i].bytes < top)
			top = live[i].bytes;
	return top;
}

/* Extends a run of bytes until it splits no string that starts in it. */
static const char *run_end(const struct tl_str *live, u32 count, const char *start, const char *end)
{
	const char *before;

	do {
		before = end;
		for (u32 i = 0; i < count; i++)
			if (live[i].bytes >= start && live[i].bytes < end &&
			    live[i].length > (u64)(end - live[i].bytes))
				end = live[i].bytes + live[i].length;
	} while (end != before);
	return end;
}

void tl_compact(struct tl_context *c, char *mark, struct tl_str *live, u32 count)
{
	/* A string from below the mark may have been extended in place, and stays where it is. */
	const char *start, *end = run_end(live, count, c->scratch, mark);
	char *to = mark + (end - mark);

	while ((start = run_start(live, count, end, c->top)) < c->top) {
		end = run_end(live, count, start, start + 1);
		memmove(to, start, end - start);
		for (u32 i = 0; i < count; i++)
			if (live[i].bytes >= start && live[i].bytes < end)
				live[i].bytes -= start - to;
		to += end - start;
	}
	c->top = to;
}
