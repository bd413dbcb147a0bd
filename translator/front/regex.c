/* Parses an extended regular expression into a tree, and emits the steps of abi/regex.h. */
#include "translator/front/regex.h"

#include "abi/regex.h"

#include <glib.h>
#include <stdbool.h>
#include <string.h>

#define MOST_STEPS 8000
#define MOST_REPEATS 1000
#define DEEPEST 200
#define UNBOUNDED (-1)

enum term_kind {
	TERM_STEP,
	TERM_SEQUENCE,
	TERM_CHOICE,
	TERM_GROUP,
	TERM_REPEAT,
};

struct term {
	enum term_kind kind;
	enum tl_regex_op op;
	int operand; /* of a step, or the number of a group */
	int least, most;
	int depth;
	LIST(struct term) parts;
};

struct set {
	uint16_t words[TL_REGEX_SET_WORDS];
};

struct compiler {
	struct arena *arena;
	const char *at;
	const char *error;
	int group_count;
	LIST(struct set) sets;
	uint16_t (*steps)[2];
	int step_count;
	int reader_count;
};

static const struct {
	const char *name;
	unsigned types;
	const char *others;
} classes[] = {
	{ "[:alnum:]", G_ASCII_ALNUM, "" }, { "[:alpha:]", G_ASCII_ALPHA, "" },
	{ "[:blank:]", 0, " \t" },	    { "[:cntrl:]", G_ASCII_CNTRL, "" },
	{ "[:digit:]", G_ASCII_DIGIT, "" }, { "[:graph:]", G_ASCII_GRAPH, "" },
	{ "[:lower:]", G_ASCII_LOWER, "" }, { "[:print:]", G_ASCII_PRINT, "" },
	{ "[:punct:]", G_ASCII_PUNCT, "" }, { "[:space:]", G_ASCII_SPACE, "\v" },
	{ "[:upper:]", G_ASCII_UPPER, "" }, { "[:xdigit:]", G_ASCII_XDIGIT, "" },
};

/* Skipping to the end of the pattern makes every loop of the parser stop. */
static void compiler_fail(struct compiler *c, const char *error)
{
	if (!c->error)
		c->error = error;
	c->at = "";
}

static bool compiler_accept(struct compiler *c, const char *text)
{
	if (!g_str_has_prefix(c->at, text))
		return false;
	c->at += strlen(text);
	return true;
}

static struct term *term_new(struct compiler *c, enum term_kind kind)
{
	return arena_make(c->arena, struct term, .kind = kind);
}

static struct term *term_add(struct compiler *c, struct term *term, struct term *part)
{
	list_add(c->arena, &term->parts, part);
	term->depth = MAX(term->depth, part->depth + 1);
	if (term->depth > DEEPEST)
		compiler_fail(c, "it is nested too deeply");
	return term;
}

static struct term *step_new(struct compiler *c, enum tl_regex_op op, int operand)
{
	return arena_make(c->arena, struct term, TERM_STEP, .op = op, .operand = operand);
}

static void set_add(struct set *set, int first, int last)
{
	for (int byte = first; byte <= last; byte++)
		set->words[byte / 16] |= 1 << byte % 16;
}

static struct term *set_finish(struct compiler *c, struct set *set, bool inverted)
{
	for (int i = 0; inverted && i < TL_REGEX_SET_WORDS; i++)
		set->words[i] = ~set->words[i];
	list_add(c->arena, &c->sets, set);
	if (c->sets.count > MOST_STEPS)
		compiler_fail(c, "it is too large");
	return step_new(c, TL_REGEX_SET, c->sets.count - 1);
}

/* A byte, or a backslash and the byte that it quotes or the letter of a control character. */
static int byte_parse(struct compiler *c)
{
	static const char letters[] = "abtnvfr";
	bool quoted = compiler_accept(c, "\\");
	int byte = (unsigned char)*c->at;

	if (!byte) {
		compiler_fail(c, quoted ? "it ends with a backslash" : "a '[' has no ']'");
		return 0;
	}
	c->at++;
	if (quoted && strchr(letters, byte))
		return '\a' + (int)(strchr(letters, byte) - letters);
	return byte;
}

