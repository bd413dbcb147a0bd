/* Statements and declarations as script text. */
#include "translator/tree/print.h"
#include "translator/tree/spelling.h"

#include <inttypes.h>

static void stmt_print(GString *out, const struct stmt *s, int depth);

static void indent(GString *out, int depth)
{
	g_string_append_printf(out, "%*s", 2 * depth, "");
}

static void clause_print(GString *out, const char *before, const struct expr *e, const char *after)
{
	g_string_append(out, before);
	if (e)
		expr_print(out, e);
	g_string_append(out, after);
}

static void line_print(GString *out, const struct stmt *s, int depth)
{
	indent(out, depth);
	stmt_print(out, s, depth);
	g_string_append_c(out, '\n');
}

/* Any statement, in braces. */
static void block_print(GString *out, const struct stmt *s, int depth)
{
	g_string_append(out, "{\n");
	if (s->kind != STMT_BLOCK)
		line_print(out, s, depth + 1);
	list_each(child, &s->stmts)
		line_print(out, child, depth + 1);
	indent(out, depth);
	g_string_append_c(out, '}');
}

static const char *direction(const struct tl_order *order, int column)
{
	if (order->column != column)
		return "";
	return order->descending ? "-" : "+";
}

static void foreach_print(GString *out, const struct stmt *s)
{
	const struct foreach_clause *each = s->each;

	clause_print(out, "foreach (", each->value, each->value ? " = [" : "[");
	for (int i = 0; i < each->keys.count; i++)
		clause_print(out, i ? ", " : "", each->keys.items[i],
			     direction(&each->order, i + 1));
	clause_print(out, "] in ", s->expr, "");
	if (each->order.column == TL_BY_VALUE && each->order.extractor != TL_COUNT)
		g_string_append_printf(out, " @%s", extractor_spellings[each->order.extractor]);
	g_string_append(out, direction(&each->order, TL_BY_VALUE));
	clause_print(out, each->limit ? " limit " : "", each->limit, ") ");
}

static void loop_print(GString *out, const struct stmt *s)
{
	if (s->expr && !s->init && !s->step) {
		clause_print(out, "while (", s->expr, ") ");
		return;
	}
	clause_print(out, "for (", s->init, "; ");
	clause_print(out, "", s->expr, "; ");
	clause_print(out, "", s->step, ") ");
}

static void compound_print(GString *out, const struct stmt *s, int depth)
{
	if (s->kind == STMT_IF)
		clause_print(out, "if (", s->expr, ") ");
	else if (s->kind == STMT_LOOP)
		loop_print(out, s);
	else if (s->kind == STMT_FOREACH)
		foreach_print(out, s);
	else
		g_string_append(out, "try ");
	block_print(out, s->body, depth);
	if (!s->other)
		return;
	g_string_append(out, s->kind == STMT_IF ? " else " : " catch ");
	if (s->kind == STMT_TRY && s->expr)
		clause_print(out, "(", s->expr, ") ");
	if (s->other->kind == STMT_IF && s->kind == STMT_IF)
		stmt_print(out, s->other, depth);
	else
		block_print(out, s->other, depth);
}

static void stmt_print(GString *out, const struct stmt *s, int depth)
{
	switch (s->kind) {
	case STMT_BLOCK:
		block_print(out, s, depth);
		break;
	case STMT_EXPR:
		clause_print(out, "", s->expr, ";");
		break;
	case STMT_DELETE:
		clause_print(out, "delete ", s->expr, ";");
		break;
	case STMT_RETURN:
		clause_print(out, s->expr ? "return " : "return", s->expr, ";");
		break;
	case STMT_BREAK:
		g_string_append(out, "break;");
		break;
	case STMT_CONTINUE:
		g_string_append(out, "continue;");
		break;
	case STMT_NEXT:
		g_string_append(out, "next;");
		break;
	case STMT_BIND:
		clause_print(out, "@bind ", s->init, " = ");
		clause_print(out, "", s->expr, ";");
		break;
	default:
		compound_print(out, s, depth);
	}
}

