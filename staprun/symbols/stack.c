#include "staprun/symbols/stack.h"

#include <string.h>

#include "core/frame.h"
#include "core/token.h"
#include "staprun/base/buffer.h"
#include "staprun/symbols/common/quota.h"
#include "staprun/symbols/names.h"

/* What reports put in a table of their own may have come from anywhere. */
bool global_may_have_stacks(const struct tl_global *g)
{
	return g->string_columns && (g->flags & TL_GLOBAL_TOKENS || g->place == TL_LOCAL);
}

/* Outside an aggregation, backtrace() and its kin give a list of addresses. */
static enum realm list_realm(struct tl_str key, u64 fewest)
{
	u64 first;

	if (key.length < 2 || memcmp(key.bytes, "0x", 2) != 0 || tl_address_count(key) < fewest ||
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
	for (struct tl_str rest; key.length && realm != REALM_KERNEL;) {
		const struct listing *l = catalog_take_line(&key, &rest);

		if (l && l->frame.kind != FRAME_TEXT)
			realm = l->frame.realm ?: REALM_USER;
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
	frame.function = (struct tl_str){ joined.start, joined.next - joined.start };
	visit(arg, &frame);
	whole = !joined.cut;
	buffer_free(&joined);
	return whole;
}

static bool lines_visit(struct tl_str text, frame_visit_fn *visit, void *arg)
{
	const struct frame none = { FRAME_TEXT, REALM_NONE, TL_STR(""), TL_STR(""), TL_STR(""), 0 };

	for (struct tl_str rest; text.length;) {
		const struct listing *l = catalog_take_line(&text, &rest);

		if (l && !rest.length)
			visit(arg, &l->frame);
		else if (rest.length && !joined_visit(rest, l ? l->frame : none, visit, arg))
			return false;
	}
	return true;
}

bool stack_visit(struct tl_str key, frame_visit_fn *visit, void *arg)
{
	enum realm listed = list_realm(key, 1);
	struct tl_text named = buffer_new();
	bool whole;

	if (listed) {
		address_list_put(&named, key, BY_FUNCTION, listed == REALM_USER);
		key = (struct tl_str){ named.start, named.next - named.start };
	}
	whole = lines_visit(key, visit, arg) && !named.cut;
	buffer_free(&named);
	return whole;
}

/* The kernel writes "name+0x10 [module]", and its names have no plus and no bracket. */
static bool kernel_line_list(struct tl_str line)
{
	const char *plus = memrchr(line.bytes, '+', line.length), *end = line.bytes + line.length;
	const char *bracket = plus ? memchr(plus, '[', end - plus) : NULL;

	if (!bracket || end[-1] != ']')
		return true;
	return catalog_add(line, &(struct frame){ .kind = FRAME_NATIVE,
						  .realm = REALM_KERNEL,
						  .function = { line.bytes, plus - line.bytes },
						  .file = TL_STR(""),
						  .module = { bracket + 1, end - bracket - 2 } });
}

void stack_take_from_kernel(struct tl_str key)
{
	if (!memchr(key.bytes, '\n', key.length) || tl_has_tokens(key))
		return;
	for (struct tl_str rest; key.length;)
		if (!catalog_take_line(&key, &rest) && !kernel_line_list(rest))
			quota_lose(SHORTAGE_MEMORY);
}
