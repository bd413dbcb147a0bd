/* The preprocessor's first stage: @define, and the uses of macros and their parameters. */
#include "translator/front/preprocess.h"

#include <string.h>

struct macro {
	const char *name; /* with the @ */
	struct range range;
	bool has_brackets;
	LIST(const char) parameters;
	struct token *body;
	size_t length;
};

/* One use of a macro. Arguments are expanded where the body names them, in the user's scope. */
struct expansion {
	const struct macro *macro;
	const struct expansion *outer; /* whose body holds this use */
	struct origin origin;
	size_t serial;
	struct span arguments[];
};

/* In our own libraries, each use of a macro has its own variables by such names, of any type. */
#define OWN_PREFIX "__own_"

static struct token end_token(const struct preprocessor *pp)
{
	return *pp->spans[0].end;
}

static struct token span_take(struct preprocessor *pp, struct span *span)
{
	if (span->at == span->end)
		return end_token(pp);

	struct token token = *span->at++;

	if (!span->expansion)
		return token;
	token.range.origin = &span->expansion->origin;
	if (token.kind == TOKEN_NAME && token.range.source->trusted &&
	    g_str_has_prefix(token.text, OWN_PREFIX))
		token.text =
			arena_printf(pp->u->arena, "%s_%zu", token.text, span->expansion->serial);
	return token;
}

static bool span_accept(struct span *span, int kind)
{
	if (span->at == span->end || span->at->kind != kind)
		return false;
	span->at++;
	return true;
}

static void span_push(struct preprocessor *pp, struct span span, struct range use)
{
	pp->expanded += 1 + (span.end - span.at);
	if (pp->span_count == MAX_PREPROCESSOR_DEPTH)
		preprocessor_fail(pp, use, "macros nest more than %d deep", MAX_PREPROCESSOR_DEPTH);
	else if (pp->expanded > MAX_EXPANDED_TOKENS)
		preprocessor_fail(pp, use, "macros expand to more than %d tokens",
				  MAX_EXPANDED_TOKENS);
	else
		pp->spans[pp->span_count++] = span;
}

static int parameter_find(const struct macro *macro, const char *name)
{
	for (int i = 0; i < macro->parameters.count; i++)
		if (!strcmp(macro->parameters.items[i], name))
			return i;
	return -1;
}

static void parameters_read(struct preprocessor *pp, struct span *span, struct macro *macro)
{
	struct token token;

	if (span_accept(span, ')'))
		return;
	do {
		token = span_take(pp, span);
		if (!token_is_word(token.kind))
			preprocessor_expected(pp, &token, "a parameter's name");
		else if (parameter_find(macro, token.text) >= 0)
			preprocessor_fail(pp, token.range, "there is already a parameter '%s'",
					  token.text);
		list_add(pp->u->arena, &macro->parameters, token.text);
	} while (!pp->failed && span_accept(span, ','));
	token = span_take(pp, span);
	if (token.kind != ')')
		preprocessor_expected(pp, &token, "',' or ')' after a macro's parameter");
}

static void body_read(struct preprocessor *pp, struct span *span, struct macro *macro)
{
	struct token open = span_take(pp, span);
	const struct token *first = span->at;

	if (open.kind != TOKEN_PP_OPEN)
		preprocessor_expected(pp, &open, "'%(' before the macro's body");
	for (int depth = 1; depth && !pp->failed;) {
		struct token token = span_take(pp, span);

		depth += (token.kind == TOKEN_PP_OPEN) - (token.kind == TOKEN_PP_CLOSE);
		if (token.kind == TOKEN_END)
			preprocessor_fail(pp, open.range, "this '%%(' has no closing '%%)'");
		else if (token.kind == TOKEN_DEFINE)
			preprocessor_fail(pp, token.range, "one macro cannot define another");
	}
	if (pp->failed)
		return;
	macro->length = span->at - 1 - first;
	macro->body = arena_memdup(pp->u->arena, first, macro->length * sizeof(*first));
}

static void macro_define(struct preprocessor *pp, struct span *span)
{
	struct macro *macro = arena_new(pp->u->arena, struct macro);
	struct token name = span_take(pp, span);

	if (!token_is_word(name.kind))
		preprocessor_expected(pp, &name, "a name after '@define'");
	macro->name = arena_printf(pp->u->arena, "@%s", name.text);
	macro->range = name.range;
	macro->has_brackets = span_accept(span, '(');
	if (macro->has_brackets)
		parameters_read(pp, span, macro);
	body_read(pp, span, macro);
	if (pp->failed || (pp->macro_file && pp->skipping))
		return;

	const struct macro *earlier = g_hash_table_lookup(pp->macros, macro->name);

	if (earlier) {
		preprocessor_fail(pp, name.range, "macro '%s' is already defined%s", macro->name,
				  pp->conditional_count ? "; put the conditional in its body" : "");
		diag_note(pp->u, earlier->range, "the first definition is here");
		return;
	}
	g_hash_table_insert(pp->macros, (void *)macro->name, macro);
}

