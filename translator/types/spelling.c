#include "translator/types/spelling.h"

#include <glib.h>
#include <libiberty/demangle.h>
#include <string.h>

/* A tag of the ABI, as in "name[abi:cxx11]", is not in the source. */
static void tags_drop(char *name)
{
	for (char *tag, *end; (tag = strstr(name, "[abi:")) && (end = strchr(tag, ']'));)
		memmove(tag, end + 1, strlen(end));
}

const char *spelling_demangle(struct unit *u, const char *symbol)
{
	g_autofree char *name = *symbol == '_' ? cplus_demangle(symbol, DMGL_AUTO) : NULL;

	if (!name)
		return symbol;
	tags_drop(name);
	return arena_strdup(u->arena, name);
}

/* The brackets in the name of an operator are not a pair. */
static bool is_operator(const char *name, const char *at)
{
	return (at == name || at[-1] == ':') && g_str_has_prefix(at, "operator") &&
	       !g_ascii_isalnum(at[strlen("operator")]) && at[strlen("operator")] != '_';
}

const char *spelling_last(const char *name)
{
	const char *last = name;
	int depth = 0;

	for (const char *at = name; *at && (depth || !is_operator(name, at)); at++) {
		depth += !!strchr("<([{", *at) - (strchr(">)]}", *at) && depth);
		if (!depth && g_str_has_prefix(at, "::"))
			last = at + 2;
	}
	return last;
}

const char *spelling_generic(struct unit *u, const char *name)
{
	char *plain, *to;
	const char *at;
	int depth = 0;

	if (!strpbrk(name, "<[") || *name == '<')
		return name;
	plain = to = arena_strdup(u->arena, name);
	for (at = name; *at && (depth || !is_operator(name, at)); at++) {
		/* Rust writes "name::<T>". */
		at += g_str_has_prefix(at, "::<") ? 2 : 0;
		if (*at == '<' || *at == '[')
			depth++;
		else if (depth)
			depth -= (*at == '>' && at[-1] != '-') || *at == ']';
		else
			*to++ = *at;
	}
	memcpy(to, at, strlen(at) + 1);
	return plain;
}

const char *spelling_go(struct unit *u, const char *symbol)
{
	g_autoptr(GString) name = NULL;

	if (!g_str_has_suffix(symbol, ".abi0") && !strchr(symbol, '%'))
		return symbol;
	name = g_string_new(symbol);
	if (g_str_has_suffix(symbol, ".abi0"))
		g_string_truncate(name, name->len - strlen(".abi0"));
	g_string_replace(name, "%2e", ".", 0);
	return arena_strdup(u->arena, name->str);
}

const char *spelling_go_pattern(struct unit *u, const char *pattern, bool brackets)
{
	g_autoptr(GString) escaped = g_string_new(NULL);

	for (const char *at = pattern; *at; at++) {
		if (*at == '\\' && at[1])
			g_string_append_c(escaped, *at++);
		else if ((*at == '[' && brackets) ||
			 (*at == '*' && at > pattern && at[-1] == '(' && at[1] != ')'))
			g_string_append_c(escaped, '\\');
		g_string_append_c(escaped, *at);
	}
	return arena_strdup(u->arena, escaped->str);
}
