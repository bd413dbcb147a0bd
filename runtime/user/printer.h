/* Running a record's printer. It is inline, since a flood of lines does little else. */
#ifndef TL_USER_PRINTER_H
#define TL_USER_PRINTER_H

#include "abi/operations.h"
#include "core/number.h"
#include "core/put.h"
#include "user/interpreter.h"

/* The conversions whose length has no small bound. */
TL_INLINE void piece_convert(const struct tl_format_piece *piece, const u64 **words,
			     struct tl_text *t)
{
	if (piece->conversion == TL_CONVERT_STRING)
		tl_put_string(t, tl_unpack_string(words));
	else if (piece->conversion == TL_CONVERT_NUMBER_FIELD)
		tl_put_number(t, tl_unpack_number(words), piece->field);
	else if (piece->conversion == TL_CONVERT_NAME_FIELD)
		tl_put_name_field(t, tl_unpack_name(words), piece->field);
	else if (piece->conversion == TL_CONVERT_STRING_FIELD)
		tl_put_field(t, tl_unpack_string(words), piece->field);
}

/* From `piece` on, where room may run out. */
void pieces_put_slowly(const struct tl_printer *printer, const struct tl_format_piece *piece,
		       const u64 *words, struct tl_text *t);

TL_INLINE void pieces_put(const struct tl_printer *printer, const u64 *words, struct tl_text *t)
{
	const struct tl_format_piece *piece = printer->format;
	char *at = t->next;

	if (tl_unlikely(tl_text_room(t) < printer->room))
		return pieces_put_slowly(printer, piece, words, t);
	do {
		if (piece->conversion == TL_CONVERT_DECIMAL) {
			at = tl_decimal_write(at, tl_unpack_number(&words));
		} else if (piece->conversion == TL_CONVERT_NAME) {
			at = tl_name_write(at, tl_unpack_name(&words));
		} else if (piece->conversion != TL_CONVERT_NOTHING) {
			t->next = at;
			piece_convert(piece, &words, t);
			if (tl_unlikely(tl_text_room(t) < printer->room)) {
				tl_put_bytes(t, piece->text, piece->length);
				return pieces_put_slowly(printer, piece + 1, words, t);
			}
			at = t->next;
		}
		__builtin_memcpy(at, piece->text, sizeof(piece->text));
		at += piece->length;
	} while (++piece < printer->format_end);
	t->next = at;
}

TL_INLINE void printer_run(struct tl_context *c, const struct tl_printer *printer, const u64 *words,
			   struct tl_text *output)
{
	if (tl_likely(printer->format))
		pieces_put(printer, words, output);
	else
		interpreter_run_printer(c, printer->routine, words, output);
}

#endif
