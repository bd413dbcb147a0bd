#include "user/printer.h"

void pieces_put_slowly(const struct tl_printer *printer, const struct tl_format_piece *piece,
		       const u64 *words, struct tl_text *t)
{
	for (; piece < printer->format_end; piece++) {
		if (piece->conversion == TL_CONVERT_DECIMAL)
			tl_put_decimal(t, tl_unpack_number(&words));
		else if (piece->conversion == TL_CONVERT_NAME)
			tl_put_name(t, tl_unpack_name(&words));
		else
			piece_convert(piece, &words, t);
		tl_put_bytes(t, piece->text, piece->length);
	}
}
