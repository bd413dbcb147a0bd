/* C that a script brings along. abi/embedded.h gives it the names that it expects. */
#include "translator/emit/emit.h"

static void append_users_c(struct unit *u, GString *out, const char *text, struct range range)
{
	if (range.source)
		g_string_append_printf(out, "#line %u %s\n", range_position(u, range).line,
				       c_string(u, range.source->path));
	g_string_append_printf(out, "%s\n" RESUME_LINES, text);
}

static unsigned embedded_printer(struct emitter *em)
{
	struct format_piece piece = { .conversion = 's',
				      .width = FORMAT_ABSENT,
				      .precision = FORMAT_ABSENT };
	struct format format = { 0 };
	struct expr print = { .kind = EXPR_PRINT, .type = TYPE_VOID, .format = &format };

	list_add(em->u->arena, &format.pieces, &piece);
	list_add(em->u->arena, &print.args, &print);
	return emit_service(em, HALF_USER, &print, &(struct value){ .form = FORM_STRING });
}

void emit_embedded_prelude(struct emitter *em, GString *out)
{
	g_string_append_printf(out, "#undef MAXSTRINGLEN\n#define MAXSTRINGLEN %llu\n",
			       em->settings.limits.string_bytes + 1);
	g_string_append_printf(out, "#define TL_EMBEDDED_PRINTER %u\n", embedded_printer(em));
	g_string_append(out, "#include \"abi/embedded.h\"\n\n");
	list_each(code, &em->u->embedded)
		append_users_c(em->u, out, code->text, code->range);
}

static void embedded_begin(struct frame *f)
{
	f->em->has_embedded_c = true;
	code_uses_scratch(f);
	code_open(f, "%s", "");
	code_line(f, "TL_EMBEDDED_BEGIN;");
}

static void embedded_end(struct frame *f, unsigned words)
{
	if (!(words & C_WORD_FAULT_LABEL))
		code_line(f, "deref_fault:;");
	code_line(f, "TL_EMBEDDED_END;");
	code_close(f);
}

/* Scripts from before STAP_ARG_ reach their arguments as the members of THIS. */
static void define_arguments(struct frame *f, const struct function *function)
{
	bool old_style = function->c_words & C_WORD_THIS;

	code_open(f, "struct");
	list_each(v, &function->parameters)
		code_line(f, "%s%s%s;", v->type == TYPE_STRING ? "char *" : "s64 ",
			  old_style ? "" : "argument_", v->name);
	code_line(f, "%s__retvalue;", function->type == TYPE_STRING ? "char *" : "s64 ");
	f->indent--;
	code_open(f, "} tl_arguments =");
	list_each(v, &function->parameters)
		code_line(f, v->type == TYPE_STRING ? "tl_c_text(c, %s, MAXSTRINGLEN)," : "%s,",
			  c_variable(f->u, v));
	code_line(f, function->type == TYPE_STRING ? "tl_c_buffer(c)," : "0,");
	f->indent--;
	code_line(f, "}, *THIS = &tl_arguments;");
	list_each(v, &function->parameters)
		g_string_append_printf(f->out, "#define STAP_ARG_%s THIS->%s%s\n", v->name,
				       old_style ? "" : "argument_", v->name);
}

static void define_access(struct frame *f, const struct function *accessor)
{
	g_autoptr(GString) names = g_string_new(NULL);
	g_autoptr(GString) call = g_string_new(c_function(f->u, accessor));
	int keys = accessor->accessed->args.count;

	g_string_append(call, "(CONTEXT->context");
	for (int i = 0; i < accessor->parameters.count; i++) {
		const struct variable *v = accessor->parameters.items[i];

		g_string_append_printf(names, "%s%s", i ? ", " : "", v->name);
		g_string_append_printf(call, ", %s(%s)",
				       v->type == TYPE_STRING ? "tl_c_view" : "(s64)",
				       i < keys ? v->name : "stored_");
	}
	g_string_append_printf(f->out, "#define %s(%s) ", accessor->name, names->str);
	if (accessor->type == TYPE_VOID)
		g_string_append_printf(f->out, "TL_GLOBAL_SET(value, %s))\n", call->str);
	else if (accessor->type == TYPE_LONG)
		g_string_append_printf(f->out, "TL_GLOBAL_GET(%s))\n", call->str);
	else if (accessor->plan->result_tokens)
		g_string_append_printf(f->out,
				       "TL_GLOBAL_GET_STRING(tl_expand(CONTEXT->context, %s)))\n",
				       call->str);
	else
		g_string_append_printf(f->out, "TL_GLOBAL_GET_STRING(%s))\n", call->str);
	f->needs |= function_needs(accessor, f->half);
}

static void emit_declining(struct frame *f, const struct function *function)
{
	code_open(f, "if (tl_declined)");
	emit_next_overload(f, function->range);
	code_line(f, "%s", code_goto(f, &f->end));
	code_close(f);
}

void emit_embedded_function(struct frame *f, const struct function *function)
{
	const char *form = function->type == TYPE_STRING ? "STRING" : "NUMBER";
	bool declines = function->c_words & C_WORD_NEXT;

	if (declines)
		code_line(f, "bool tl_declined = false;");
	define_arguments(f, function);
	list_each(call, &function->accesses)
		define_access(f, call->function);
	code_check(f, function->range);
	g_string_append_printf(f->out, "#define STAP_RETVALUE TL_RETVALUE_%s\n", form);
	g_string_append_printf(f->out, "#define STAP_RETURN TL_RETURN_%s\n", form);
	embedded_begin(f);
	code_open(f, "%s", "");
	append_users_c(f->u, f->out, function->embedded, function->embedded_range);
	code_close(f);
	embedded_end(f, function->c_words);
	g_string_append(f->out, "#undef STAP_RETVALUE\n#undef STAP_RETURN\n");
	list_each(v, &function->parameters)
		g_string_append_printf(f->out, "#undef STAP_ARG_%s\n", v->name);
	list_each(call, &function->accesses)
		g_string_append_printf(f->out, "#undef %s\n", call->text);
	if (declines)
		emit_declining(f, function);
	if (function->type == TYPE_STRING)
		code_line(f, "result = tl_c_view(THIS->__retvalue);");
	else if (function->type == TYPE_LONG)
		code_line(f, "result = THIS->__retvalue;");
}

struct value emit_embedded_expr(struct frame *f, const struct expr *e)
{
	enum form form = e->type == TYPE_STRING ? FORM_STRING : FORM_NUMBER;
	struct value result = value_compute(f, form, value_zero(form).code);

	embedded_begin(f);
	code_line(f, form == FORM_STRING ? "%s = tl_c_copy(c, (" : "%s = (s64)((", result.code);
	append_users_c(f->u, f->out, e->text, e->range);
	code_line(f, "));");
	embedded_end(f, e->c_words);
	code_check(f, e->range);
	return result;
}
