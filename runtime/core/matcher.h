/* The state of a regular expression that is being matched, and the meaning of its steps. */
#ifndef TL_CORE_MATCHER_H
#define TL_CORE_MATCHER_H

#include "abi/context.h"
#include "abi/regex.h"

#define UNSET (~0u)

struct step {
	u16 op;
	u16 operand;
};

/* Each thread is the number of its step and then its marks. The most preferred comes first. */
struct threads {
	u32 *words;
	u32 count;
};

/* A step to come back to or, if `step` is UNSET, a mark to put back. */
struct pending {
	u32 step;
	u32 mark, position; /* the position is also that of the step */
};

struct matcher {
	const struct step *steps;
	const u16 *sets;
	struct tl_str text;
	u32 mark_count;
	u32 position;
	u32 work;
	u32 *visited; /* for each step, one more than the position that it was last reached at */
	u32 *marks;   /* of the way that is being followed */
	u32 *best;    /* of the best match so far; the first is UNSET if there is none */
	struct pending *pending;
	struct threads waiting, spent;
};

TL_INLINE void marks_copy(const struct matcher *m, u32 *to, const u32 *from)
{
	for (u32 i = 0; i < m->mark_count; i++)
		to[i] = from[i];
}

TL_INLINE u32 *thread_at(const struct matcher *m, const struct threads *list, u64 index)
{
	return list->words + index * (1 + m->mark_count);
}

/* Takes one step that reads nothing. Returns the next, or UNSET if this way stops here. */
TL_INLINE u32 step_take(struct matcher *m, u32 at, struct pending **top)
{
	const struct step step = m->steps[at];
	u32 *thread;

	switch (step.op) {
	case TL_REGEX_START:
		return m->position == 0 ? at + 1 : UNSET;
	case TL_REGEX_END:
		return m->position == m->text.length ? at + 1 : UNSET;
	case TL_REGEX_MARK:
		*(*top)++ = (struct pending){ UNSET, step.operand, m->marks[step.operand] };
		m->marks[step.operand] = m->position;
		return at + 1;
	case TL_REGEX_JUMP:
		return step.operand;
	case TL_REGEX_FORK:
		*(*top)++ = (struct pending){ step.operand, 0, m->position };
		return at + 1;
	case TL_REGEX_REPEAT:
		*(*top)++ = (struct pending){ at + 1, 0, m->position };
		return step.operand;
	case TL_REGEX_ACCEPT:
		if (m->marks[0] < m->best[0] ||
		    (m->marks[0] == m->best[0] && m->marks[1] > m->best[1]))
			marks_copy(m, m->best, m->marks);
		return UNSET;
	default:
		thread = thread_at(m, &m->waiting, m->waiting.count++);
		thread[0] = at;
		marks_copy(m, thread + 1, m->marks);
		return UNSET;
	}
}

TL_INLINE bool step_reads(const struct matcher *m, struct step step, u8 byte)
{
	if (step.op == TL_REGEX_BYTE)
		return step.operand == byte;
	return tl_regex_set_has(m->sets, step.operand, byte);
}

TL_INLINE void marks_clear(const struct matcher *m)
{
	for (u32 i = 0; i < m->mark_count; i++)
		m->marks[i] = UNSET;
}

/* Returns whether it has settled the best match, which it can in a short text. */
bool tl_matcher_backtrack(struct tl_context *c, struct matcher *shared, u64 step_count);

#endif
