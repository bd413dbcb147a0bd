#include "translator/program/spelling.h"

#include "translator/base/pattern.h"

#include <libiberty/demangle.h>
#include <string.h>

enum {
	MOST_NESTING = 256
};

/* A tag of the ABI, as in "name[abi:cxx11]", is not in the source. */
static void tags_drop(char *name)
{
	for (char *tag, *end; (tag = strstr(name, "[abi:")) && (end = strchr(tag, ']'));)
		memmove(tag, end + 1, strlen(end + 1) + 1);
}

/* A thunk, a table or a guard is not the thing whose name it has. */
const char *spelling_demangle(struct unit *u, const char *symbol)
{
	bool is_named = *symbol == '_' && !g_str_has_prefix(symbol, "_ZT") &&
			!g_str_has_prefix(symbol, "_ZG");
	g_autofree char *name = is_named ? cplus_demangle(symbol, DMGL_AUTO) : NULL;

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

bool spelling_matches(struct unit *u, const char *pattern, const char *name)
{
	const char *generic;

	if (pattern_matches(pattern, name) || !strcmp(pattern, name))
		return true;
	generic = spelling_generic(u, name);
	return generic != name && pattern_matches(pattern, generic);
}

static bool is_word_byte(char byte)
{
	return g_ascii_isalnum(byte) || byte == '_' || byte & 0x80;
}

/* Mangling leaves a word as it is, unless it is an operator or one of the standard library's. */
bool spelling_may_match(const char *pattern, const char *symbol)
{
	const char *word = spelling_last(pattern);
	size_t length = 0;

	word += *word == '~';
	while (g_ascii_isalnum(word[length]) || word[length] == '_')
		length++;
	return g_str_has_prefix(word, "operator") || g_str_has_prefix(pattern, "std") ||
	       memmem(symbol, strlen(symbol), word, length);
}

static bool word_take(const char **at, const char *word)
{
	if (!g_str_has_prefix(*at, word) || is_word_byte((*at)[strlen(word)]))
		return false;
	*at += strlen(word);
	*at += strspn(*at, " ");
	return true;
}

static void word_append(GString *out, const char *word, size_t length)
{
	if (out->len && is_word_byte(out->str[out->len - 1]) && is_word_byte(*word))
		g_string_append_c(out, ' ');
	g_string_append_len(out, word, (gssize)length);
}

/* gcc's "long unsigned int" is clang's "unsigned long". */
static bool integer_take(GString *out, const char **at)
{
	static const char *const words[] = { "signed", "unsigned", "short",  "long",
					     "char",   "__int128", "double", "int" };
	unsigned counts[G_N_ELEMENTS(words)] = { 0 }, taken = 0;

	for (unsigned i = 0; i < G_N_ELEMENTS(words);) {
		if (!word_take(at, words[i])) {
			i++;
			continue;
		}
		counts[i]++;
		taken++;
		i = 0;
	}
	if (taken > 1)
		counts[G_N_ELEMENTS(words) - 1] = 0;
	for (unsigned i = 0; i < G_N_ELEMENTS(words); i++)
		while (counts[i]--)
			word_append(out, words[i], strlen(words[i]));
	return taken;
}

/* Up to the bracket that closes the list. gcc's "char const*" is clang's "const char *". */
static const char *arguments_append(GString *out, const char *at, int depth)
{
	gssize start = (gssize)out->len; /* of the argument in hand, or -1 after its first star */

	while (*at && !(depth && *at == '>' && at[-1] != '-')) {
		size_t length = 0, kept;

		if (start >= 0 && word_take(&at, "const")) {
			g_string_insert(out, start, "const ");
			continue;
		}
		if (integer_take(out, &at))
			continue;
		while (is_word_byte(at[length]))
			length++;
		kept = g_ascii_isdigit(*at) ? strspn(at, "0123456789") : length;
		if (kept + strspn(at + kept, "uUlL") < length || !length)
			kept = length = MAX(length, 1);
		if (*at != ' ')
			word_append(out, at, kept);
		if (strchr(",(*&", *at))
			start = *at == ',' || *at == '(' ? (gssize)out->len : -1;
		at += length;
		if (at[-1] == '<' && depth < MOST_NESTING) {
			at = arguments_append(out, at, depth + 1);
			g_string_append(out, *at ? ">" : "");
			at += !!*at;
		}
	}
	return at;
}

void spelling_type(GString *out, const char *name)
{
	const char *bracket = strchrnul(name, '<');

	g_string_append_len(out, name, bracket - name);
	arguments_append(out, bracket, 0);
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
