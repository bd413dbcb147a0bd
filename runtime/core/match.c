/*
 * Running a regular expression. All ways through the program advance together, a byte at a time,
 * and no two wait at the same step, so the time is at most the text's length times the program's.
 * The match is the leftmost, and of those the longest. Groups go by the program's preferences.
 */
#include "abi/strings.h"
#include "core/bytes.h"
#include "core/error.h"
#include "core/matcher.h"
#include "core/state.h"

#define STEPS_FOR_AN_ACTION 256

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

static bool matcher_find(struct tl_context *c, struct matcher *m, const u16 *program)
{
	if (!matcher_init(c, m, program))
		return false;
	if (!tl_matcher_backtrack(c, m, program[TL_REGEX_STEP_COUNT]))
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
