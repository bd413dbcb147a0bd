/* The wording of syntax errors. */
#include "translator/front/parser.h"
#include "translator/tree/bpftrace.h"

#include <string.h>

static const char *const keywords[] = { "function", "global", "private", "probe" };

/* What is worth naming when it is expected. Any operator could follow an operand, so none is. */
static const char *const landmarks[] = {
	"a name",   "an @name", "a number", "a string", "a $variable", "'catch'", "'function'",
	"'global'", "'in'",	"'{'",	    "'('",	"'['",	       "')'",	  "']'",
	"'}'",	    "','",	"':'",	    "';'",	"'='",
};

static bool has(const char *const *expected, const char *name)
{
	return g_strv_contains(expected, name);
}

static bool landmark_applies(const char *const *expected, const char *name)
{
	if (!has(expected, name))
		return false;
	if (has(expected, "'/'"))
		return strchr(")],:;", name[1]) && name[2] == '\'';
	/* A function's name may be followed by a type, and its parameters by a priority. */
	if (!strcmp(name, "':'") || !strcmp(name, "an @name"))
		return false;
	return !has(expected, "'.'") || !strcmp(name, "'{'") || !strcmp(name, "'}'");
}

static const char *landmarks_list(struct unit *u, const char *const *expected)
{
	const char *list = NULL, *last = NULL;

	for (size_t i = 0; i < G_N_ELEMENTS(landmarks); i++) {
		if (!landmark_applies(expected, landmarks[i]))
			continue;
		if (last)
			list = list ? arena_printf(u->arena, "%s, %s", list, last) : last;
		last = landmarks[i];
	}
	if (!list)
		return last ? last : "an operator";
	return arena_printf(u->arena, "%s or %s", list, last);
}

static bool expects_declaration(const char *const *expected)
{
	return has(expected, "the end of the script");
}

static bool expects_statement(const char *const *expected)
{
	return has(expected, "'while'") && has(expected, "a string");
}

static bool expects_handler(const char *const *expected)
{
	return has(expected, "'.'") && has(expected, "'{'") && !has(expected, "'/'");
}

static const char *expectation(const struct parser *p, const char *const *expected)
{
	const char *previous = p->previous.text ? token_describe(p->u, &p->previous) : "";
	const char *what;

	if (expects_declaration(expected))
		return "'probe', 'function' or 'global'";
	if (expects_statement(expected))
		return has(expected, "'}'") ? "a statement or '}'" : "a statement";
	if (p->previous.kind == TOKEN_MATCH)
		what = "a regular expression in a string literal";
	else if (has(expected, "'~'"))
		what = "an expression";
	else if (has(expected, "'while'"))
		what = has(expected, "'*'") ? "a probe point" : "a name";
	else if (expects_handler(expected))
		return "'{' after the probe point";
	else
		what = landmarks_list(p->u, expected);
	return arena_printf(p->u->arena, "%s after %s", what, previous);
}

/* bpftrace's probes are not made of our tokens, so this reads the text from one on. */
static const char *probe_hint(const struct parser *p, const struct token *first)
{
	const char *text;

	if (!token_is_word(first->kind) || first->pasted)
		return NULL;
	text = first->range.source->text + first->range.begin;
	return bpftrace_hint(p->u, BPFTRACE_PROBE,
			     arena_strndup(p->u->arena, text, strcspn(text, " \t\r\n,{")));
}

static const char *hint(const struct parser *p, const char *const *expected)
{
	const struct token *token = &p->token;
	struct suggestion suggestion = { .wanted = token->text };

	if (expects_handler(expected) && token->kind == '/')
		return "; write a condition as 'if (...)' in the handler";
	if (expects_handler(expected) && token->kind == ':')
		return probe_hint(p, &p->previous) ?: "";
	if (expects_declaration(expected)) {
		suggestion.hint = probe_hint(p, token);
		for (size_t i = 0; token->kind == TOKEN_NAME && i < G_N_ELEMENTS(keywords); i++)
			suggestion_offer(&suggestion, keywords[i]);
		if (suggestion.best || suggestion.hint)
			return suggestion_hint(p->u, &suggestion, "");
		if (token->kind == '}')
			return "; it closes nothing";
		if (has(expected, "','") && !token->starts_line && !token_is_word(token->kind))
			return "; a global has at most a [size], or one literal as its first value";
		return token_is_word(token->kind) ? "; statements belong in a probe or a function"
						  : "";
	}
	if (token->pasted && token->range.source->text[token->range.begin] == '$')
		return "; $N pastes an argument as code, and @N as a string";
	if (token_is_word(token->kind) && has(expected, "a name") && !token->starts_line &&
	    token->kind != TOKEN_ELSE && token->kind != TOKEN_CATCH)
		return ", which is a reserved word";
	return "";
}

void parser_report(struct parser *p, const char *const *expected)
{
	const struct token *token = &p->token;

	if (p->pp->failed)
		return;
	if (token->kind == TOKEN_INVALID) {
		diag_error(p->u, token->range, "%s", token->text);
		return;
	}
	if (expects_statement(expected) && has(expected, "'}'") &&
	    (token->kind == TOKEN_END || (parser_at_declaration(p) && token->starts_line))) {
		diag_error(p->u, token->range, "expected '}' before %s",
			   token_describe(p->u, token));
		diag_note(p->u, p->declaration, "this declaration is still open");
		return;
	}
	diag_error(p->u, token->range, "expected %s, found %s%s", expectation(p, expected),
		   token_describe(p->u, token), hint(p, expected));
}