static void class_parse(struct compiler *c, struct set *set)
{
	for (size_t i = 0; i < G_N_ELEMENTS(classes); i++) {
		if (!compiler_accept(c, classes[i].name))
			continue;
		for (int byte = 1; byte < 128; byte++)
			if (g_ascii_table[byte] & classes[i].types ||
			    strchr(classes[i].others, byte))
				set_add(set, byte, byte);
		return;
	}
	compiler_fail(c, "it has an unknown class; they are like [:alpha:] and [:digit:]");
}

/* bracket: '[' '^'? (class | byte ('-' byte)?)+ ']' */
static struct term *bracket_parse(struct compiler *c)
{
	struct set *set = arena_new(c->arena, struct set);
	bool inverted = compiler_accept(c, "^");

	do {
		int first, last;

		if (g_str_has_prefix(c->at, "[:")) {
			class_parse(c, set);
			continue;
		}
		first = last = byte_parse(c);
		if (!g_str_has_prefix(c->at, "-]") && compiler_accept(c, "-"))
			last = byte_parse(c);
		if (last < first)
			compiler_fail(c, "a range in brackets goes backwards");
		set_add(set, first, last);
	} while (!c->error && !compiler_accept(c, "]"));
	return set_finish(c, set, inverted);
}

static struct term *choice_parse(struct compiler *c);

static struct term *group_parse(struct compiler *c)
{
	struct term *group = term_new(c, TERM_GROUP);

	group->operand = c->group_count++;
	if (c->group_count > TL_REGEX_GROUPS)
		compiler_fail(c, arena_printf(c->arena, "it has more than %d groups",
					      TL_REGEX_GROUPS - 1));
	return term_add(c, group, choice_parse(c));
}

/* atom: '(' choice ')' | bracket | '.' | '^' | '$' | byte */
static struct term *atom_parse(struct compiler *c)
{
	if (compiler_accept(c, "(")) {
		struct term *group = group_parse(c);

		if (!compiler_accept(c, ")"))
			compiler_fail(c, "a '(' has no ')'");
		return group;
	}
	if (compiler_accept(c, "["))
		return bracket_parse(c);
	if (compiler_accept(c, "."))
		return set_finish(c, arena_new(c->arena, struct set), true);
	if (compiler_accept(c, "^"))
		return step_new(c, TL_REGEX_START, 0);
	if (compiler_accept(c, "$"))
		return step_new(c, TL_REGEX_END, 0);
	if (strchr("*+?{", *c->at))
		compiler_fail(c, arena_printf(c->arena, "'%c' has nothing to repeat", *c->at));
	return step_new(c, TL_REGEX_BYTE, byte_parse(c));
}

static int count_parse(struct compiler *c, int if_absent)
{
	int count = 0;

	if (!g_ascii_isdigit(*c->at))
		return if_absent;
	while (g_ascii_isdigit(*c->at) && count <= MOST_REPEATS)
		count = count * 10 + *c->at++ - '0';
	if (count > MOST_REPEATS)
		compiler_fail(c, arena_printf(c->arena, "a bound is over %d", MOST_REPEATS));
	return count;
}

/* bounds: '*' | '+' | '?' | '{' count (',' count?)? '}' */
static void bounds_parse(struct compiler *c, struct term *repeat)
{
	char sign = *c->at++;

	repeat->least = sign == '+';
	repeat->most = sign == '?' ? 1 : UNBOUNDED;
	if (sign != '{')
		return;
	if (*c->at == '}')
		compiler_fail(c, "a bound is like {2}, {2,} or {2,5}");
	repeat->least = count_parse(c, 0);
	repeat->most = compiler_accept(c, ",") ? count_parse(c, UNBOUNDED) : repeat->least;
	if (!compiler_accept(c, "}"))
		compiler_fail(c, "a bound is like {2}, {2,} or {2,5}");
	if (repeat->most != UNBOUNDED && repeat->most < repeat->least)
		compiler_fail(c, "a bound goes backwards");
}

/* sequence: (atom bounds*)* */
static struct term *sequence_parse(struct compiler *c)
{
	struct term *sequence = term_new(c, TERM_SEQUENCE);

	while (*c->at && *c->at != '|' && *c->at != ')') {
		struct term *term = atom_parse(c);

		while (*c->at && strchr("*+?{", *c->at)) {
			struct term *repeat = term_new(c, TERM_REPEAT);

			bounds_parse(c, repeat);
			term = term_add(c, repeat, term);
		}
		term_add(c, sequence, term);
	}
	return sequence;
}

/* choice: sequence ('|' sequence)* */
static struct term *choice_parse(struct compiler *c)
{
	struct term *choice = term_new(c, TERM_CHOICE);

