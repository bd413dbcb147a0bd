/* Where an object of the traced program is, and the expressions that reach it. */
#ifndef TRANSLATOR_LOCATION_LOCATION_H
#define TRANSLATOR_LOCATION_LOCATION_H

#include "translator/ctype/ctype.h"

struct program;

enum location_kind {
	LOCATION_INVALID, /* see `failure` */
	LOCATION_PENDING, /* it hangs on a script variable whose type is not known yet */
	LOCATION_VALUE,	  /* its bits are in the number `expr` */
	LOCATION_MEMORY,  /* `expr` is its address */
	LOCATION_PIECES,  /* it is scattered, as a struct in several registers is */
};

/* A symbol whose address is known only on the target: see abi/target.h. */
struct symbol_reference {
	const char *module, *name;
	int64_t locator;
	bool per_cpu; /* then `name` may be "", for an address that needs no looking up */
};

struct location {
	enum location_kind kind;
	const struct ctype *type;
	const char *failure; /* or why its type is unknown, so that only its address is of use */
	struct expr *expr;
	enum space space;
	/* In memory, what reducing has yet to add to `expr` or has added. May be NULL. */
	const struct symbol_reference *symbol;
	uint64_t bit_offset;		/* from the address, or from the number's lowest bit */
	unsigned bit_size;		/* of a bit field or a piece, else 0 */
	LIST(struct location) pieces;	/* in order; one that the compiler dropped is invalid */
	const struct location *pointee; /* of a pointer that has no value, in pieces */
};

struct location location_invalid(struct unit *u, const char *format, ...)
	__attribute__((format(printf, 2, 3)));
struct location location_value(const struct ctype *type, struct expr *value);
struct location location_memory(const struct ctype *type, enum space space, struct expr *address);
/* The word at `offset` in what the handler's argument points to: saved registers, for one. */
struct location location_in_frame(struct unit *u, const struct ctype *type, int argument,
				  uint64_t offset);
void location_add_piece(struct unit *u, struct location *whole, struct location piece,
			unsigned bit_size);
/* Whether it is neither invalid nor pending. */
bool location_found(const struct location *location);
/* A deep copy whose expressions have this range. */
struct location location_clone(struct unit *u, const struct location *location, struct range range);

/* These pass on a location that was not found, and use up the expressions that they are given. */
struct location location_follow(struct unit *u, struct location pointer);
/* What a reference stands for. Anything else is left as it is. */
struct location location_referent(struct unit *u, struct location location);
/* Likewise, but only where ctype_is_alias() holds. */
struct location location_unalias(struct unit *u, struct location location);
struct location location_part(struct unit *u, struct location whole, const struct ctype_part *part);
struct location location_element(struct unit *u, struct location array, struct expr *index);
struct location location_address(struct unit *u, struct location location);

/* An array reads as its address. These give an EXPR_INVALID where they cannot do it. */
struct expr *location_read(struct unit *u, struct location location, struct range range);
/* Of an integer of 128 bits. It leaves the location as it is. */
struct expr *location_half(struct unit *u, const struct location *wide, bool high,
			   struct range range);
/* It evaluates a bit field's address twice. */
struct expr *location_write(struct unit *u, struct location location, struct expr *value);

struct expr *expr_invalid(struct unit *u, struct range range, const char *format, ...)
	__attribute__((format(printf, 3, 4)));
struct expr *expr_argument(struct unit *u, int index);
/* `e op number`, worked out where that is easy. */
struct expr *expr_with(struct unit *u, enum op op, struct expr *e, int64_t number);

#endif
