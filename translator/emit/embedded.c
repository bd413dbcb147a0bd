/* C that a script brings along. abi/embedded.h gives it the names that it expects. */
#include "translator/emit/emit.h"
#include "translator/lower/lower.h"

static void emit_users_c(struct printer *p, const char *text, struct range range)
{
	p->line = (struct range){ 0 };
	line_from_script(p, range);
	put(p, "%s\n", text);
	line_resume(p);
}

void emit_embedded_prelude(struct printer *p)
{
	put(p, "#undef MAXSTRINGLEN\n#define MAXSTRINGLEN %llu\n",
	    p->program->limits.string_bytes + 1);
	put(p, "#define TL_EMBEDDED_PRINTER %u\n", p->program->c_printer->number);
	put(p, "#include \"abi/embedded.h\"\n\n");
	list_each(code, &p->u->embedded)
		emit_users_c(p, code->text, code->range);
}

static void embedded_begin(struct printer *p)
{
	line_open(p, "");
	line(p, "TL_EMBEDDED_BEGIN;");
}

static void embedded_end(struct printer *p, unsigned words)
{
	if (!(words & C_WORD_FAULT_LABEL))
		line(p, "deref_fault:;");
	line(p, "TL_EMBEDDED_END;");
	line_close(p);
}

/* Scripts from before STAP_ARG_ reach their arguments as the members of THIS. */
static void define_arguments(struct printer *p, const struct ir *in)
{
	const struct function *function = in->function;
	const char *prefix = function->c_words & C_WORD_THIS ? "" : "argument_";

	line_open(p, "struct");
	list_each(v, &function->parameters)
		line(p, "%s%s%s;", v->type == TYPE_STRING ? "char *" : "s64 ", prefix, v->name);
	line(p, "%s__retvalue;", function->type == TYPE_STRING ? "char *" : "s64 ");
	p->indent--;
	line_open(p, "} tl_arguments =");
	for (int i = 0; i < function->parameters.count; i++)
		line(p,
		     in->operands[i].kind == TL_KIND_string ? "tl_c_text(c, %s, MAXSTRINGLEN),"
							    : "%s,",
		     c_value(p, in->operands[i]));
	line(p, function->type == TYPE_STRING ? "tl_c_buffer(c)," : "0,");
	p->indent--;
	line(p, "}, *THIS = &tl_arguments;");
	list_each(v, &function->parameters)
		put(p, "#define STAP_ARG_%s THIS->%s%s\n", v->name, prefix, v->name);
}

static void define_access(struct printer *p, const struct function *accessor)
{
	g_autoptr(GString) names = g_string_new(NULL);
	g_autoptr(GString) call =
		g_string_new(c_function(p, accessor->plan->code[HALF_KERNEL]->ir));
	int keys = accessor->accessed->args.count;

	g_string_append(call, "(CONTEXT->context");
	for (int i = 0; i < accessor->parameters.count; i++) {
		const struct variable *v = accessor->parameters.items[i];

		g_string_append_printf(names, "%s%s", i ? ", " : "", v->name);
		g_string_append_printf(call, ", %s(%s)",
				       v->type == TYPE_STRING ? "tl_c_view" : "(s64)",
				       i < keys ? v->name : "stored_");
	}
	put(p, "#define %s(%s) ", accessor->name, names->str);
	if (accessor->type == TYPE_VOID)
		put(p, "TL_GLOBAL_SET(value, %s))\n", call->str);
	else if (accessor->type == TYPE_LONG)
		put(p, "TL_GLOBAL_GET(%s))\n", call->str);
	else if (accessor->plan->result_tokens)
		put(p, "TL_GLOBAL_GET_STRING(tl_expand(CONTEXT->context, %s)))\n", call->str);
	else
		put(p, "TL_GLOBAL_GET_STRING(%s))\n", call->str);
}

/* An error in the C itself is left for the caller to find, and so is blamed on the call. */
void emit_embedded_function(struct printer *p, const struct ir *in)
{
	const struct function *function = in->function;
	const char *form = function->type == TYPE_STRING ? "STRING" : "NUMBER";

	line(p, "bool tl_declined = false;");
	define_arguments(p, in);
	list_each(call, &function->accesses)
		define_access(p, call->function);
	emit_check(p, in);
	put(p, "#define STAP_RETVALUE TL_RETVALUE_%s\n", form);
	put(p, "#define STAP_RETURN TL_RETURN_%s\n", form);
	embedded_begin(p);
	line_open(p, "");
	emit_users_c(p, function->embedded, function->embedded_range);
	line_close(p);
	embedded_end(p, function->c_words);
	put(p, "#undef STAP_RETVALUE\n#undef STAP_RETURN\n");
	list_each(v, &function->parameters)
		put(p, "#undef STAP_ARG_%s\n", v->name);
	list_each(call, &function->accesses)
		put(p, "#undef %s\n", call->text);
	line(p, "%s = tl_declined;", c_value(p, in->operands[in->count - 1]));
	if (in->result)
		line(p, "%s = %s(THIS->__retvalue);", c_slot(p, in->result),
		     in->result->kind == TL_KIND_string ? "tl_c_view" : "");
}

void emit_embedded_expr(struct printer *p, const struct ir *in)
{
	bool is_string = in->result->kind == TL_KIND_string;
	const char *result = c_slot(p, in->result);

	line(p, "%s %s = %s;", c_type(in->result->kind), result, is_string ? "TL_STR(\"\")" : "0");
	embedded_begin(p);
	line(p, is_string ? "%s = tl_c_copy(c, (" : "%s = (s64)((", result);
	emit_users_c(p, in->expr->text, in->expr->range);
	line(p, "));");
	embedded_end(p, in->expr->c_words);
	emit_check(p, in);
}
