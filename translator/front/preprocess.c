/* The preprocessor's state, and its second stage: %( TEST %? TOKENS %: TOKENS %). */
#include "translator/front/preprocess.h"

/* Finds each `@name[...]... = @operator(`, which keeps a library's macro from taking that name. */
static void aggregations_find(struct preprocessor *pp)
{
	g_autoptr(GPtrArray) indexed = g_ptr_array_new();
	const char *name = NULL;

	for (const struct token *t = (void *)pp->tokens->data; t->kind != TOKEN_END; t++) {
		if (t->kind == '=' && name && t[1].kind == TOKEN_AT_NAME && t[2].kind == '(')
			g_hash_table_add(pp->aggregations, (void *)name);
		else if (t->kind == '[')
			g_ptr_array_add(indexed, (void *)name);

		if (t->kind == ']' && indexed->len)
			name = g_ptr_array_steal_index(indexed, indexed->len - 1);
		else
			name = t->kind == TOKEN_AT_NAME ? t->text : NULL;
	}
}

struct preprocessor *preprocessor_create(struct unit *u, struct source *source)
{
	struct preprocessor *pp = g_new0(struct preprocessor, 1);

	pp->u = u;
	pp->source = source;
	pp->tokens = source_tokens(u, source);
	pp->macros = arena_text_table(u->arena);
	pp->aggregations = g_hash_table_new(g_str_hash, g_str_equal);
	pp->spans[0].at = (void *)pp->tokens->data;
	pp->spans[0].end = pp->spans[0].at + pp->tokens->len - 1;
	pp->span_count = 1;
	aggregations_find(pp);
	return pp;
}

void preprocessor_destroy(struct preprocessor *pp)
{
	g_hash_table_unref(pp->aggregations);
	g_array_unref(pp->tokens);
	g_free(pp);
}

void preprocessor_fail(struct preprocessor *pp, struct range range, const char *format, ...)
{
	va_list args;

	if (pp->failed)
		return;
	pp->failed = true;
	va_start(args, format);
	diag_error(pp->u, range, "%s", arena_vprintf(pp->u->arena, format, args));
	va_end(args);
}

void preprocessor_expected(struct preprocessor *pp, const struct token *found, const char *what)
{
	if (found->kind == TOKEN_INVALID)
		preprocessor_fail(pp, found->range, "%s", found->text);
	else
		preprocessor_fail(pp, found->range, "expected %s, found %s", what,
				  token_describe(pp->u, found));
}

/* Drops the rest of the innermost conditional's branch, and returns the token that ends it. */
static struct token branch_skip(struct preprocessor *pp)
{
	struct token token;
	int depth = 0;

	pp->skipping = true;
	while ((token = macro_next(pp)).kind != TOKEN_END) {
		if (!depth && (token.kind == TOKEN_PP_ELSE || token.kind == TOKEN_PP_CLOSE))
			break;
		depth += (token.kind == TOKEN_PP_OPEN) - (token.kind == TOKEN_PP_CLOSE);
	}
	pp->skipping = false;
	return token;
}

/* Takes the %: or %) of the innermost conditional. Returns whether another branch begins. */
static bool branch_end(struct preprocessor *pp, struct token token)
{
	if (!pp->conditional_count) {
		preprocessor_fail(pp, token.range, "this '%s' belongs to no '%%('", token.text);
		return false;
	}

	struct conditional *conditional = &pp->conditionals[pp->conditional_count - 1];

	if (token.kind == TOKEN_PP_CLOSE) {
		pp->conditional_count--;
		return false;
	}
	if (token.kind == TOKEN_END)
		preprocessor_fail(pp, conditional->range, "this '%%(' has no closing '%%)'");
	else if (conditional->in_else)
		preprocessor_fail(pp, token.range, "a conditional has only one '%%:'");
	conditional->in_else = true;
	return !pp->failed;
}

static void conditional_open(struct preprocessor *pp, struct range range)
{
	if (pp->conditional_count == MAX_PREPROCESSOR_DEPTH) {
		preprocessor_fail(pp, range, "conditionals nest more than %d deep",
				  MAX_PREPROCESSOR_DEPTH);
		return;
	}
	pp->conditionals[pp->conditional_count++] = (struct conditional){ .range = range };
	if (!condition_read(pp))
		branch_end(pp, branch_skip(pp));
}

struct token preprocessor_next(struct preprocessor *pp)
{
	for (;;) {
		struct token token = macro_next(pp);

		switch (token.kind) {
		case TOKEN_PP_OPEN:
			conditional_open(pp, token.range);
			break;
		case TOKEN_PP_ELSE:
		case TOKEN_PP_CLOSE:
			if (branch_end(pp, token))
				branch_end(pp, branch_skip(pp));
			break;
		case TOKEN_END:
			if (pp->conditional_count)
				branch_end(pp, token);
			return token;
		default:
			return token;
		}
	}
}

GHashTable *macro_file_read(struct unit *u, struct source *source)
{
	struct preprocessor *pp = preprocessor_create(u, source);
	GHashTable *macros = pp->macros;

	pp->macro_file = true;

	struct token token = preprocessor_next(pp);

	if (token.kind != TOKEN_END)
		preprocessor_expected(pp, &token, "only '@define' in a .stpm file");
	preprocessor_destroy(pp);
	return macros;
}
