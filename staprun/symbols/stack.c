#include "staprun/symbols/stack.h"

#include <string.h>

#include "core/bytes.h"
#include "core/frame.h"
#include "staprun/base/buffer.h"
#include "staprun/symbols/names.h"

static bool text_starts(struct tl_str s, const char *start)
{
	return s.length >= strlen(start) && !memcmp(s.bytes, start, strlen(start));
}

static bool text_ends(struct tl_str s, const char *end)
{
	return s.length >= strlen(end) && text_starts(tl_str_from(s, s.length - strlen(end)), end);
}

/* Cuts the text at the last `mark`, and returns what followed that, or with no mark NULL bytes. */
static struct tl_str text_cut(struct tl_str *s, const char *mark)
{
	for (u64 at = s->length; at--;) {
		struct tl_str rest = tl_str_from(*s, at);

		if (text_starts(rest, mark)) {
			s->length = at;
			return tl_str_from(rest, strlen(mark));
		}
	}
	return (struct tl_str){ 0 };
}

/* Drops the address from "0x10 : name" and "0x10 [module+0x10]". */
static struct tl_str line_skip_address(struct tl_str line)
{
	struct tl_str rest;
	u64 address;

	if (text_starts(line, " "))
		line = tl_str_from(line, 1);
	rest = line;
	if (!text_starts(line, "0x") || !tl_address_take(&rest, &address) || !rest.length)
		return line;
	return tl_str_from(rest, text_starts(rest, " : ") ? strlen(" : ") : strlen(" "));
}

/* For a line that the catalog lacks: the kernel half named it, or the script made or changed it. */
static struct tl_str function_guess(struct tl_str line)
{
	struct tl_str function = line_skip_address(line);
	bool inlined = text_cut(&function, TL_FRAME_INLINED_TEXT).bytes;

	if (text_starts(function, "["))
		return function;
	if (text_ends(function, "]"))
		text_cut(&function, " [");
	if (!text_cut(&function, "+0x").bytes && inlined)
		text_cut(&function, " at ");
	return function;
}

bool key_looks_like_stack(struct tl_str key)
{
	static const char *const marks[] = { "]\n", "+0x", " 0x", "\n0x", TL_FRAME_INLINED_TEXT };

	if (!memchr(key.bytes, '\n', key.length))
		return false;
	for (size_t i = 0; i < TL_COUNT_OF(marks); i++)
		if (memmem(key.bytes, key.length, marks[i], strlen(marks[i])))
			return true;
	return text_starts(key, "0x");
}

/* What reports put in a table of their own may have come from anywhere. */
bool global_may_have_stacks(const struct tl_global *g)
{
	return g->string_columns && (g->flags & TL_GLOBAL_TOKENS || g->place == TL_LOCAL);
}

/* Outside an aggregation, backtrace() and the like give a list of addresses. */
static enum realm list_realm(struct tl_str key, u64 fewest)
{
	u64 first;

	if (!text_starts(key, "0x") || tl_address_count(key) < fewest ||
	    !tl_address_take(&key, &first))
		return REALM_NONE;
	return (s64)first < 0 ? REALM_KERNEL : REALM_USER;
}

/* One address, or one name with no newline, is a label. */
enum realm stack_realm(struct tl_str key)
{
	enum realm realm = list_realm(key, 2);

	if (realm || !memchr(key.bytes, '\n', key.length))
		return realm;
	realm = key_looks_like_stack(key) ? REALM_USER : REALM_NONE;
	for (struct tl_str rest; key.length && realm != REALM_KERNEL;) {
		const struct listing *l = catalog_take_line(&key, &rest);

		if (l)
			realm = l->frame.realm ?: REALM_USER;
		else if (realm && text_ends(rest, " [kernel]"))
			realm = REALM_KERNEL;
	}
	return realm;
}

/* What a script has put in front of a frame stays in front of its function. */
static bool joined_visit(struct tl_str front, struct frame frame, frame_visit_fn *visit, void *arg)
{
	struct tl_text joined = buffer_new();
	bool whole;

	tl_put_bytes(&joined, front.bytes, front.length);
	tl_put_bytes(&joined, frame.function.bytes, frame.function.length);
	frame.function = buffer_string(&joined);
	visit(arg, &frame);
	whole = !joined.cut;
	buffer_free(&joined);
	return whole;
}

bool stack_visit(struct tl_str key, frame_visit_fn *visit, void *arg)
{
	enum realm listed = list_realm(key, 1);
	struct tl_text named = buffer_new();
	bool whole = true;

	if (listed) {
		address_list_put(&named, key, BY_FUNCTION, listed == REALM_USER);
		key = buffer_string(&named);
		whole = !named.cut;
	}
	for (struct tl_str rest; whole && key.length;) {
		const struct listing *l = catalog_take_line(&key, &rest);

		if (l && rest.length)
			whole = joined_visit(line_skip_address(rest), l->frame, visit, arg);
		else if (l)
			visit(arg, &l->frame);
		else if (rest.length)
			visit(arg, &(struct frame){ .function = function_guess(rest) });
	}
	buffer_free(&named);
	return whole;
}
