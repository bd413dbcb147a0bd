/* The general library's primitives: strings, matches, errors and random numbers. */
#include "abi/primitives.h"
#include "abi/strings.h"
#include "core/error.h"
#include "core/put.h"
#include "core/state.h"

struct tl_str tl_substr(struct tl_context *c __attribute__((__unused__)), struct tl_str s,
			s64 start, s64 length)
{
	if (start < 0 || length < 0)
		return TL_STR("");
	s = tl_str_from(s, start);
	s.length = tl_least(s.length, length);
	return s;
}

s64 tl_stringat(struct tl_context *c, struct tl_str s, s64 position)
{
	if ((u64)position < s.length)
		return (s8)s.bytes[position];
	tl_raise_number(c, "stringat: position ", position, " is outside the string");
	return 0;
}

/* Eight places at a time are tried for the part's first and last bytes. */
s64 tl_strpos(struct tl_context *c __attribute__((__unused__)), struct tl_str s, struct tl_str part)
{
	if (!part.length || part.length > s.length)
		return part.length ? -1 : 0;

	const u64 first = TL_EACH_BYTE(part.bytes[0]);
	const u64 last = TL_EACH_BYTE(part.bytes[part.length - 1]);
	const struct tl_str starts = { s.bytes, s.length - part.length + 1 };
	const struct tl_str ends = { s.bytes + part.length - 1, starts.length };

	for (u64 at = 0; at < starts.length; at += sizeof(u64)) {
		u64 differences =
			tl_likely(at + sizeof(u64) <= starts.length)
				? (tl_word_read(starts.bytes + at) ^ first) |
					  (tl_word_read(ends.bytes + at) ^ last)
				: (tl_word_last(starts) ^ first) | (tl_word_last(ends) ^ last);

		for (u64 mark = tl_nul_mark(differences); mark; mark &= mark - 1) {
			u64 place = at + tl_mark_index(mark);

			if (place < starts.length &&
			    tl_equal((struct tl_str){ s.bytes + place, part.length }, part))
				return place;
		}
	}
	return -1;
}

/* A string that was past the limit already, as a named stack may be, has room to match. */
static void text_begin_for(struct tl_context *c, struct tl_text *t, struct tl_str source)
{
	tl_text_begin(c, t);
	if (source.length > tl_limits.string_bytes)
		t->end += tl_least(source.length, c->limit - t->end);
}

struct tl_str tl_str_replace(struct tl_context *c, struct tl_str s, struct tl_str part,
			     struct tl_str replacement)
{
	struct tl_text t TL_UNFILLED;
	s64 at;

	text_begin_for(c, &t, s);
	while (part.length && (at = tl_strpos(c, s, part)) >= 0) {
		tl_put_bytes(&t, s.bytes, at);
		tl_put_bytes(&t, replacement.bytes, replacement.length);
		s = tl_str_from(s, at + part.length);
	}
	tl_put_bytes(&t, s.bytes, s.length);
	return tl_text_finish(&t);
}

s64 tl_strtol(struct tl_context *c __attribute__((__unused__)), struct tl_str s, s64 base)
{
	const bool negative = s.length && s.bytes[0] == '-';
	u64 value = 0;

	s = tl_str_from(s, negative);
	if ((!base || base == 16) && s.length > 1 && s.bytes[0] == '0' &&
	    tl_digit_value(s.bytes[1]) == tl_digit_value('x')) {
		s = tl_str_from(s, 2);
		base = 16;
	} else if (!base) {
		base = s.length && s.bytes[0] == '0' ? 8 : 10;
	}
	for (u64 i = 0; i < s.length && tl_digit_value(s.bytes[i]) < base; i++)
		value = value * base + tl_digit_value(s.bytes[i]);
	return negative ? -value : value;
}

/* How many of the bytes fit in `room` once they are escaped. */
static u64 escaped_fit(struct tl_str s, s64 room)
{
	char space[TL_ESCAPE_BYTES];
	u64 count = tl_least(tl_plain_length(s), room > 0 ? room : 0);

	room -= count;
	while (count < s.length && (room -= tl_escape(space, s.bytes[count], '"')) >= 0)
		count++;
	return count;
}

