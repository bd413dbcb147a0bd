/*
 * The running program's arguments and environment. They are searched here and not by a script,
 * since a program with thousands of them would otherwise use up a handler's actions.
 */
#include "kernel/compat.h"

#include "abi/memory.h"
#include "abi/primitives.h"
#include "abi/text.h"
#include "kernel/primitive/access.h"

/* Reads strings that lie end to end in user memory. */
struct word_reader {
	struct tl_context *context;
	u64 next, end;
	u64 fetched; /* `piece` holds the bytes up to here */
	char piece[64];
};

static bool words_remain(const struct word_reader *r)
{
	return r->next < r->end && !r->context->error;
}

/* Gives 0 at the end of a word, at the end of them all, and on an error. */
static char word_byte(struct word_reader *r)
{
	u64 start = round_down(r->next, sizeof(r->piece));

	if (!words_remain(r))
		return 0;
	if (r->next >= r->fetched) {
		if (!tl_user_fetch(r->context, r->piece, start, sizeof(r->piece)))
			return 0;
		r->fetched = start + sizeof(r->piece);
	}
	return r->piece[r->next++ - start];
}

static void word_skip(struct word_reader *r)
{
	while (word_byte(r))
		continue;
}

static void word_copy(struct word_reader *r, struct tl_text *t)
{
	char byte;

	while (!t->cut && (byte = word_byte(r)))
		tl_put_bytes(t, &byte, 1);
}

/* Leaves the reader after the "NAME=" if the word starts so, and otherwise after the word. */
static bool word_assigns(struct word_reader *r, struct tl_str name)
{
	u64 i;

	for (i = 0; i <= name.length; i++) {
		char byte = word_byte(r);

		if (!byte)
			return false;
		if (byte != (i < name.length ? name.bytes[i] : '=')) {
			word_skip(r);
			return false;
		}
	}
	return true;
}

/* A program may move these bounds with prctl(), so they are held to what exec() can make. */
static void words_open(struct word_reader *r, struct tl_context *c, u64 start, u64 end)
{
	*r = (struct word_reader){ .context = c, .next = start };
	r->end = min_t(u64, end, start + _STK_LIM);
}

struct tl_str tl_command_line(struct tl_context *c, s64 first, s64 last, struct tl_str delimiter)
{
	struct word_reader r;
	struct tl_text t;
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
	struct word_reader r;
	struct tl_text t;

	if (!current->mm)
		return TL_STR("");
	words_open(&r, c, current->mm->env_start, current->mm->env_end);
	while (words_remain(&r)) {
		if (word_assigns(&r, name)) {
			tl_text_begin(c, &t);
			word_copy(&r, &t);
			return tl_text_finish(&t);
		}
	}
	return TL_STR("");
}
