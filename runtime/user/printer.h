/* Running a record's printer. It is inline, since a flood of lines does little else. */
#ifndef TL_USER_PRINTER_H
#define TL_USER_PRINTER_H

#include "abi/operations.h"
#include "core/number.h"
#include "user/interpreter.h"

/* The most that a piece writes the quick way. */
#define PIECE_ROOM (TL_NUMBER_BYTES + sizeof(((struct tl_format_piece *)0)->text))

/* Returns the operand after the one that it took. */
const u64 *piece_put(const struct tl_format_piece *piece, const u64 *words, struct tl_text *t);

TL_INLINE void format_put(const struct tl_format_piece *piece, const u64 *words, struct tl_text *t)
{
	char *at = t->next;

	for (;; piece++) {
		bool has_room = tl_likely((u64)(t->end - at) >= PIECE_ROOM);

		if (piece->conversion == TL_CONVERT_DECIMAL && has_room) {
			at = tl_decimal_write(at, tl_unpack_number(&words));
		} else if (piece->conversion == TL_CONVERT_NAME && has_room) {
			at = tl_name_write(at, tl_unpack_name(&words));
		} else if (piece->conversion == TL_CONVERT_END) {
			break;
		} else if (piece->conversion != TL_CONVERT_NOTHING || !has_room) {
			t->next = at;
			words = piece_put(piece, words, t);
			at = t->next;
			continue;
		}
		__builtin_memcpy(at, piece->text, sizeof(piece->text));
		at += piece->length;
	}
	t->next = at;
}

TL_INLINE void printer_run(struct tl_context *c, const struct tl_printer *printer, const u64 *words,
			   struct tl_text *output)
{
	if (tl_likely(printer->format))
		format_put(printer->format, words, output);
	else
		interpreter_run_printer(c, printer->routine, words, output);
}

#endif
