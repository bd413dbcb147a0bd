/* The words of a script. Their kinds are the grammar's; a single character stands for itself. */
#ifndef TRANSLATOR_FRONT_TOKEN_H
#define TRANSLATOR_FRONT_TOKEN_H

#include "translator/front/grammar.h"
#include "translator/tree/unit.h"

/* What the scanner finds: bytes of its text, not yet interpreted. */
struct lexeme {
	int kind;
	enum op op;
	const char *begin;
	size_t length;
	const char *problem; /* of a TOKEN_INVALID, or NULL for a stray character */
	bool starts_line;
};

struct scanner {
	void *flex;
	struct lexeme lexeme;
};

/* `text` must outlive the scanner, which must not move. */
void scanner_init(struct scanner *scanner, const char *text, size_t length);
/* Fills in scanner->lexeme and returns its kind, which is TOKEN_END at the end. */
int scanner_next(struct scanner *scanner);
void scanner_clear(struct scanner *scanner);

struct token {
	int16_t kind;
	uint8_t op;
	bool starts_line : 1;
	bool cut_at_nul : 1; /* a string */
	bool pasted : 1;     /* from an argument of the script */
	/* Its spelling, a string's value, the C of an embedded block, or what makes it invalid. */
	const char *text;
	struct range range;
};

/*
 * All of a source's tokens and a TOKEN_END, with the script's arguments pasted in. A mistake
 * becomes a TOKEN_INVALID, and is reported only if no conditional drops it.
 */
GArray *source_tokens(struct unit *u, struct source *source);

/* A name or a keyword. */
static inline bool token_is_word(int kind)
{
	return kind >= TOKEN_NAME && kind <= TOKEN_WHILE;
}

/* The token as a message names it. */
const char *token_describe(struct unit *u, const struct token *token);
/* Reports an error, and gives 0, unless `spelling` is a number that fits 64 bits. */
int64_t number_parse(struct unit *u, struct range range, const char *spelling);

#endif
