/* The input is a pattern, a NUL, and a text. A match must be a part of the text, as must a group.
 */
#include "translator/front/regex.h"
#include "abi/primitives.h"
#include "abi/regex.h"
#include "core/bytes.h"
#include "testsuite/fuzz/fuzz.h"
#include "testsuite/lib/core_support.h"

#define ACTIONS 1000

static bool is_within(struct tl_str part, struct tl_str whole)
{
	return !part.length || memmem(whole.bytes, whole.length, part.bytes, part.length);
}

static void match_check(const u16 *program, const u16 *automaton, struct tl_str text)
{
	struct tl_context *c = context_fresh();
	bool found;

	c->actions = ACTIONS;
	found = tl_match(c, text, program);
	CHECK(c->error || !automaton || found == tl_search(text, automaton));
	if (!found)
		return;
	CHECK(is_within(tl_matched(c, 0), text));
	for (int group = 1; group < program[TL_REGEX_GROUP_COUNT]; group++)
		CHECK(is_within(tl_matched(c, group), tl_matched(c, 0)));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct arena *arena = arena_create();
	const char *pattern = arena_strndup(arena, (const char *)data, size);
	struct regex regex = regex_compile(arena, pattern);

	if (!regex.error)
		match_check(regex.program, regex_determinize(arena, regex).program,
			    tl_str_from((struct tl_str){ pattern, size }, strlen(pattern) + 1));
	arena_destroy(arena);
	return 0;
}