static __attribute__((__noinline__)) struct tl_str
text_escape(struct tl_context *c, struct tl_str s, s64 length, s64 quoted)
{
	const struct tl_str quote = quoted ? TL_STR("\"") : TL_STR("");
	const struct tl_str dots = quoted ? TL_STR("...") : TL_STR("");
	struct tl_text t TL_UNFILLED;
	bool at_limit;
	u64 count;

	text_begin_for(c, &t, s);
	/* Where scratch space is what is short, putting too much raises the error. */
	at_limit = (length <= 0 || (u64)length > tl_text_room(&t)) && t.end < c->limit;
	if (at_limit)
		length = tl_text_room(&t);
	else if (length <= 0)
		length = TL_S64_MAX;
	count = escaped_fit(s, length - 2 * quote.length);
	if (count < s.length)
		count = escaped_fit(s, length - 2 * quote.length - dots.length);
	tl_put_string(&t, quote);
	tl_put_escaped(&t, (struct tl_str){ s.bytes, count });
	tl_put_string(&t, quote);
	if (count < s.length) {
		tl_put_string(&t, dots);
		t.cut |= at_limit;
	}
	return tl_text_finish(&t);
}

struct tl_str tl_text_strn(struct tl_context *c, struct tl_str s, s64 length, s64 quoted)
{
	const u64 whole = s.length + (quoted ? 2 : 0);
	char *at;

	if (whole > tl_limits.string_bytes || (length > 0 && whole > (u64)length) ||
	    tl_plain_length(s) < s.length)
		return text_escape(c, s, length, quoted);
	if (!quoted)
		return tl_copy(c, s);
	at = tl_scratch_bytes(c, whole);
	if (!at)
		return TL_STR("");
	tl_bytes_move(at + 1, s.bytes, s.length);
	at[0] = at[whole - 1] = '"';
	return (struct tl_str){ at, whole };
}

/* How many bytes at the start are delimiters, or how many are not. */
static u64 span_length(struct tl_str s, struct tl_str delimiters, bool of_delimiters)
{
	u64 length = 0, set[4] = { 0 };

	if (delimiters.length == 1 && !of_delimiters)
		return tl_str_find(s, delimiters.bytes[0]);
	for (u64 i = 0; i < delimiters.length; i++)
		set[(u8)delimiters.bytes[i] / 64] |= 1ULL << (u8)delimiters.bytes[i] % 64;
	while (length < s.length &&
	       (set[(u8)s.bytes[length] / 64] >> (u8)s.bytes[length] % 64 & 1) == of_delimiters)
		length++;
	return length;
}

struct tl_str tl_next_token(struct tl_context *c, struct tl_str input, struct tl_str delimiters)
{
	struct tl_state *state = c->state;
	struct tl_str rest;

	if (input.length) {
		if (!tl_keep(c, &state->input, input))
			return TL_STR("");
		state->input_used = 0;
	}
	input = (struct tl_str){ state->input.bytes, state->input.length };
	state->input_used += span_length(tl_str_from(input, state->input_used), delimiters, true);
	rest = tl_str_from(input, state->input_used);
	rest.length = span_length(rest, delimiters, false);
	state->input_used += rest.length + 1;
	return tl_copy(c, rest);
}

s64 tl_ngroups(struct tl_context *c)
{
	if (!c->state->group_count)
		tl_raise(c, TL_ERROR_SCRIPT,
			 TL_STR("there are no groups until a =~ in this handler has matched"));
	return c->state->group_count;
}

struct tl_str tl_matched(struct tl_context *c, s64 group)
{
	const struct tl_state *state = c->state;
	struct tl_str text = { state->match.bytes, 0 };

	if (group < 0 || group >= tl_ngroups(c)) {
		tl_raise_number(c, "the regular expression has no group ", group, "");
		return TL_STR("");
	}
	text.length = state->groups[group].end;
	return tl_copy(c, tl_str_from(text, state->groups[group].start));
}

void tl_error(struct tl_context *c, struct tl_str message)
{
	/* It may be a global's value, whose lock is about to be released. */
	tl_raise(c, TL_ERROR_SCRIPT, tl_copy(c, message));
}

/* The generator is SplitMix64. */
s64 tl_randint(struct tl_context *c, s64 bound)
{
	u64 bits = c->state->random += 0x9e3779b97f4a7c15ULL;

	if (bound < 0) {
		tl_raise_number(c, "randint: the bound ", bound, " is negative");
		return 0;
	}
	bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9ULL;
	bits = (bits ^ bits >> 27) * 0x94d049bb133111ebULL;
	return (s64)((unsigned __int128)(bits ^ bits >> 31) * (u64)bound >> 64);
}
