/* A script's functions, and calls of them. */
#include "translator/emit/emit.h"

enum {
	FREE_CALLS = 64,       /* a function that makes no more than this costs no action */
	UNCHECKED_VALUES = 24, /* a function with more than this to keep on the stack checks it */
	UNCHECKED_CHAIN = 96, /* and so does one that starts a chain of calls with more than this */
	FRAME_VALUES = 4,     /* what a return address and saved registers count as */
	ANY_NEED = NEED_ERRORS | NEED_SCRATCH | NEED_ACTIONS | NEED_STACK,
};

static void emit_signature(struct emitter *em, enum half half, const struct function *function)
{
	GString *out = em->code[half];

	g_string_append_printf(out, "static inline %s %s(struct tl_context *c",
			       c_type(form_of_result(function)), c_function(em->u, function));
	list_each(v, &function->parameters)
		g_string_append_printf(out, ", %s %s", c_type(form_of_local(v)),
				       c_variable(em->u, v));
	g_string_append_c(out, ')');
}

void emit_prototype(struct emitter *em, enum half half, const struct routine *r)
{
	emit_signature(em, half, r->function);
	g_string_append(em->code[half], ";\n\n");
}

void emit_locals(struct frame *f, struct variable *const *locals, int count)
{
	for (int i = 0; i < count; i++) {
		enum form form = form_of_local(locals[i]);

		if (form != FORM_VOID)
			code_line(f, "%s %s = %s;", c_type(form), c_variable(f->u, locals[i]),
				  value_zero(form).code);
	}
}

unsigned function_needs(const struct function *function, enum half half)
{
	const struct routine_code *code = function->plan->code[half];

	/* One that has not been written yet is further up a cycle of calls. */
	return code ? code->needs : ANY_NEED;
}

/* Writes the call. Its arguments are in the parameters' forms. */
static struct value call_function(struct frame *f, struct function *function,
				  const struct value *arguments, struct range range)
{
	unsigned needs = function_needs(function, f->half);
	g_autoptr(GString) call = g_string_new(NULL);

	g_string_printf(call, "%s(c", c_function(f->u, function));
	for (int i = 0; i < function->parameters.count; i++)
		g_string_append_printf(call, ", %s", arguments[i].code);
	g_string_append_c(call, ')');

	struct value result = value_compute(f, form_of_result(function), call->str);

	f->needs |= needs;
	if (function->plan->code[f->half])
		f->unchecked = MAX(f->unchecked, function->plan->code[f->half]->unchecked);
	if (needs & NEED_SCRATCH && result.form == FORM_STRING)
		code_uses_scratch(f);
	if (needs & NEED_ERRORS)
		code_check(f, range);
	return result;
}

struct value emit_call(struct frame *f, struct expr *e)
{
	struct value *arguments = emit_operands(f, e, 0);

	for (int i = 0; i < e->args.count; i++)
		arguments[i] =
			value_own(f, arguments[i], form_of_type(e->args.items[i]->type), e->range);
	return call_function(f, e->function, arguments, e->range);
}

void emit_next_overload(struct frame *f, struct range range)
{
	const struct function *function = f->routine->function;

	if (!function->next_overload) {
		code_line(f, "tl_raise(c, TL_ERROR_SCRIPT, %s);",
			  value_literal(f, code_printf(f, "no overload of '%s' takes this call",
						       function->name))
				  .code);
		code_line(f, "%s", code_fail(f, range));
		return;
	}

	struct label *on_error = f->on_error;

	/* This function is over, so a `try` in it does not cover the next one. */
	f->on_error = &f->end;

	struct value result =
		value_own(f, emit_expr(f, f->routine->next_call), form_of_result(function), range);

	f->on_error = on_error;
	if (result.form != FORM_VOID)
		code_line(f, "result = %s;", result.code);
}

void emit_action(struct frame *f, struct range range)
{
	f->needs |= NEED_ACTIONS;
	code_line(f, "if (!%s(c))", f->routine->in_step ? "tl_step_act" : "tl_act");
	code_line(f, "\t%s", code_fail(f, range));
}

static void emit_guards(struct frame *f)
{
	const struct routine *r = f->routine;
	struct range nowhere = { 0 };
	unsigned values =
		f->temporaries + r->function->locals.count + r->function->parameters.count;

	if (r->recursive)
		code_line(f, "c->depth++;");
	f->unchecked += values + FRAME_VALUES;
	if (r->recursive || values > UNCHECKED_VALUES || f->unchecked > UNCHECKED_CHAIN) {
		f->unchecked = 0;
		f->needs |= NEED_STACK;
		code_line(f, "if (!tl_descend(c, %" G_GUINT64_FORMAT "))",
			  f->em->settings.depth[r->in_step ? HALF_USER : f->half]);
		code_line(f, "\t%s", code_fail(f, nowhere));
	}
	if (r->recursive || r->cost > FREE_CALLS)
		emit_action(f, nowhere);
}

/* Frees the scratch space that the call used, unless the message of an error is in it. */
static void emit_tidying(struct frame *f, enum form form)
{
	if (form == FORM_STRING) {
		code_line(f, "if (tl_crowded(c, mark) && !c->error)");
		code_line(f, "\tresult = tl_keep(c, mark, result);");
	} else {
		code_line(f, "if (!c->error)");
		code_line(f, "\tc->top = mark;");
	}
}

static void emit_body(struct frame *f, enum form form)
{
	GString *outer = code_divert(f);

	if (f->routine->body)
		emit_stmt(f, f->routine->body);
	else
		emit_embedded_function(f, f->routine->function);

	const char *body = code_take(f, outer);

	emit_guards(f);
	g_string_append_printf(f->out, "%s" RESUME_LINES, body);
	code_label(f, &f->end);
	if (f->routine->recursive)
		code_line(f, "c->depth--;");
	if (f->needs & NEED_SCRATCH)
		emit_tidying(f, form);
}

void emit_function(struct emitter *em, enum half half, struct routine *r)
{
	const struct function *function = r->function;
	enum form form = form_of_result(function);
	struct frame frame, *f = &frame;

	frame_init(f, em, half, r);

	GString *outer = code_divert(f);

	emit_body(f, form);

	const char *body = code_take(f, outer);

	emit_signature(em, half, function);
	g_string_append(f->out, "\n{\n");
	if (form != FORM_VOID)
		code_line(f, "%s result = %s;", c_type(form), value_zero(form).code);
	if (f->needs & NEED_SCRATCH)
		code_line(f, "char *mark = c->top;");
	emit_locals(f, function->locals.items, function->locals.count);
	for (int i = 0; r->next_call && i < function->parameters.count; i++) {
		const struct variable *copy = r->next_call->args.items[i]->variable;

		code_line(f, "%s %s = %s;", c_type(form_of_local(copy)), c_variable(f->u, copy),
			  c_variable(f->u, function->parameters.items[i]));
	}
	g_string_append_printf(f->out, "\n%s%s}\n\n", body,
			       form == FORM_VOID ? "" : "\treturn result;\n");

	r->code[half] = arena_new(em->u->arena, struct routine_code);
	r->code[half]->needs = f->needs;
	r->code[half]->unchecked = f->unchecked;
}
