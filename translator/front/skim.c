/* A record has a line for each name, after a digit for its kind. */
#include "translator/front/skim.h"
#include "translator/front/token.h"

#include <string.h>

#define INCOMPLETE '?'

struct skim {
	struct scanner scanner;
	GString *name, *record;
	bool complete;
};

static int skim_next(struct skim *s)
{
	return scanner_next(&s->scanner);
}

static int skim_kind(const struct skim *s)
{
	return s->scanner.lexeme.kind;
}

static void name_report(struct skim *s, enum library_kind kind)
{
	g_string_append_printf(s->record, "%d%.*s\n", kind, (int)s->scanner.lexeme.length,
			       s->scanner.lexeme.begin);
}

/* Moves past the bracket that closes the current one. */
static void skip_brackets(struct skim *s, int open, int close)
{
	int conditionals = 0;

	for (int depth = 1; depth;) {
		int kind = skim_next(s);

		if (kind == TOKEN_END) {
			s->complete = false;
			return;
		}
		depth += (kind == open) - (kind == close);
		conditionals += (kind == TOKEN_PP_OPEN) - (kind == TOKEN_PP_CLOSE);
	}
	/* Brackets that straddle a conditional can only be matched after preprocessing. */
	if (conditionals && open != TOKEN_PP_OPEN)
		s->complete = false;
	skim_next(s);
}

static void skim_function(struct skim *s, bool is_private)
{
	if (skim_next(s) != TOKEN_NAME)
		s->complete = false;
	else if (!is_private)
		name_report(s, LIBRARY_FUNCTION);
}

/* From the first name on. */
static void skim_globals(struct skim *s, bool is_private)
{
	while (skim_kind(s) == TOKEN_NAME) {
		if (!is_private)
			name_report(s, LIBRARY_GLOBAL);
		if (skim_next(s) == '%')
			skim_next(s);
		if (skim_kind(s) == '[') {
			skip_brackets(s, '[', ']');
		} else if (skim_kind(s) == '=') {
			if (skim_next(s) == '-')
				skim_next(s);
			if (skim_kind(s) != TOKEN_NUMBER && skim_kind(s) != TOKEN_STRING)
				break;
			while (skim_next(s) == TOKEN_STRING)
				;
		}
		/* A conditional here may hold more of the list. */
		if (skim_kind(s) == TOKEN_PP_OPEN)
			break;
		if (skim_kind(s) != ',')
			return;
		skim_next(s);
	}
	s->complete = false;
}

/* Reads the points before a probe's '{' or an alias's '=', as one name a line. */
static void names_read(struct skim *s)
{
	g_string_truncate(s->name, 0);
	skim_next(s);
	for (;;) {
		int kind = skim_kind(s);

		if (kind == '(') {
			skip_brackets(s, '(', ')');
			continue;
		}
		if (kind == ',')
			g_string_append_c(s->name, '\n');
		else if (token_is_word(kind) || kind == '.' || kind == '*')
			g_string_append_len(s->name, s->scanner.lexeme.begin,
					    (gssize)s->scanner.lexeme.length);
		else if (kind != '?' && kind != '!')
			return;
		skim_next(s);
	}
}

static void skim_probe(struct skim *s)
{
	for (names_read(s); skim_kind(s) == '=' || skim_kind(s) == TOKEN_PLUS_ASSIGN;
	     names_read(s)) {
		g_auto(GStrv) names = g_strsplit(s->name->str, "\n", 0);

		for (char **name = names; *name; name++)
			g_string_append_printf(s->record, "%d%s\n", LIBRARY_ALIAS, *name);
	}
	/* What is left of the points is skipped as if it were at the top level. */
}

static bool skim_is(const struct skim *s, const char *text)
{
	return s->scanner.lexeme.length == strlen(text) &&
	       !memcmp(s->scanner.lexeme.begin, text, s->scanner.lexeme.length);
}

/* Any other may expand to definitions. The second is how our libraries spell a list of points. */
static bool macro_defines_nothing(const struct skim *s)
{
	return skim_is(s, "@primitive") || skim_is(s, "@__function_in");
}

static void skim_item(struct skim *s, bool is_private)
{
	switch (skim_kind(s)) {
	case TOKEN_FUNCTION:
		skim_function(s, is_private);
		break;
	case TOKEN_GLOBAL:
		skim_next(s);
		skim_globals(s, is_private);
		break;
	case TOKEN_PROBE:
		skim_probe(s);
		break;
	case TOKEN_DEFINE:
		while (skim_next(s) != TOKEN_PP_OPEN && skim_kind(s) != TOKEN_END)
			;
		skip_brackets(s, TOKEN_PP_OPEN, TOKEN_PP_CLOSE);
		break;
	case TOKEN_PP_OPEN:
		while (skim_next(s) != TOKEN_PP_THEN && skim_kind(s) != TOKEN_END)
			;
		break;
	case '{':
		skip_brackets(s, '{', '}');
		break;
	case '(':
		skip_brackets(s, '(', ')');
		break;
	case '.':
		if (token_is_word(skim_next(s)))
			skim_next(s);
		break;
	case TOKEN_AT_NAME:
		s->complete &= macro_defines_nothing(s);
		skim_next(s);
		break;
	case TOKEN_PLUS_ASSIGN: /* after an alias's name that names_read() could not follow */
	case TOKEN_ARGUMENT:
	case '=':
	case '}':
		s->complete = false;
		skim_next(s);
		break;
	default:
		skim_next(s);
	}
}

static void skim_definitions(struct skim *s)
{
	for (skim_next(s); skim_kind(s) != TOKEN_END;) {
		bool is_private = skim_kind(s) == TOKEN_PRIVATE;

		if (is_private && skim_next(s) == TOKEN_NAME)
			skim_globals(s, true);
		else
			skim_item(s, is_private);
	}
}

static void skim_macros(struct skim *s)
{
	while (skim_next(s) != TOKEN_END)
		if (skim_kind(s) == TOKEN_DEFINE && token_is_word(skim_next(s)))
			name_report(s, LIBRARY_MACRO);
}

const char *skim_record(struct unit *u, const struct source *source)
{
	g_autoptr(GString) name = g_string_new(NULL), record = g_string_new(NULL);
	struct skim s = { .name = name, .record = record, .complete = true };

	scanner_init(&s.scanner, source->text, source->length);
	if (g_str_has_suffix(source->path, ".stpm"))
		skim_macros(&s);
	else
		skim_definitions(&s);
	scanner_clear(&s.scanner);
	if (!s.complete)
		g_string_append_c(record, INCOMPLETE);
	return arena_strdup(u->arena, record->str);
}

bool skim_replay(const char *record,
		 void (*found)(enum library_kind kind, const char *name, void *data), void *data)
{
	g_autofree char *copy = g_strdup(record);
	char *line = copy;

	for (char *end; (end = strchr(line, '\n')); line = end + 1) {
		*end = '\0';
		found(*line - '0', line + 1, data);
	}
	return *line != INCOMPLETE;
}
