/* Types that are not known yet: sets of things that must all have the same one. */
#ifndef TRANSLATOR_PASS_TERM_H
#define TRANSLATOR_PASS_TERM_H

#include "translator/tree/unit.h"

struct term {
	struct term *parent;
	enum type type;
	struct range reason;	   /* the code that decided the type */
	const struct ctype *ctype; /* of that code's value in the traced program, if known */
	bool reported;		   /* as undecidable */
};

struct term *term_new(struct unit *u, enum type type, struct range reason);
/* The one that stands for the whole set. */
struct term *term_root(struct term *term);

/*
 * Makes the type of `e`, which is `found`, the same as `wanted`, or reports that it cannot be.
 * `role` completes "..., but ROLE is a number", and `name` is put in it where it has a '#'.
 */
void term_unify(struct unit *u, const struct expr *e, struct term *found, struct term *wanted,
		const char *role, const char *name);

#endif