/* Moves past one argument, to the ',' or ')' after it. */
static struct span argument_read(struct span *span)
{
	struct span argument = *span;

	for (int depth = 0; span->at < span->end; span->at++) {
		int kind = span->at->kind;

		if (depth <= 0 && (kind == ',' || kind == ')'))
			break;
		depth += kind == '(' || kind == '[' || kind == '{' || kind == TOKEN_PP_OPEN;
		depth -= kind == ')' || kind == ']' || kind == '}' || kind == TOKEN_PP_CLOSE;
	}
	argument.end = span->at;
	return argument;
}

static void arguments_read(struct preprocessor *pp, struct span *span, struct expansion *use)
{
	const struct macro *macro = use->macro;
	int count = 0, wanted = macro->parameters.count;

	if (span_accept(span, '(')) {
		do {
			struct span argument = argument_read(span);

			if (count < wanted)
				use->arguments[count] = argument;
			count += wanted || argument.at < argument.end;
		} while (span_accept(span, ','));

		struct token close = span_take(pp, span);

		if (close.kind != ')') {
			preprocessor_fail(pp, use->origin.use,
					  "the arguments of '%s' have no closing ')'", macro->name);
			return;
		}
		use->origin.use = range_join(use->origin.use, close.range);
	}
	if (count != wanted) {
		preprocessor_fail(pp, use->origin.use, "macro '%s' takes %d argument%s, not %d",
				  macro->name, wanted, wanted == 1 ? "" : "s", count);
		diag_note(pp->u, macro->range, "it is defined here");
	}
}

static void macro_expand(struct preprocessor *pp, struct span *span, const struct macro *macro,
			 struct range range)
{
	for (const struct expansion *outer = span->expansion; outer; outer = outer->outer) {
		if (outer->macro == macro) {
			preprocessor_fail(pp, range, "macro '%s' expands to itself", macro->name);
			return;
		}
	}

	struct expansion *use = arena_alloc(
		pp->u->arena, sizeof(*use) + macro->parameters.count * sizeof(struct span));

	use->macro = macro;
	use->outer = span->expansion;
	use->serial = pp->expanded;
	use->origin = (struct origin){ "macro", macro->name, range };
	if (macro->has_brackets)
		arguments_read(pp, span, use);
	span_push(pp, (struct span){ macro->body, macro->body + macro->length, use }, range);
}

static const struct macro *macro_find(struct preprocessor *pp, const struct span *span,
				      const struct token *name)
{
	const struct macro *own = g_hash_table_lookup(pp->macros, name->text), *shared;
	bool called = span->at < span->end && span->at->kind == '(';

	/* A library's macro keeps its meaning, whatever names the file that uses it has taken. */
	if (name->range.source != pp->source)
		return (shared = library_macro(pp->u, name->text)) ? shared : own;
	if (own || (!called && g_hash_table_contains(pp->aggregations, name->text)))
		return own;
	return library_macro(pp->u, name->text);
}

/* Returns false for an @name that is no parameter or macro, and so goes to the parser. */
static bool name_expand(struct preprocessor *pp, struct span *span, const struct token *name)
{
	int index = span->expansion ? parameter_find(span->expansion->macro, name->text + 1) : -1;

	if (index >= 0) {
		span_push(pp, span->expansion->arguments[index], name->range);
		return true;
	}

	const struct macro *macro = macro_find(pp, span, name);

	if (macro)
		macro_expand(pp, span, macro, name->range);
	return macro;
}

struct token macro_next(struct preprocessor *pp)
{
	while (!pp->failed) {
		struct span *span = &pp->spans[pp->span_count - 1];

		if (span->at == span->end && pp->span_count > 1) {
			pp->span_count--;
			continue;
		}

		struct token token = span_take(pp, span);

		if (token.kind == TOKEN_DEFINE)
			macro_define(pp, span);
		else if (token.kind != TOKEN_AT_NAME || pp->skipping ||
			 !name_expand(pp, span, &token))
			return token;
	}
	return end_token(pp);
}
