/* Pruning: names are checked first. Then only what is left has to suit this kernel. */
#include "translator/pass/prune.h"
#include "translator/pass/names.h"
#include "translator/pass/walk.h"
#include "translator/pass/written.h"
#include "translator/passes.h"

struct reach {
	GHashTable *reached; /* functions and variables */
	GPtrArray *pending;
};

static void expr_reach(struct expr *e, void *data)
{
	struct reach *r = data;

	if (e->variable)
		g_hash_table_add(r->reached, e->variable);
	for (struct function *f = e->function; f && g_hash_table_add(r->reached, f);
	     f = f->next_overload)
		g_ptr_array_add(r->pending, f);
}

/* Leaves in the unit's lists only the functions and variables that the probes can reach. */
static void unreached_drop(struct unit *u)
{
	g_autoptr(GHashTable) reached = g_hash_table_new(NULL, NULL);
	g_autoptr(GPtrArray) pending = g_ptr_array_new();
	struct reach r = { reached, pending };
	const struct visitor visitor = { .after_expr = expr_reach, .data = &r };

	list_each(probe, &u->probes) {
		stmt_walk(probe->body, &visitor);
		g_hash_table_add(reached, probe->value);
	}
	for (unsigned i = 0; i < pending->len; i++) {
		struct function *function = pending->pdata[i];

		stmt_walk(function->body, &visitor);
		list_each(call, &function->accesses)
			expr_reach(call, &r);
	}
	/* The command line may set one, and the end of the run shows the other. */
	list_each(global, &u->globals)
		if ((global->initial && range_is_users(global->range)) ||
		    (global->displayed && global->type))
			g_hash_table_add(reached, global);
	list_keep(global, &u->globals, g_hash_table_contains(reached, global));
	list_keep(function, &u->functions, g_hash_table_contains(reached, function));
	list_each(probe, &u->probes)
		list_keep(local, &probe->locals, g_hash_table_contains(reached, local));
	list_each(function, &u->functions)
		list_keep(local, &function->locals, g_hash_table_contains(reached, local));
}

static bool expr_check(struct expr *e, void *data)
{
	struct unit *u = data;

	if (e->kind == EXPR_CALL && !e->function && !range_is_users(e->range))
		names_report_call(u, e);
	if (e->kind != EXPR_INVALID)
		return true;
	if (u->options->skip_badvars) {
		diag_warning(u, e->range, "%s; using 0", e->text);
		*e = *expr_number(u, e->range, 0);
	} else {
		diag_error(u, e->range, "%s", e->text);
	}
	return false;
}

/* The values that are seen from outside. */
static GHashTable *outputs_find(const struct unit *u)
{
	GHashTable *kept = g_hash_table_new(NULL, NULL);

	list_each(global, &u->globals)
		if (!global->is_synthetic && range_is_users(global->range))
			g_hash_table_add(kept, global);
	list_each(probe, &u->probes)
		g_hash_table_add(kept, probe->value);
	list_each(function, &u->functions)
		if (function->accessed)
			g_hash_table_add(kept, function->accessed->variable);
	return kept;
}

bool prune_program(struct unit *u)
{
	usage_review(u);
	written_check(u);
	constants_simplify(u, false);
	if (!u->options->unoptimized) {
		g_autoptr(GHashTable) kept = outputs_find(u);

		dead_code_drop(u, kept);
	}
	unreached_drop(u);
	program_walk(u, &(struct visitor){ .before_expr = expr_check, .data = u });
	return !u->errors;
}

bool prune_typed_program(struct unit *u)
{
	constants_simplify(u, true);
	unreached_drop(u);
	return !u->errors;
}
