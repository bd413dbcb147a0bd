/*
 * Primitives, embedded C, memory accesses and printing. When one cannot be done in the half that
 * asks for it, its operands are packed for a service: a small function of the other half that
 * unpacks them and does it there. An event queues its services in the ring, where they are known as
 * printers, and a report calls the module and waits, unless its step has been there first.
 */
#include "translator/emit/emit.h"

#include <string.h>

static unsigned operation_traits(const struct expr *e)
{
	switch (e->kind) {
	case EXPR_CALL:
		return e->function->traits |
		       (e->function->embedded ? TRAIT_KERNEL | TRAIT_FAILS : 0);
	case EXPR_PRINT:
		return e->type == TYPE_STRING ? TRAIT_PURE : TRAIT_USER | TRAIT_PURE;
	case EXPR_TABLE:
		return TRAIT_USER;
	default:
		return TRAIT_KERNEL;
	}
}

static bool operation_is_embedded(const struct expr *e)
{
	return e->kind == EXPR_EMBEDDED || (e->kind == EXPR_CALL && e->function->embedded);
}

static enum form result_form(const struct expr *e)
{
	return e->kind == EXPR_CALL ? form_of_result(e->function) : form_of_type(e->type);
}

static struct value perform_call(struct frame *f, const struct expr *e,
				 const struct value *operands)
{
	unsigned traits = operation_traits(e);
	g_autoptr(GString) call = g_string_new(c_function(f->u, e->function));
	bool borrowed = false;

	g_string_append(call, "(c");
	for (int i = 0; i < e->args.count; i++) {
		struct value v = operands[i];

		if (expr_inspects_operands(e))
			v = value_expand(f, v, e->range);
		/* One with effects may keep its argument, as error() does. */
		if (v.form != FORM_NUMBER)
			v = traits & TRAIT_PURE ? value_as_string(f, v)
						: value_own(f, v, FORM_STRING, e->range);
		borrowed |= v.borrowed;
		g_string_append_printf(call, ", %s", v.code);
	}
	g_string_append_c(call, ')');

	struct value result = value_compute(f, result_form(e), call->str);
	bool uses_scratch = result.form == FORM_STRING || traits & (TRAIT_FAILS | TRAIT_STATE);

	if (e->function->embedded)
		f->needs |= function_needs(e->function, f->half);
	if (uses_scratch) {
		code_uses_scratch(f);
		code_check(f, e->range);
	}
	if (!(traits & TRAIT_PURE))
		code_effect(f);
	result.borrowed = borrowed && result.form == FORM_STRING;
	return result;
}

static const char *access_type(struct frame *f, struct access access)
{
	return code_printf(f, "%c%d", access.is_signed ? 's' : 'u', access.size * 8);
}

static struct value perform_load(struct frame *f, const struct expr *e, const char *address)
{
	const char *type = access_type(f, e->access);
	struct value v;

	if (e->access.space == SPACE_FRAME)
		return value_compute(f, FORM_NUMBER,
				     code_printf(f, "*(const %s *)%s", type, address));
	if (e->access.space == SPACE_VECTOR)
		return value_compute(f, FORM_NUMBER, code_printf(f, "tl_load_vector(%s)", address));
	if (e->access.space == SPACE_USER) {
		v = value_compute(f, FORM_NUMBER,
				  code_printf(f, "(%s)tl_load_user(c, %s, %d)", type, address,
					      e->access.size));
		code_check(f, e->range);
		return v;
	}
	v = value_compute(f, FORM_NUMBER, "0");
	code_line(f, "if (!tl_load_%s(c, %s, &%s))", type, address, v.code);
	code_line(f, "\t%s", code_fail(f, e->range));
	return v;
}

static struct value perform_store(struct frame *f, const struct expr *e, const char *address,
				  struct value v)
{
	if (e->access.space == SPACE_FRAME) {
		code_line(f, "*(%s *)%s = %s;", access_type(f, e->access), address, v.code);
		return v;
	}
	code_line(f, "tl_store_%s(c, %s, %d, %s);",
		  e->access.space == SPACE_USER ? "user" : "kernel", address, e->access.size,
		  v.code);
	code_check(f, e->range);
	code_effect(f);
	return v;
}

static struct value perform(struct frame *f, const struct expr *e, const struct value *operands)
{
	switch (e->kind) {
	case EXPR_CALL:
		return perform_call(f, e, operands);
	case EXPR_PRINT:
		return emit_format(f, e, operands);
	case EXPR_LOAD:
		return perform_load(f, e, operands[0].code);
	case EXPR_STORE:
		return perform_store(f, e, operands[0].code, operands[1]);
	case EXPR_TABLE:
		code_line(f, "tl_print_table(c, &%s);", c_variable(f->u, e->variable));
		code_check(f, e->range);
		return value_zero(FORM_VOID);
	default:
		return emit_embedded_expr(f, e);
	}
}

/* Leaves out the literals, which the service has in its own code, and returns how many are left. */
static int drop_literals(struct value *operands, int count)
{
	int kept = 0;

	for (int i = 0; i < count; i++)
		if (!operands[i].literal)
			operands[kept++] = operands[i];
	return kept;
}

