/* The few things that the translator has to know of embedded C. */
#include "translator/front/nodes.h"

#include <string.h>

#define NAME_BYTES G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_$"
#define SPACES " \t\n\r\f\v"

struct scan {
	struct unit *u;
	const char *code;
	struct range range;
	unsigned words;
	struct pragmas *pragmas;
};

/* What follows `text` and any spaces, or NULL if it is not at `at`. */
static const char *text_skip(const char *at, const char *text)
{
	if (!g_str_has_prefix(at, text))
		return NULL;
	at += strlen(text);
	return at + strspn(at, SPACES);
}

static void pragma_scan(struct scan *s, const char *at, const char *prefix, bool writes)
{
	const char *name = g_str_has_prefix(at, prefix) ? at + strlen(prefix) : "";
	const char *end = name + strspn(name, NAME_BYTES);
	struct range range = s->range;

	if (end == name || !g_str_has_prefix(text_skip(end, ""), "*/"))
		return;
	range.begin += strlen("%{") + (at - s->code);
	range.end = range.begin + (end - at);
	name = arena_strndup(s->u->arena, name, end - name);
	list_add(s->u->arena, &s->pragmas->list,
		 arena_make(s->u->arena, struct pragma, name, writes, range));
}

/* Each of these returns where the token at `at` ends. */
static const char *comment_scan(struct scan *s, const char *at)
{
	const char *end = strstr(at + 2, "*/");

	s->words |= (text_skip(at, "/* pure */") ? C_WORD_PURE : 0) |
		    (text_skip(at, "/* stable */") ? C_WORD_STABLE : 0) |
		    (text_skip(at, "/* guru */") ? C_WORD_GURU : 0) |
		    (text_skip(at, "/* string */") ? C_WORD_STRING : 0);
	pragma_scan(s, text_skip(at, "/*"), "pragma:read:", false);
	pragma_scan(s, text_skip(at, "/*"), "pragma:write:", true);
	return end ? end + 2 : strchr(at, '\0');
}

/* One that its line does not close may be an apostrophe in an #error. */
static const char *literal_skip(const char *at)
{
	char quote = *at++;

	while (*at && *at != quote && *at != '\n')
		at += 1 + (*at == '\\' && at[1]);
	return at + (*at == quote);
}

static const char *name_scan(struct scan *s, const char *at)
{
	size_t length = strspn(at, NAME_BYTES);
	const char *next = text_skip(at + length, "");

	if (memmem(at, length, "current", strlen("current")))
		s->words |= C_WORD_CURRENT;
	else if (text_skip(at, "STAP_NEXT") == next)
		s->words |= C_WORD_NEXT;
	else if (text_skip(at, "THIS") == next && g_str_has_prefix(next, "->"))
		s->words |= C_WORD_THIS;
	else if (text_skip(at, "deref_fault") == next && *next == ':')
		s->words |= C_WORD_FAULT_LABEL;
	return next;
}

unsigned c_words_scan(struct unit *u, const char *code, struct range range, struct pragmas *pragmas)
{
	struct scan s = { u, code, range, 0, pragmas };

	for (const char *at = code; *at;) {
		if (g_str_has_prefix(at, "/*"))
			at = comment_scan(&s, at);
		else if (g_str_has_prefix(at, "//"))
			at += strcspn(at, "\n");
		else if (*at == '"' || *at == '\'')
			at = literal_skip(at);
		else
			at = strchr(NAME_BYTES, *at) ? name_scan(&s, at) : at + 1;
	}
	return s.words;
}
