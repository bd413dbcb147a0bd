/* From a format to the operations that write its pieces. */
#include "core/number.h"
#include "translator/lower/lower.h"
#include "translator/tree/tree.h"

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

/* Text that the compiler can see is a little quicker to put. */
static bool shares_text(const struct builder *b, const struct expr *e)
{
	return e->of_site && b->u->probes.count > FEW_PROBES;
}

/* Whether it is a sprintf that is sure to be neither cut nor ended by a NUL. */
static bool is_short_format(const struct builder *b, const struct expr *e)
{
	uint64_t most = 0;

	if (e->kind != EXPR_PRINT)
		return false;
	list_each(piece, &e->format->pieces) {
		if (!strchr("duxXops", piece->conversion) || piece->width == FORMAT_STAR ||
		    piece->precision == FORMAT_STAR)
			return false;
		most += piece->conversion ? (size_t)TL_NUMBER_BYTES + MAX(piece->width, 0) +
						    MAX(piece->precision, 0)
					  : strlen(piece->text);
	}
	list_each(operand, &e->args)
		if (operand->type != TYPE_LONG && !expr_is_name(operand))
			return false;
	return most <= b->l->program->limits.string_bytes;
}

static void pieces_splice(struct builder *b, struct expr *outer, const struct expr *inner)
{
	int taken = 0;

	list_each(piece, &inner->format->pieces) {
		struct expr *operand = piece->conversion ? inner->args.items[taken++] : NULL;

		if (!operand && shares_text(b, inner)) {
			operand = expr_string(b->u, inner->range, piece->text);
			operand->of_site = true;
			format_piece_add(b->u, outer, 's');
		} else {
			list_add(b->u->arena, &outer->format->pieces, piece);
		}
		if (operand)
			list_add(b->u->arena, &outer->args, operand);
	}
}

struct expr *format_flatten(struct builder *b, const struct expr *e)
{
	struct expr *flat = arena_copy(b->u->arena, e), **operand = e->args.items;

	flat->args = (typeof(flat->args)){ 0 };
	flat->format = arena_new(b->u->arena, struct format);
	list_each(piece, &e->format->pieces) {
		if (piece->conversion == 's' && is_plain(piece) && is_short_format(b, *operand)) {
			pieces_splice(b, flat, *operand++);
			continue;
		}
		list_add(b->u->arena, &flat->format->pieces, piece);
		for (int left = piece_argument_count(piece); left--; operand++)
			list_add(b->u->arena, &flat->args, *operand);
	}
	return flat;
}

struct value lower_format(struct builder *b, const struct expr *e, const struct value *operands)
{
	bool makes_string = e->type == TYPE_STRING;
	struct value text = makes_string ? operate(b, text_open)
			    : b->routine ? operate(b, output)
					 : b->output;
	bool shares = shares_text(b, e);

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
