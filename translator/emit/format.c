/* Compiles a format to the calls that write its pieces. */
#include "translator/emit/emit.h"

#include <string.h>

static const char *field_size(struct frame *f, int size, int absent, const struct value **operand)
{
	if (size == FORMAT_STAR)
		return code_printf(f, "tl_field_size(%s)", (*operand)++->code);
	return code_printf(f, "%d", size == FORMAT_ABSENT ? absent : size);
}

static bool is_plain(const struct format_piece *piece)
{
	return !piece->flags && piece->width == FORMAT_ABSENT &&
	       piece->precision == FORMAT_ABSENT && strchr("dsH", piece->conversion);
}

static void put_plain(struct frame *f, const char *text, struct value v)
{
	static const char *const writers[] = {
		[FORM_NUMBER] = "tl_put_decimal",
		[FORM_STRING] = "tl_put_string",
		[FORM_NAME] = "tl_put_name",
	};

	code_line(f, "%s(%s, %s);", writers[v.form], text, v.code);
}

/* Returns the operand after those that it took. */
static const struct value *put_piece(struct frame *f, const char *text,
				     const struct format_piece *piece, const struct value *operand)
{
	if (!piece->conversion) {
		code_line(f, "tl_put_bytes(%s, %s, %zu);", text, c_string(f->u, piece->text),
			  strlen(piece->text));
		return operand;
	}
	if (is_plain(piece)) {
		put_plain(f, text, *operand);
		return operand + 1;
	}

	const char *width = field_size(f, piece->width, 0, &operand);
	const char *precision = field_size(f, piece->precision, -1, &operand);
	struct value v = value_as_string(f, *operand);

	code_line(f, "%s(%s, %s, (struct tl_field){ %s, %s, %#x, '%c' });",
		  v.form == FORM_NUMBER ? "tl_put_number" : "tl_put_field", text, v.code, width,
		  precision, piece->flags, piece->conversion);
	return operand + 1;
}

static void put_pieces(struct frame *f, const char *text, const struct format *format,
		       const struct value *operand)
{
	list_each(piece, &format->pieces)
		operand = put_piece(f, text, piece, operand);
}

struct value emit_format(struct frame *f, const struct expr *e, const struct value *operands)
{
	if (e->type != TYPE_STRING) {
		put_pieces(f, f->routine ? "tl_output(c)" : "output", e->format, operands);
		return value_zero(FORM_VOID);
	}

	const char *text = code_fresh(f, "text");
	struct value result = value_compute(f, FORM_STRING, value_zero(FORM_STRING).code);

	code_open(f, "%s", "");
	code_line(f, "struct tl_text %s;", text);
	text = code_printf(f, "&%s", text);
	code_line(f, "tl_text_begin(c, %s);", text);
	put_pieces(f, text, e->format, operands);
	code_line(f, "%s = tl_text_finish(%s);", result.code, text);
	code_close(f);
	code_uses_scratch(f);
	code_check(f, e->range);
	return result;
}
