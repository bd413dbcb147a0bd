#include "user/printer.h"

const u64 *piece_put(const struct tl_format_piece *piece, const u64 *words, struct tl_text *t)
{
	switch (piece->conversion) {
	case TL_CONVERT_DECIMAL:
		tl_put_decimal(t, tl_unpack_number(&words));
		break;
	case TL_CONVERT_STRING:
		tl_put_string(t, tl_unpack_string(&words));
		break;
	case TL_CONVERT_NAME:
		tl_put_name(t, tl_unpack_name(&words));
		break;
	case TL_CONVERT_NUMBER_FIELD:
		tl_put_number(t, tl_unpack_number(&words), piece->field);
		break;
	case TL_CONVERT_STRING_FIELD:
		tl_put_field(t, tl_unpack_string(&words), piece->field);
		break;
	case TL_CONVERT_NAME_FIELD:
		tl_put_name_field(t, tl_unpack_name(&words), piece->field);
		break;
	}
	if (tl_likely((u64)(t->end - t->next) >= sizeof(piece->text))) {
		__builtin_memcpy(t->next, piece->text, sizeof(piece->text));
		t->next += piece->length;
	} else if (piece->length) {
		tl_put_bytes(t, piece->text, piece->length);
	}
	return words;
}
