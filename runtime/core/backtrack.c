/*
 * Following the ways through a regular expression one after another, which copies no marks. No
 * choice is made twice at one position.
 */
#include "abi/strings.h"
#include "core/bytes.h"
#include "core/matcher.h"

#define MOST_PLACES 8192 /* steps times positions, for following one way at a time */
#define MOST_PENDING 256

struct tracker {
	u64 step_count;
	u64 *tried; /* a bit for each choice at each position */
	struct pending *pending;
};

/* Returns the step after the readers that start at `at`, or UNSET if one of them fails. */
TL_INLINE u32 readers_pass(const struct matcher *m, u32 at, u64 *position)
{
	for (; m->steps[at].op <= TL_REGEX_SET; at++)
		if (*position == m->text.length ||
		    !step_reads(m, m->steps[at], m->text.bytes[(*position)++]))
			return UNSET;
	return at;
}

TL_INLINE bool choice_is_new(const struct tracker *k, u32 at, u64 position)
{
	const u64 place = position * k->step_count + at, bit = 1ULL << place % 64;
	const bool is_new = !(k->tried[place / 64] & bit);

	k->tried[place / 64] |= bit;
	return is_new;
}

TL_INLINE const struct step *marks_pass(const struct step *step)
{
	while (step->op == TL_REGEX_MARK)
		step++;
	return step;
}

/*
 * Where a step repeats one reader, and a byte follows, there is no choice until that byte comes.
 * Returns the position at which there is.
 */
TL_INLINE u64 run_pass(struct matcher *m, u32 at, u64 position)
{
	const struct step *repeat = &m->steps[at], *after = marks_pass(repeat + 1);
	const u64 start = position;

	if (repeat->operand != at - 1 || repeat[-1].op > TL_REGEX_SET || after->op != TL_REGEX_BYTE)
		return position;

	const struct step reader = repeat[-1];
	const u8 *bytes = (const u8 *)m->text.bytes, stop = after->operand;

	while (position < m->text.length && bytes[position] != stop &&
	       step_reads(m, reader, bytes[position]))
		position++;
	m->work += (position - start) / 2;
	return position;
}

/* Follows each way from a position to its end. False if too many have to wait, or it is slow. */
TL_INLINE bool ways_follow(struct matcher *m, const struct tracker *k, u64 position)
{
	struct pending *top = k->pending;

	for (u32 at = 0;;) {
		while (at != UNSET && (at = readers_pass(m, at, &position)) != UNSET) {
			if (top == k->pending + MOST_PENDING || ++m->work > MOST_PLACES)
				return false;
			if (m->steps[at].op == TL_REGEX_REPEAT)
				position = run_pass(m, at, position);
			m->position = position;
			if ((m->steps[at].op == TL_REGEX_FORK ||
			     m->steps[at].op == TL_REGEX_REPEAT) &&
			    !choice_is_new(k, at, position))
				break;
			at = step_take(m, at, &top);
		}
		if (top == k->pending || (m->best[0] != UNSET && m->best[1] == m->text.length))
			return true;
		at = (--top)->step;
		if (at == UNSET)
			m->marks[top->mark] = top->position;
		else
			position = top->position;
	}
}

/* The next position from which there may be a match, if every match starts with one byte. */
static u64 start_find(const struct matcher *m, u64 position)
{
	const struct step *first = marks_pass(m->steps);

	if (first->op != TL_REGEX_BYTE)
		return position;
	return position + tl_str_find(tl_str_from(m->text, position), (char)first->operand);
}

bool tl_matcher_backtrack(struct tl_context *c, struct matcher *shared, u64 step_count)
{
	const u64 words = step_count * (shared->text.length + 1) / 64 + 1;
	const u64 all_words = words + MOST_PENDING * sizeof(struct pending) / sizeof(u64);
	struct matcher m = *shared; /* which can stay in registers */
	struct tracker k = { .step_count = step_count };
	bool is_settled = true;

	if (words > MOST_PLACES / 64 || (all_words + 1) * sizeof(u64) > (u64)(c->limit - c->top))
		return false;
	k.tried = tl_scratch_words(c, all_words);
	k.pending = (struct pending *)(k.tried + words);
	for (u64 i = 0; i < words; i++)
		k.tried[i] = 0;
	m.best[0] = UNSET;
	marks_clear(shared);
	for (u64 start = 0; is_settled && m.best[0] == UNSET &&
			    (start = start_find(shared, start)) <= m.text.length;
	     start++)
		is_settled = ways_follow(&m, &k, start);
	shared->work = m.work;
	return is_settled;
}
