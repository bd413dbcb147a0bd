/* Regular expressions. An automaton decides, and the slower matcher runs only to find groups. */
#include "translator/front/regex.h"
#include "translator/lower/lower.h"

struct pattern {
	struct regex regex, automaton;
};

/* The probes of a wildcard each have a copy of the expression. */
static const struct pattern *pattern_get(struct lowering *l, const char *text)
{
	struct arena *arena = l->u->arena;
	unsigned number = numbering_add_text(arena, &l->pattern_texts, text);

	if (number == (unsigned)l->patterns.count) {
		struct regex regex = regex_compile(arena, text);

		list_add(arena, &l->patterns,
			 arena_make(arena, struct pattern, regex, regex_determinize(arena, regex)));
	}
	return l->patterns.items[number];
}

static struct value value_regex(struct builder *b, struct regex regex)
{
	struct numbering *regexes = &b->l->program->regexes;
	unsigned number = numbering_add(b->u->arena, regexes, regex.program,
					regex.length * sizeof(*regex.program));

	return (struct value){ .ir = { IR_CONSTANT, TL_KIND_regex,
				       .data = regexes->list.items[number] } };
}

struct value lower_match(struct builder *b, struct expr *e)
{
	const struct pattern *pattern = pattern_get(b->l, e->text);
	struct value s = value_as_string(b, lower_expr(b, e->args.items[0])), found;
	struct ir_block outer;

	s = value_expand(b, s, e->range);
	if (!pattern->automaton.program)
		return attempt(b, e->range, match, s, value_regex(b, pattern->regex));
	found = operate(b, search, s, value_regex(b, pattern->automaton));
	if (b->l->wants_groups) {
		outer = block_begin(b);
		attempt(b, e->range, match, s, value_regex(b, pattern->regex));
		block_wrap_if(b, outer, found);
	}
	return found;
}
