/*
 * From a regular expression's program to a deterministic automaton. A state is the set of steps at
 * which the program's threads could be waiting for a byte.
 */
#include "translator/base/numbering.h"
#include "translator/front/regex.h"

#include "abi/regex.h"

#include <stdlib.h>

enum {
	MOST_WORDS = 1 << 14, /* a larger table would push the traced code out of the cache */
	MOST_WORK = 1 << 22,  /* in steps followed */
	BYTES = 256,
};

/* What a state's first word says. The rest are its steps, in order. */
enum verdict {
	NO_MATCH_YET,
	MATCHES_AT_END,
	MATCHED,
};

struct construction {
	struct arena *arena;
	const uint16_t (*steps)[2];
	const uint16_t *sets;
	int step_count;
	uint8_t classes[BYTES];
	uint8_t examples[BYTES]; /* a byte of each class */
	int class_count;
	struct numbering states;
	unsigned *visited, visit;
	uint16_t *pending, *state;
	int state_length;
	long work;
};

static bool step_reads(const struct construction *c, int step, int byte)
{
	int operand = c->steps[step][1];

	if (c->steps[step][0] == TL_REGEX_SET)
		return tl_regex_set_has(c->sets, operand, byte);
	return c->steps[step][0] == TL_REGEX_BYTE && operand == byte;
}

/* Two bytes are of one class if no step tells them apart. */
static void classes_find(struct construction *c)
{
	for (int step = 0; step < c->step_count; step++) {
		int renamed[BYTES][2] = { 0 };

		c->class_count = 0;
		for (int byte = 0; byte < BYTES; byte++) {
			int *name = &renamed[c->classes[byte]][step_reads(c, step, byte)];

			if (!*name) {
				c->examples[c->class_count++] = byte;
				*name = c->class_count;
			}
			c->classes[byte] = *name - 1;
		}
	}
}

/* Adds the readers that can be reached to c->state, unless the text ends. True if one way accepts.
 */
static bool steps_follow(struct construction *c, int step, bool at_start, bool at_end)
{
	int count = 0;

	for (;; step = c->pending[--count]) {
		for (; c->visited[step] != c->visit; c->work++) {
			enum tl_regex_op op = c->steps[step][0];

			c->visited[step] = c->visit;
			if (op == TL_REGEX_ACCEPT)
				return true;
			if (op == TL_REGEX_FORK || op == TL_REGEX_REPEAT)
				c->pending[count++] = c->steps[step][1];
			if (op == TL_REGEX_BYTE || op == TL_REGEX_SET) {
				if (!at_end)
					c->state[c->state_length++] = step;
			} else if (op == TL_REGEX_JUMP) {
				step = c->steps[step][1];
			} else if ((op != TL_REGEX_START || at_start) &&
				   (op != TL_REGEX_END || at_end)) {
				step++;
			}
		}
		if (!count)
			return false;
	}
}

/* A match may also begin here. `from` is NULL at the text's start. */
static bool threads_advance(struct construction *c, const struct numbered *from, int byte,
			    bool at_end)
{
	const uint16_t *readers = from ? from->bytes : NULL;

	c->visit++;
	for (size_t i = 1; from && i < from->size / sizeof(*readers); i++, c->work++)
		if (step_reads(c, readers[i], byte) &&
		    steps_follow(c, readers[i] + 1, false, at_end))
			return true;
	return steps_follow(c, 0, !from, at_end);
}

static int step_compare(const void *a, const void *b)
{
	return *(const uint16_t *)a - *(const uint16_t *)b;
}

static unsigned state_add(struct construction *c, enum verdict verdict)
{
	int length = verdict == MATCHED ? 1 : c->state_length;

	c->state[0] = verdict;
	qsort(c->state + 1, length - 1, sizeof(*c->state), step_compare);
	return numbering_add(c->arena, &c->states, c->state, length * sizeof(*c->state));
}

static unsigned state_after(struct construction *c, const struct numbered *from, int byte)
{
	c->state_length = 1;
	if (threads_advance(c, from, byte, false))
		return state_add(c, MATCHED);
	return state_add(c, threads_advance(c, from, byte, true) ? MATCHES_AT_END : NO_MATCH_YET);
}

static size_t row_offset(const struct construction *c, size_t state)
{
	return TL_AUTOMATON_ROWS + state * (1 + c->class_count) + 1;
}

/* Returns the table's length, or 0 if it is too large. */
static size_t table_fill(struct construction *c, uint16_t *table)
{
	const int decided = 2;

	c->state_length = 1;
	state_add(c, NO_MATCH_YET);
	state_add(c, MATCHED);
	table[TL_AUTOMATON_START] = row_offset(c, state_after(c, NULL, 0));
	table[TL_AUTOMATON_UNDECIDED] = row_offset(c, decided);
	memcpy(table + TL_AUTOMATON_CLASSES, c->classes, sizeof(c->classes));
	for (int i = 0; i < c->states.list.count; i++) {
		const struct numbered *state = c->states.list.items[i];
		uint16_t *row = table + row_offset(c, i);

		if (row_offset(c, c->states.list.count) > MOST_WORDS || c->work > MOST_WORK)
			return 0;
		row[-1] = *(const uint16_t *)state->bytes != NO_MATCH_YET;
		for (int class = 0; class < c->class_count; class ++)
			row[class] = row_offset(
				c, i < decided ? (unsigned)i
					       : state_after(c, state, c->examples[class]));
	}
	return row_offset(c, c->states.list.count) - 1;
}

struct regex regex_determinize(struct arena *arena, struct regex regex)
{
	const int step_count = regex.program[TL_REGEX_STEP_COUNT];
	const uint16_t *steps = regex.program + TL_REGEX_HEADER_WORDS;
	struct arena *work = arena_create();
	struct construction c = {
		.arena = work,
		.steps = (const uint16_t(*)[2])steps,
		.sets = steps + 2 * (size_t)step_count,
		.step_count = step_count,
		.visited = arena_array(work, unsigned, step_count),
		.pending = arena_array(work, uint16_t, step_count),
		.state = arena_array(work, uint16_t, 1 + step_count),
	};
	uint16_t *table = arena_array(work, uint16_t, MOST_WORDS);
	struct regex automaton = { 0 };

	classes_find(&c);
	automaton.length = table_fill(&c, table);
	if (automaton.length)
		automaton.program = arena_memdup(arena, table, automaton.length * sizeof(*table));
	arena_destroy(work);
	return automaton;
}