void name_print(GString *out, const char *name, enum type type)
{
	g_string_append(out, name);
	if (type != TYPE_UNKNOWN && type != TYPE_VOID)
		g_string_append_printf(out, ":%s", type_spellings[type]);
}

void global_print(GString *out, const struct variable *global)
{
	g_string_append(out, global->is_private ? "private global " : "global ");
	name_print(out, global->name, global->type);
	g_string_append(out, global->wraps ? "%" : "");
	if (global->size)
		g_string_append_printf(out, "[%" PRId64 "]", global->size);
	for (int i = 0; i < global->key_count; i++)
		g_string_append_printf(out, "%s%s", i ? ", " : " by ",
				       type_spellings[global->key_types[i]]);
	clause_print(out, global->initial ? " = " : "", global->initial, "\n");
}

static void local_print(GString *out, const struct variable *local)
{
	name_print(g_string_append(out, "# local "), local->name, local->type);
	g_string_append_c(out, '\n');
}

void function_print(GString *out, const struct function *f)
{
	bool from_library = f->range.source && f->range.source->library;

	g_string_append(out, f->is_private ? "private function " : "function ");
	name_print(out, f->name, f->type);
	g_string_append_c(out, '(');
	for (int i = 0; i < f->parameters.count; i++)
		name_print(g_string_append(out, i ? ", " : ""), f->parameters.items[i]->name,
			   f->parameters.items[i]->type);
	g_string_append_c(out, ')');
	if (f->priority != from_library)
		g_string_append_printf(out, ":%" PRId64, f->priority);
	g_string_append_c(out, ' ');
	if (f->body)
		block_print(out, f->body, 0);
	else if (f->embedded)
		g_string_append_printf(out, "%%{%s%%}", f->embedded);
	else
		g_string_append(out, "@primitive");
	g_string_append_c(out, '\n');
	list_each(local, &f->locals)
		local_print(out, local);
}

void handler_print(GString *out, const struct probe *probe)
{
	block_print(out, probe->body, 0);
	g_string_append_c(out, '\n');
	list_each(local, &probe->locals)
		local_print(out, local);
}

static void point_print(GString *out, const char *before, const struct point *point)
{
	list_each(component, &point->components) {
		g_string_append_printf(out, "%s%s", before, component->name);
		if (component->parameter)
			clause_print(out, "(", component->parameter, ")");
		before = ".";
	}
	if (point->optional)
		g_string_append_c(out, point->sufficient ? '!' : '?');
	if (point->condition)
		clause_print(out, " if (", point->condition, ")");
}

static void declaration_print(GString *out, const struct probe_decl *decl)
{
	const char *before = "probe ";

	list_each(name, &decl->names) {
		point_print(out, before, name);
		before = ", ";
	}
	if (decl->names.count)
		before = decl->body ? " = " : " += ";
	list_each(point, &decl->points) {
		point_print(out, before, point);
		before = ", ";
	}
	if (decl->body)
		block_print(g_string_append_c(out, ' '), decl->body, 0);
	if (decl->epilogue)
		block_print(g_string_append(out, decl->body ? ", " : " "), decl->epilogue, 0);
	g_string_append_c(out, '\n');
}

void file_print(const struct file *file, FILE *stream)
{
	g_autoptr(GString) out = g_string_new(NULL);

	list_each(code, &file->embedded)
		g_string_append_printf(out, "%%{%s%%}\n", code->text);
	list_each(global, &file->globals)
		global_print(out, global);
	list_each(function, &file->functions)
		function_print(out, function);
	list_each(alias, &file->aliases)
		declaration_print(out, alias);
	list_each(probe, &file->probes)
		declaration_print(out, probe);
	fputs(out->str, stream);
}
