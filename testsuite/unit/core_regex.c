/* Regular expressions against libc's, and those that have to be refused or must not blow up. */
#include "abi/primitives.h"
#include "core/bytes.h"
#include "testsuite/lib/core_support.h"
#include "translator/front/regex.h"

#include <regex.h>

static struct arena *arena;

static const char *pattern_make(int depth)
{
	static const char *const atoms[] = { "a",    "b",    "c",	    ".",
					     "[ab]", "[^a]", "[[:alpha:]]", "[b-c]" };
	static const char *const bounds[] = { "", "", "", "*", "+", "?", "{2}", "{0,2}", "{1,}" };
	const char *bound = bounds[random_below(TL_COUNT_OF(bounds))], *first;

	if (!depth || !random_below(4))
		return arena_printf(arena, "%s%s", atoms[random_below(TL_COUNT_OF(atoms))], bound);
	first = pattern_make(depth - 1);
	if (random_below(3) == 0)
		return arena_printf(arena, "(%s)%s", first, bound);
	return arena_printf(arena, "%s%s%s", first, random_below(3) ? "" : "|",
			    pattern_make(depth - 1));
}

static bool matches(struct tl_context *c, const char *text, const char *pattern)
{
	struct regex regex = regex_compile(arena, pattern);

	CHECK(!regex.error);

	const u16 *automaton = regex_determinize(arena, regex).program;
	bool found = tl_match(c, tl_c_string(text), regex.program);

	if (automaton && found != tl_search(tl_c_string(text), automaton))
		check_fail(pattern, found, text);
	return found;
}

static const char *groups_join(struct tl_context *c)
{
	const char *all = "";

	for (s64 i = 0; i < tl_ngroups(c); i++) {
		struct tl_str group = tl_matched(c, i);

		all = arena_printf(arena, "%s%.*s,", all, (int)group.length, group.bytes);
	}
	return all;
}

/* With the least scratch space that will do, all ways through the pattern advance together. */
static void groups_check(struct tl_context *c, const char *text, const char *pattern)
{
	const char *expected = groups_join(c);
	const u16 *program = regex_compile(arena, pattern).program;
	bool found = false;

	for (u64 room = 0; !found && room < 1 << 16; room += 512) {
		c = context_fresh();
		c->limit = c->top + room;
		found = tl_match(c, tl_c_string(text), program);
	}
	c->limit = c->scratch_end;
	if (!found || strcmp(groups_join(c), expected) != 0)
		check_fail(pattern, found, text);
}

static void test_against_libc(void)
{
	const char *pattern = arena_printf(arena, "%s%s%s", random_below(4) ? "" : "^",
					   pattern_make(3), random_below(4) ? "" : "$");
	regex_t theirs;

	CHECK(!regcomp(&theirs, pattern, REG_EXTENDED));
	for (int i = 0; i < 10; i++) {
		struct tl_context *c = context_fresh();
		char text[20] = "";
		regmatch_t at;
		bool found;

		for (u64 length = random_below(sizeof(text)); length--;)
			text[length] = "aabc1"[random_below(5)];
		found = !regexec(&theirs, text, 1, &at, 0);
		if (found != matches(c, text, pattern) ||
		    (found && !tl_equal(tl_matched(c, 0),
					(struct tl_str){ text + at.rm_so, at.rm_eo - at.rm_so })))
			check_fail(pattern, i, text);
		if (found)
			groups_check(c, text, pattern);
	}
	regfree(&theirs);
}

static void test_groups(void)
{
	struct tl_context *c = context_fresh();

	CHECK(matches(c, "x]-\tab.", "([]-]+)\\t(z)?(a|ab)(\\.)") && tl_ngroups(c) == 5);
	CHECK_TEXT(tl_matched(c, 1), "]-");
	CHECK_TEXT(tl_matched(c, 2), "");
	CHECK_TEXT(tl_matched(c, 3), "ab");
	CHECK(matches(c, "a=b=c", "(.*)=(.*)"));
	CHECK_TEXT(tl_matched(c, 1), "a=b");
	CHECK(matches(c, "", "") && matches(c, "b", "a|") && matches(c, "b", "^a{0}b"));
	CHECK(!matches(c, "c", "a"));
	CHECK_TEXT(tl_matched(c, 0), "b");
	tl_state_reset(c);
	CHECK(!tl_ngroups(c) && c->error == TL_ERROR_SCRIPT);
}

static bool has_automaton(const char *pattern)
{
	return regex_determinize(arena, regex_compile(arena, pattern)).program;
}

static void test_automata(void)
{
	struct tl_context *c = context_fresh();

	CHECK(has_automaton("^/(etc|var)/.*\\.(conf|txt)$") && has_automaton("((a*)*|a+)+b"));
	/* It would need a state for each of the last 20 bytes' combinations. */
	CHECK(!has_automaton("a.{20}b") && !has_automaton("(.{0,900}a){4}b"));
	CHECK(matches(c, "", "$^") && !matches(c, "a", "$^") && !matches(c, "ab", "a^b"));
	CHECK(matches(c, "a", "(^|x)a($|y)") && !matches(c, "ba", "(^|x)a") &&
	      matches(c, "a", "$"));
	CHECK(matches(c, "a long text, \xff then more", "[^ -~] then"));
}

static void test_refusals(void)
{
	static const char *const patterns[] = {
		"(a",  "a)", "[a",  "[",      "[z-a]",		"*a",	       "a|+",
		"a\\", "a{", "a{}", "a{3,2}", "a{99999999999}", "[[:vowel:]]", "(a{999}){999}"
	};
	char deep[100000] = "";

	for (size_t i = 0; i < TL_COUNT_OF(patterns); i++)
		if (!regex_compile(arena, patterns[i]).error)
			check_fail(__FILE__, __LINE__, patterns[i]);
	memset(deep, '(', sizeof(deep) - 1);
	CHECK(regex_compile(arena, deep).error);
	memset(deep, '*', sizeof(deep) - 1);
	deep[0] = 'a';
	CHECK(regex_compile(arena, deep).error);
}

int main(void)
{
	char many[4000] = "";

	arena = arena_create();
	for (int i = 0; i < 2000; i++)
		test_against_libc();
	test_groups();
	test_automata();
	test_refusals();
	/* Backtracking would never finish this. */
	memset(many, 'a', sizeof(many) - 1);
	CHECK(!matches(context_fresh(), many, "((a*)*|a+)+b"));
	arena_destroy(arena);
	return 0;
}
