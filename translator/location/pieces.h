/* Objects that are scattered over registers, memory and constants. */
#ifndef TRANSLATOR_LOCATION_PIECES_H
#define TRANSLATOR_LOCATION_PIECES_H

#include "translator/location/location.h"

/* Appends some bits of `source`, which may itself be in pieces. They share its expressions. */
void pieces_append(struct unit *u, struct location *whole, struct location source,
		   uint64_t bit_offset, uint64_t bit_size);
/* Puts the start of `source` at this byte of the whole, which has to end at or before it. */
void pieces_place(struct unit *u, struct location *whole, uint64_t offset, struct location source,
		  uint64_t size);
/* The only piece of an object of this size, if it has just one, and otherwise the whole. */
struct location pieces_simplify(struct location whole, uint64_t size);
/* A scalar that lies across several pieces, as a value. */
struct location pieces_join(struct unit *u, struct location whole);
/* Where one byte of an object is. */
struct location pieces_byte(struct unit *u, struct location whole, uint64_t offset);
/* Some bytes of an object as an unsigned number, or an EXPR_INVALID. `whole` is left intact. */
struct expr *pieces_read(struct unit *u, const struct location *whole, uint64_t offset,
			 unsigned size, struct range range);
/* An address without the numbers that are added to it, which this adds to *distance. */
const struct expr *expr_base(const struct expr *address, int64_t *distance);

#endif