	do
		term_add(c, choice, sequence_parse(c));
	while (compiler_accept(c, "|"));
	return choice;
}

/* Returns the step's number. */
static int step_emit(struct compiler *c, enum tl_regex_op op, int operand)
{
	if (c->step_count == MOST_STEPS) {
		compiler_fail(c, "it is too large");
		return 0;
	}
	c->steps[c->step_count][0] = op;
	c->steps[c->step_count][1] = operand;
	c->reader_count += op == TL_REGEX_BYTE || op == TL_REGEX_SET;
	return c->step_count++;
}

/* Points a chain of steps, linked by their operands and ended by 0, at the next step. */
static void steps_resolve(struct compiler *c, int chain)
{
	while (chain && !c->error) {
		int next = c->steps[chain][1];

		c->steps[chain][1] = c->step_count;
		chain = next;
	}
}

static void term_emit(struct compiler *c, const struct term *term);

static void choice_emit(struct compiler *c, const struct term *choice)
{
	int last = choice->parts.count - 1, exits = 0;

	for (int i = 0; i < last; i++) {
		int fork = step_emit(c, TL_REGEX_FORK, 0);

		term_emit(c, choice->parts.items[i]);
		exits = step_emit(c, TL_REGEX_JUMP, exits);
		steps_resolve(c, fork);
	}
	term_emit(c, choice->parts.items[last]);
	steps_resolve(c, exits);
}

static void repeat_emit(struct compiler *c, const struct term *repeat)
{
	int copies = repeat->most == UNBOUNDED ? MAX(repeat->least, 1) : repeat->most;
	int exits = 0, start = 0;

	/* With a step of its own, even {0} counts towards the limit on size. */
	if (!copies)
		exits = step_emit(c, TL_REGEX_JUMP, 0);
	for (int i = 0; i < copies; i++) {
		if (i >= repeat->least)
			exits = step_emit(c, TL_REGEX_FORK, exits);
		start = c->step_count;
		term_emit(c, repeat->parts.items[0]);
	}
	if (repeat->most == UNBOUNDED)
		step_emit(c, TL_REGEX_REPEAT, start);
	steps_resolve(c, exits);
}

static void term_emit(struct compiler *c, const struct term *term)
{
	if (c->error)
		return;
	switch (term->kind) {
	case TERM_STEP:
		step_emit(c, term->op, term->operand);
		break;
	case TERM_SEQUENCE:
		for (int i = 0; i < term->parts.count; i++)
			term_emit(c, term->parts.items[i]);
		break;
	case TERM_CHOICE:
		choice_emit(c, term);
		break;
	case TERM_GROUP:
		step_emit(c, TL_REGEX_MARK, 2 * term->operand);
		term_emit(c, term->parts.items[0]);
		step_emit(c, TL_REGEX_MARK, 2 * term->operand + 1);
		break;
	case TERM_REPEAT:
		repeat_emit(c, term);
		break;
	}
}

static struct regex program_assemble(const struct compiler *c)
{
	size_t sets_at = TL_REGEX_HEADER_WORDS + 2 * (size_t)c->step_count;
	size_t length = sets_at + (size_t)c->sets.count * TL_REGEX_SET_WORDS;
	uint16_t *program = arena_array(c->arena, uint16_t, length);

	program[TL_REGEX_STEP_COUNT] = c->step_count;
	program[TL_REGEX_GROUP_COUNT] = c->group_count;
	program[TL_REGEX_READER_COUNT] = c->reader_count;
	memcpy(program + TL_REGEX_HEADER_WORDS, c->steps, c->step_count * sizeof(*c->steps));
	for (size_t i = 0; i < (size_t)c->sets.count; i++)
		memcpy(program + sets_at + i * TL_REGEX_SET_WORDS, c->sets.items[i],
		       sizeof(struct set));
	return (struct regex){ .program = program, .length = length };
}

struct regex regex_compile(struct arena *arena, const char *pattern)
{
	uint16_t steps[MOST_STEPS][2];
	struct compiler c = { .arena = arena, .at = pattern, .steps = steps };
	const struct term *whole = group_parse(&c);

	if (*c.at)
		compiler_fail(&c, "a ')' has no '('");
	term_emit(&c, whole);
	step_emit(&c, TL_REGEX_ACCEPT, 0);
	return c.error ? (struct regex){ .error = c.error } : program_assemble(&c);
}
