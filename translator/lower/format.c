/* From a format to the operations that write its pieces. */
#include "translator/lower/lower.h"

#include <string.h>

enum {
	FEW_PROBES = 8
};

static struct value field_size(struct builder *b, int size, int absent,
			       const struct value **operand)
{
	if (size != FORMAT_STAR)
		return value_number(size == FORMAT_ABSENT ? absent : size);

	struct value given = *(*operand)++;

	return operate(b, field_size, given);
}

static struct value lower_field(struct builder *b, const struct format_piece *piece,
				const struct value **operand)
{
	struct value width = field_size(b, piece->width, 0, operand);
	struct value precision = field_size(b, piece->precision, -1, operand);
	struct tl_field *field = arena_new(b->u->arena, struct tl_field);

	if (width.ir.origin != IR_CONSTANT || precision.ir.origin != IR_CONSTANT)
		return operate(b, field_of, width, precision, value_number(piece->flags),
			       value_number(piece->conversion));
	/* Member by member, so that its padding stays 0. */
	field->width = width.ir.number;
	field->precision = precision.ir.number;
	field->flags = piece->flags;
	field->conversion = piece->conversion;
	return value_data(b, TL_KIND_field, field, sizeof(*field));
}

static bool is_plain(const struct format_piece *piece)
{
	return !piece->flags && piece->width == FORMAT_ABSENT &&
	       piece->precision == FORMAT_ABSENT && strchr("dsH", piece->conversion);
}

/* Returns the operand after those that it took. */
static const struct value *put_piece(struct builder *b, struct value text,
				     const struct format_piece *piece, const struct value *operand)
{
	static const enum tl_opcode plainly[] = { [TL_KIND_number] = TL_OP_put_decimal,
						  [TL_KIND_string] = TL_OP_put_string,
						  [TL_KIND_name] = TL_OP_put_name };
	static const enum tl_opcode in_field[] = { [TL_KIND_number] = TL_OP_put_number,
						   [TL_KIND_string] = TL_OP_put_field,
						   [TL_KIND_name] = TL_OP_put_name_field };
	const struct range nowhere = { 0 };

	if (is_plain(piece)) {
		ir_operate(b, plainly[operand->ir.kind], nowhere, VALUES(text, *operand));
		return operand + 1;
	}

	struct value field = lower_field(b, piece, &operand);

	ir_operate(b, in_field[operand->ir.kind], nowhere, VALUES(text, *operand, field));
	return operand + 1;
}

struct value lower_format(struct builder *b, const struct expr *e, const struct value *operands)
{
	bool makes_string = e->type == TYPE_STRING;
	struct value text = makes_string ? operate(b, text_open)
			    : b->routine ? operate(b, output)
					 : b->output;
	/* Text that the compiler can see is a little quicker to put. */
	bool shares = e->of_site && b->u->probes.count > FEW_PROBES;

	list_each(piece, &e->format->pieces) {
		if (piece->conversion)
			operands = put_piece(b, text, piece, operands);
		else
			operate(b, put_text, text,
				shares ? value_site_text(b, piece->text)
				       : value_literal(piece->text));
	}
	return makes_string ? attempt(b, e->range, text_close) : value_zero(TL_KIND_void);
}
