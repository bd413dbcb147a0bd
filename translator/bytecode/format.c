/*
 * Most printers only write each of a record's operands in turn, with text between them. A flood of
 * lines cannot afford a frame and a dispatch for each step of that, so those become a list.
 */
#include "core/number.h"
#include "translator/bytecode/bytecode.h"

#include <string.h>

struct formatter {
	GArray *pieces;
	GQueue unpacked; /* the slots that are yet to be written, in the record's order */
};

static struct tl_format_piece *piece_last(struct formatter *f)
{
	return &g_array_index(f->pieces, struct tl_format_piece, f->pieces->len - 1);
}

static struct tl_format_piece *piece_add(struct formatter *f, enum tl_conversion conversion)
{
	g_array_set_size(f->pieces, f->pieces->len + 1);
	piece_last(f)->conversion = conversion;
	return piece_last(f);
}

/* A word at a time, each after the last piece if that has no text yet. */
static bool text_add(struct formatter *f, const char *text)
{
	for (size_t left = strlen(text), length; left; left -= length, text += length) {
		struct tl_format_piece *piece = f->pieces->len && !piece_last(f)->length
							? piece_last(f)
							: piece_add(f, TL_CONVERT_NOTHING);

		piece->length = length = MIN(left, sizeof(piece->text));
		memcpy(piece->text, text, length);
	}
	return true;
}

static bool conversion_add(struct formatter *f, const struct ir *in, enum tl_conversion conversion)
{
	struct tl_format_piece *piece = piece_add(f, conversion);

	/* Any other field would have come from an operation that ends the search. */
	if (in->count > 2)
		memcpy(&piece->field, in->operands[2].data->bytes, sizeof(piece->field));
	return in->operands[1].origin == IR_SLOT &&
	       in->operands[1].slot == g_queue_pop_head(&f->unpacked);
}

static bool instruction_take(struct formatter *f, const struct ir *in)
{
	const struct ir_value *v = in->operands;

	switch (in->kind == IR_OPERATE ? in->opcode : TL_OPERATIONS) {
	case TL_OP_unpack_number:
	case TL_OP_unpack_string:
	case TL_OP_unpack_name:
		g_queue_push_tail(&f->unpacked, (void *)in->result);
		return true;
	case TL_OP_put_text:
	case TL_OP_put_string:
		return ir_is_literal(v[1]) ? text_add(f, v[1].text)
					   : conversion_add(f, in, TL_CONVERT_STRING);
	case TL_OP_put_decimal:
		return conversion_add(f, in, TL_CONVERT_DECIMAL);
	case TL_OP_put_name:
		return conversion_add(f, in, TL_CONVERT_NAME);
	case TL_OP_put_number:
		return conversion_add(f, in, TL_CONVERT_NUMBER_FIELD);
	case TL_OP_put_field:
		return conversion_add(f, in, TL_CONVERT_STRING_FIELD);
	case TL_OP_put_name_field:
		return conversion_add(f, in, TL_CONVERT_NAME_FIELD);
	default:
		return false;
	}
}

void format_write(struct writer *w, const struct ir_routine *printer, size_t at)
{
	g_autoptr(GArray) pieces = g_array_new(false, true, sizeof(struct tl_format_piece));
	struct formatter f = { .pieces = pieces };
	bool is_simple = true;

	list_each(in, &printer->body.list)
		is_simple = is_simple && instruction_take(&f, in);
	g_queue_clear(&f.unpacked);
	if (!is_simple || !pieces->len)
		return;

	size_t bytes = pieces->len * sizeof(struct tl_format_piece);
	size_t format = data_add(w, pieces->data, bytes);

	POINT(w, struct tl_printer, at, format, format);
	POINT(w, struct tl_printer, at, format_end, format + bytes);
	DATA(w, struct tl_printer, at)->room =
		pieces->len * (TL_NUMBER_BYTES + sizeof(piece_last(&f)->text));
}
