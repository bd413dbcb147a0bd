/* Showing text that a traced program chose, without letting it control a terminal. */
#ifndef STAPRUN_OUTPUT_ESCAPE_H
#define STAPRUN_OUTPUT_ESCAPE_H

#include "abi/text.h"

/* What else the place where a string goes cannot hold, or can. */
enum escape_flag {
	ESCAPE_LINES = 1 << 0,	    /* tabs and newlines stay */
	ESCAPE_LAST_SPACE = 1 << 1, /* padding follows */
	ESCAPE_SEMICOLON = 1 << 2,
	ESCAPE_COMMA = 1 << 3,	   /* ", " and another key follow */
	ESCAPE_QUOTE = 1 << 4,	   /* a quote, a comma and another key follow */
	ESCAPE_NO_NAME = 1 << 5,   /* ESCAPE_NO_NAME_TEXT stands for "" */
	ESCAPE_ONLY_UTF8 = 1 << 6, /* for a program to read, so every character stays */
	ESCAPE_PROSE = 1 << 7,	   /* nobody tells it from other strings, so backslashes stay */
};

#define ESCAPE_NO_NAME_TEXT "[unknown]"

/*
 * Puts `s` with all but printable UTF-8 as \xNN, and returns the columns that it takes. A backslash
 * that could be mistaken for the start of that is \x5c, so different strings stay so. With a NULL
 * text it only measures.
 */
u64 escape_put(struct tl_text *t, struct tl_str s, unsigned flags);

/* What escape_put() gives, as a C string to free, less a last newline. NULL if there is no memory.
 */
char *escape_message(struct tl_str s);

#endif
