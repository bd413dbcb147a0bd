/*
 * The running program's arguments and environment. They are searched here and not by a script,
 * since a program with thousands of them would otherwise use up a handler's actions.
 */
#include "kernel/compat.h"

#include "abi/memory.h"
#include "abi/primitives.h"
#include "abi/strings.h"
#include "abi/text.h"
#include "core/bytes.h"
#include "kernel/primitive/access.h"

/* Reads strings that lie end to end in user memory. */
struct word_reader {
	struct tl_context *context;
	u64 next, end;
	u64 fetched; /* `piece` holds the bytes up to here */
	char piece[128];
};

static bool words_remain(const struct word_reader *r)
{
	return r->next < r->end && !r->context->error;
}

/* The next bytes of a word, up to `most`. Returns whether the word goes on after them. */
static bool word_take(struct word_reader *r, u64 most, struct tl_str *run)
{
	const u64 start = round_down(r->next, sizeof(r->piece));
	u64 length;

	*run = TL_STR("");
	if (!words_remain(r))
		return false;
	if (r->next >= r->fetched) {
		if (!tl_user_fetch(r->context, r->piece, start, sizeof(r->piece)))
			return false;
		r->fetched = start + sizeof(r->piece);
	}
	length = min(most, min(r->fetched, r->end) - r->next);
	run->bytes = r->piece + (r->next - start);
	run->length = tl_str_find((struct tl_str){ run->bytes, length }, 0);
	r->next += run->length + (run->length < length);
	return run->length == length;
}

static void word_skip(struct word_reader *r)
{
	struct tl_str run;

	while (word_take(r, U64_MAX, &run))
		continue;
}

static void word_copy(struct word_reader *r, struct tl_text *t)
{
	struct tl_str run;

	for (bool goes_on = true; goes_on && !t->cut;) {
		goes_on = word_take(r, U64_MAX, &run);
		tl_put_bytes(t, run.bytes, run.length);
	}
}

/* Leaves the reader after `start` if the word goes on so, and otherwise after the word. */
static bool word_continues(struct word_reader *r, struct tl_str start)
{
	struct tl_str run;

	for (; start.length; start = tl_str_from(start, run.length)) {
		if (!word_take(r, start.length, &run))
			return false;
		if (!tl_equal(run, (struct tl_str){ start.bytes, run.length })) {
			word_skip(r);
			return false;
		}
	}
	return true;
}

/* A program may move these bounds with prctl(), so they are held to what exec() can make. */
static void words_open(struct word_reader *r, struct tl_context *c, u64 start, u64 end)
{
	r->context = c;
	r->next = start;
	r->fetched = 0;
	r->end = min_t(u64, end, start + _STK_LIM);
}

struct tl_str tl_command_line(struct tl_context *c, s64 first, s64 last, struct tl_str delimiter)
{
	struct word_reader r TL_UNFILLED;
	struct tl_text t TL_UNFILLED;
	s64 i;

	if (!current->mm || first < 0)
		return TL_STR("");
	words_open(&r, c, current->mm->arg_start, current->mm->arg_end);
	for (i = 0; i < first && words_remain(&r); i++)
		word_skip(&r);
	tl_text_begin(c, &t);
	for (; (last < first || i <= last) && words_remain(&r) && !t.cut; i++) {
		if (i > first)
			tl_put_bytes(&t, delimiter.bytes, delimiter.length);
		word_copy(&r, &t);
	}
	return tl_text_finish(&t);
}

struct tl_str tl_environment_value(struct tl_context *c, struct tl_str name)
{
	struct word_reader r TL_UNFILLED;
	struct tl_text t TL_UNFILLED;

	if (!current->mm)
		return TL_STR("");
	words_open(&r, c, current->mm->env_start, current->mm->env_end);
	while (words_remain(&r)) {
		if (word_continues(&r, name) && word_continues(&r, TL_STR("="))) {
			tl_text_begin(c, &t);
			word_copy(&r, &t);
			return tl_text_finish(&t);
		}
	}
	return TL_STR("");
}