static void emit_service_body(struct frame *f, const struct expr *e, const struct value *operands)
{
	struct value *values = arena_array(f->u->arena, struct value, e->args.count + 1);

	for (int i = 0; i < e->args.count; i++) {
		values[i] = operands[i].literal ? operands[i]
						: unpack_value(f, "words", operands[i].form);
		values[i].has_tokens = operands[i].has_tokens;
		values[i] = value_expand(f, values[i], e->range);
	}

	struct value result = perform(f, e, values);

	if (result.form == FORM_NUMBER)
		code_line(f, "*number = %s;", result.code);
	else if (result.form != FORM_VOID)
		code_line(f, "*string = %s;", value_own(f, result, FORM_STRING, e->range).code);
	code_label(f, &f->end);
}

unsigned emit_service(struct emitter *em, enum half half, const struct expr *e,
		      const struct value *operands)
{
	unsigned deeds = e->kind == EXPR_CALL ? e->function->plan->deeds : 0;
	struct frame frame, *f = &frame;
	bool fresh;

	if (operation_is_embedded(e))
		deeds |= DOES_PRINT;
	frame_init(f, em, half, NULL);

	GString *outer = code_divert(f);

	emit_service_body(f, e, operands);

	const char *body = code_take(f, outer);
	unsigned number = numbering_add(&em->services[half], body, &fresh);

	if (!fresh)
		return number;
	if (half == HALF_USER) {
		g_string_append_printf(
			f->out,
			"static void printer%u(struct tl_context *c, const u64 *words,\n"
			"\t\t     struct tl_text *output)\n{\n",
			number);
		if (e->kind == EXPR_PRINT)
			list_add(em->u->arena, &em->plain_printers, code_printf(f, "%u", number));
	} else {
		g_string_append_printf(
			f->out,
			"static void call%u(struct tl_context *c, const u64 *words, s64 *number,\n"
			"\t\t  struct tl_str *string)\n{\n",
			number);
		emit_kernel_setup(f, deeds);
	}
	g_string_append_printf(f->out, "%s}\n\n", body);
	return number;
}

static struct value queue_for_staprun(struct frame *f, const struct expr *e, struct value *operands)
{
	unsigned printer = emit_service(f->em, HALF_USER, e, operands);
	int count = drop_literals(operands, e->args.count);
	const char *cursor = code_fresh(f, "record");

	code_line(f, "u64 *%s = tl_record(c, %u, %s);", cursor, printer,
		  packed_count(f, operands, count));
	code_open(f, "if (tl_likely(%s))", cursor);
	pack_into(f, cursor, operands, count);
	code_close(f);
	return value_zero(FORM_VOID);
}

/* Has `function` get the result of `e` from the kernel. Its last two arguments are for that. */
static struct value receive_result(struct frame *f, const struct expr *e, const char *function)
{
	enum form form = form_of_type(e->type);
	struct value result = value_zero(form);

	if (form != FORM_VOID)
		result = value_compute(f, form, result.code);
	code_line(f, "%s, %s, %s);", function,
		  form == FORM_NUMBER ? code_printf(f, "&%s", result.code) : "NULL",
		  form == FORM_STRING ? code_printf(f, "&%s", result.code) : "NULL");
	code_uses_scratch(f);
	code_check(f, e->range);
	if (result_form(e) == FORM_NAME)
		return value_compute(f, FORM_NAME, code_printf(f, "tl_name_of(%s)", result.code));
	result.has_tokens = operation_traits(e) & TOKEN_TRAITS;
	return value_expand(f, result, e->range);
}

static struct value call_module(struct frame *f, const struct expr *e, struct value *operands)
{
	unsigned call = emit_service(f->em, HALF_KERNEL, e, operands);
	int count = drop_literals(operands, e->args.count);
	struct packed arguments = pack_values(f, operands, count, UINT64_MAX, e->range);

	return receive_result(f, e,
			      code_printf(f, "tl_call_kernel(c, %u, %s, %s", call, arguments.words,
					  arguments.count));
}

/* A step tells the report what it found, or how that failed. */
static struct value perform_and_note(struct frame *f, const struct expr *e,
				     const struct value *operands)
{
	struct label failed = { .name = code_fresh(f, "failed") }, *outer = f->on_error;
	struct value v;

	f->on_error = &failed;
	v = perform(f, e, operands);
	f->on_error = outer;
	v = value_save(f, v, e->range);
	code_line(f, "tl_note(c, %s, %s);", v.form == FORM_NUMBER ? v.code : "0",
		  v.form == FORM_NUMBER || v.form == FORM_VOID ? "TL_STR(\"\")"
							       : value_as_string(f, v).code);
	if (!failed.used)
		return v;
	code_open(f, "if (0)");
	code_label(f, &failed);
	code_line(f, "tl_note(c, 0, TL_STR(\"\"));");
	code_line(f, "%s", code_fail(f, e->range));
	code_close(f);
	return v;
}

static bool prints_one_histogram(const struct expr *e)
{
	return e->kind == EXPR_PRINT && e->type != TYPE_STRING && e->args.count == 1 &&
	       e->args.items[0]->kind == EXPR_HISTOGRAM;
}

struct value emit_operation(struct frame *f, struct expr *e)
{
	if (f->half == HALF_USER && prints_one_histogram(e))
		return emit_histogram_print(f, e->args.items[0]);

	struct value *operands = emit_operands(f, e, 0);
	unsigned traits = operation_traits(e);

	if (e->noted)
		return f->half == HALF_KERNEL ? perform_and_note(f, e, operands)
					      : receive_result(f, e, "tl_recall(c");
	if (f->half == HALF_KERNEL && traits & TRAIT_USER)
		return queue_for_staprun(f, e, operands);
	if (f->half == HALF_USER && traits & TRAIT_KERNEL)
		return call_module(f, e, operands);
	return perform(f, e, operands);
}
