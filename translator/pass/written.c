#include "translator/pass/written.h"
#include "translator/pass/names.h"
#include "translator/pass/print.h"
#include "translator/pass/statistic.h"
#include "translator/tree/tree.h"
#include "translator/tree/use.h"
#include "translator/variables/reduce.h"

#include <string.h>

struct review {
	struct unit *u;
	GHashTable *assigned; /* names */
	const void *guard;    /* the outermost node around this one that asks what is defined */
};

static void code_keep(struct unit *u, struct stmt *s)
{
	if (s)
		list_add(u->arena, &u->names->written->stmts, s);
}

/* Handlers are made of copies, so a declaration stays as it is. */
static void decl_keep(struct unit *u, const struct probe_decl *decl)
{
	list_each(point, &decl->points)
		code_keep(u, stmt_of(u, STMT_EXPR, point->range, point->condition));
	code_keep(u, decl->body);
	code_keep(u, decl->epilogue);
}

void written_keep(struct unit *u)
{
	u->names->written = stmt_new(u, STMT_BLOCK, (struct range){ 0 });
	list_each(file, &u->files) {
		list_each(decl, &file->probes)
			decl_keep(u, decl);
		list_each(decl, &file->aliases)
			decl_keep(u, decl);
		list_each(function, &file->functions)
			code_keep(u, stmt_clone(u, function->body, NULL));
	}
}

static bool is_question(const struct expr *e)
{
	return e->kind == EXPR_OPERATOR && g_str_has_suffix(e->text, "defined");
}

static bool expr_is_guard(const struct expr *e)
{
	return is_question(e) || (expr_is_choice(e) && expr_any(e->args.items[0], is_question));
}

static void operator_review(struct unit *u, const struct expr *e)
{
	if (target_operator(e->text))
		target_operator_check(u, e);
	else if (strcmp(e->text, "probewrite") != 0 && strcmp(e->text, "__probe_number") != 0)
		statistic_check_form(u, e);
}

/* A guard may be there for the sake of a function that only some libraries have. */
static void call_review(const struct review *r, const struct expr *e)
{
	if (!print_call_check(r->u, e) && !r->guard && !names_has_function(r->u, e))
		names_report_call(r->u, e);
}

static bool expr_enter(struct expr *e, void *data)
{
	struct review *r = data;

	if (!r->guard && expr_is_guard(e))
		r->guard = e;
	if (e->kind == EXPR_OPERATOR)
		operator_review(r->u, e);
	else if (e->kind == EXPR_CALL)
		call_review(r, e);
	else if (e->kind == EXPR_VARIABLE && *e->text == '@' &&
		 !g_hash_table_contains(r->assigned, e->text) &&
		 !names_has_aggregation(r->u, e->text))
		aggregation_report_unassigned(r->u, e->range, e->text, "");
	return true;
}

static void expr_leave(struct expr *e, void *data)
{
	struct review *r = data;

	if (r->guard == e)
		r->guard = NULL;
}

static bool stmt_enter(struct stmt *s, void *data)
{
	struct review *r = data;

	if (!r->guard && s->kind == STMT_IF && expr_any(s->expr, is_question))
		r->guard = s;
	return true;
}

static void stmt_leave(struct stmt *s, void *data)
{
	struct review *r = data;

	if (r->guard == s)
		r->guard = NULL;
}

static void assignment_note(struct expr *e, void *assigned)
{
	if (e->kind == EXPR_ASSIGN && e->args.items[0]->kind == EXPR_VARIABLE)
		g_hash_table_add(assigned, (void *)e->args.items[0]->text);
}

void written_check(struct unit *u)
{
	g_autoptr(GHashTable) assigned = g_hash_table_new(g_str_hash, g_str_equal);
	struct review r = { .u = u, .assigned = assigned };

	stmt_walk(u->names->written,
		  &(struct visitor){ .after_expr = assignment_note, .data = assigned });
	stmt_walk(u->names->written,
		  &(struct visitor){ stmt_enter, stmt_leave, expr_enter, expr_leave, &r });
}
