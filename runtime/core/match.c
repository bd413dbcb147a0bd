/*
 * Running a regular expression. All ways through the program advance together, a byte at a time,
 * and no two wait at the same step, so the time is at most the text's length times the program's.
 * In a short text the ways are followed one after another instead, which copies no marks.
 * The match is the leftmost, and of those the longest. Groups go by the program's preferences.
 */
#include "abi/strings.h"
#include "core/bytes.h"
#include "core/error.h"
#include "core/state.h"

#define UNSET (~0u)
#define STEPS_FOR_AN_ACTION 256
#define MOST_PLACES 8192 /* steps times positions, for following one way at a time */
#define MOST_PENDING 256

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

static bool matcher_init(struct tl_context *c, struct matcher *m, const u16 *program)
{
	const u64 steps = program[TL_REGEX_STEP_COUNT],
		  marks = 2ULL * program[TL_REGEX_GROUP_COUNT];
	const u64 list = program[TL_REGEX_READER_COUNT] * (1 + marks);
	const u64 pending = steps * sizeof(struct pending) / sizeof(u32);

	m->visited = (u32 *)tl_scratch_words(c, (steps + 2 * marks + 2 * list + pending + 1) / 2);
	if (!m->visited)
		return false;
	m->steps = (const struct step *)(program + TL_REGEX_HEADER_WORDS);
	m->sets = (const u16 *)(m->steps + steps);
	m->mark_count = marks;
	m->marks = m->visited + steps;
	m->best = m->marks + marks;
	m->waiting.words = m->best + marks;
	m->spent.words = m->waiting.words + list;
	m->pending = (struct pending *)(m->spent.words + list);
	return true;
}

static void marks_copy(const struct matcher *m, u32 *to, const u32 *from)
{
	for (u32 i = 0; i < m->mark_count; i++)
		to[i] = from[i];
}

static u32 *thread_at(const struct matcher *m, const struct threads *list, u64 index)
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

/* Follows every way from a step to those that read a byte, and leaves a thread at each. */
static void matcher_follow(struct matcher *m, u32 at)
{
	struct pending *top = m->pending;

	for (;;) {
		while (at != UNSET && m->visited[at] != m->position + 1) {
			m->visited[at] = m->position + 1;
			m->work++;
			at = step_take(m, at, &top);
		}
		if (top == m->pending)
			return;
		at = (--top)->step;
		if (at == UNSET)
			m->marks[top->mark] = top->position;
	}
}

static bool step_reads(const struct matcher *m, struct step step, u8 byte)
{
	if (step.op == TL_REGEX_BYTE)
		return step.operand == byte;
	return tl_regex_set_has(m->sets, step.operand, byte);
}

static void matcher_advance(struct matcher *m)
{
	const struct threads ready = m->waiting;
	const u8 byte = m->text.bytes[m->position++];

	m->waiting = (struct threads){ m->spent.words, 0 };
	m->spent = ready;
	for (u32 i = 0; i < ready.count; i++) {
		const u32 *thread = thread_at(m, &ready, i);

		if (thread[1] <= m->best[0] && step_reads(m, m->steps[thread[0]], byte)) {
			marks_copy(m, m->marks, thread + 1);
			matcher_follow(m, thread[0] + 1);
		}
	}
}

static bool matcher_charge(struct tl_context *c, struct matcher *m)
{
	for (; m->work >= STEPS_FOR_AN_ACTION; m->work -= STEPS_FOR_AN_ACTION)
		if (!tl_charge(c))
			return false;
	return true;
}

static void marks_clear(const struct matcher *m)
{
	for (u32 i = 0; i < m->mark_count; i++)
		m->marks[i] = UNSET;
}

static bool matcher_run(struct tl_context *c, struct matcher *m)
{
	memset(m->visited, 0, (m->marks - m->visited) * sizeof(u32));
	m->position = 0;
	m->best[0] = UNSET;
	for (;; matcher_advance(m)) {
		if (m->best[0] == UNSET) {
			marks_clear(m);
			matcher_follow(m, 0);
		}
		if (!matcher_charge(c, m))
			return false;
		if (m->position == m->text.length || (m->best[0] != UNSET && !m->waiting.count))
			return m->best[0] != UNSET;
	}
}

/* Follows each way from the matcher's position to its end. False if too many have to wait. */
static bool ways_follow(struct matcher *m, u64 steps, u64 *tried, struct pending *pending)
{
	struct pending *top = pending;

	for (u32 at = 0;;) {
		while (at != UNSET) {
			const u64 place = m->position * steps + at, bit = 1ULL << place % 64;
			const struct step step = m->steps[at];

			if (tried[place / 64] & bit)
				break;
			tried[place / 64] |= bit;
			m->work++;
			if (top == pending + MOST_PENDING)
				return false;
			if (step.op > TL_REGEX_SET)
				at = step_take(m, at, &top);
			else if (m->position < m->text.length &&
				 step_reads(m, step, m->text.bytes[m->position++]))
				at++;
			else
				break;
		}
		if (top == pending || (m->best[0] != UNSET && m->best[1] == m->text.length))
			return true;
		at = (--top)->step;
		if (at == UNSET)
			m->marks[top->mark] = top->position;
		else
			m->position = top->position;
	}
}

/* No step is tried twice at one position. Returns whether that has settled the best match. */
static bool matcher_backtrack(struct tl_context *c, struct matcher *m, u64 steps)
{
	const u64 words = steps * (m->text.length + 1) / 64 + 1;
	const u64 bytes = (words + 1) * sizeof(u64) + MOST_PENDING * sizeof(struct pending);
	u64 *tried;

	if (words > MOST_PLACES / 64 || bytes > (u64)(c->limit - c->top))
		return false;
	tried = tl_scratch_words(c, bytes / sizeof(u64) - 1);
	for (u64 i = 0; i < words; i++)
		tried[i] = 0;
	m->best[0] = UNSET;
	marks_clear(m);
	for (u32 start = 0; start <= m->text.length && m->best[0] == UNSET; start++) {
		m->position = start;
		if (!ways_follow(m, steps, tried, (struct pending *)(tried + words)))
			return false;
	}
	return true;
}

static bool matcher_find(struct tl_context *c, struct matcher *m, const u16 *program)
{
	if (!matcher_init(c, m, program))
		return false;
	if (!matcher_backtrack(c, m, program[TL_REGEX_STEP_COUNT]))
		return matcher_run(c, m);
	return matcher_charge(c, m) && m->best[0] != UNSET;
}

static bool match_keep(struct tl_context *c, const struct matcher *m)
{
	struct tl_state *state = c->state;
	const u32 start = m->best[0];

	if (!tl_keep(c, &state->match,
		     (struct tl_str){ m->text.bytes + start, m->best[1] - start }))
		return false;
	state->group_count = m->mark_count / 2;
	for (u64 i = 0; i < state->group_count; i++) {
		bool used = m->best[2 * i + 1] != UNSET;

		state->groups[i].start = used ? m->best[2 * i] - start : 0;
		state->groups[i].end = used ? m->best[2 * i + 1] - start : 0;
	}
	return true;
}

bool tl_match(struct tl_context *c, struct tl_str s, const u16 *program)
{
	struct matcher m = { .text = s.length ? s : TL_STR("") };
	char *top = c->top;
	bool found = matcher_find(c, &m, program);

	c->top = top;
	return found && (!c->state || match_keep(c, &m));
}
