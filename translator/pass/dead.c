/*
 * Dead code. A statement is live if it has an effect, sets a variable that live code reads, or
 * holds a live statement. Marking starts from the effects and visits each statement once.
 */
#include "translator/pass/prune.h"
#include "translator/pass/walk.h"
#include "translator/provider/site.h"
#include "translator/tree/calls.h"
#include "translator/tree/use.h"

struct item {
	struct stmt *stmt;
	struct item *parent;
};

struct marking {
	struct unit *u;
	GHashTable *kept;
	GHashTable *impure;   /* functions */
	GHashTable *live;     /* statements, functions and variables */
	GHashTable *waiting;  /* for each unread variable, the items that set it */
	GPtrArray *pending;   /* items that are live but not yet marked */
	GPtrArray *functions; /* that are live but not yet entered */
	struct item *item;    /* the statement in hand */
	bool escapes;	      /* the function in hand has an effect on its callers */
};

/* Other than on variables. Reading memory counts as no effect, although it can fail. */
static bool expr_has_effect(const struct marking *m, const struct expr *e)
{
	enum effect effect = expr_own_effect(e);

	return effect == EFFECT_OTHER ||
	       (effect == EFFECT_CALLEE && g_hash_table_contains(m->impure, e->function));
}

static void escape_note(const struct use *use, void *data)
{
	struct marking *m = data;
	const struct variable *written = use_written(use);

	m->escapes |= written ? written->is_global : expr_has_effect(m, use->at);
}

static void impure_find(struct marking *m)
{
	list_each(function, &m->u->functions) {
		m->escapes = !function->body && !(function->traits & TRAIT_PURE);
		stmt_uses(function->body, escape_note, m);
		if (m->escapes)
			g_hash_table_add(m->impure, function);
	}
	callers_find(m->u);
	callers_spread(m->impure);
}

static bool variable_is_live(const struct marking *m, const struct variable *variable)
{
	return g_hash_table_contains(m->live, variable) || g_hash_table_contains(m->kept, variable);
}

/* The variable that the expression assigns or samples, or NULL. */
static struct expr *expr_target(const struct expr *e)
{
	return expr_own_effect(e) == EFFECT_VARIABLE ? e->args.items[0] : NULL;
}

static void item_wait(struct marking *m, struct variable *variable)
{
	GPtrArray *items = g_hash_table_lookup(m->waiting, variable);

	if (!items) {
		items = g_ptr_array_new();
		g_hash_table_insert(m->waiting, variable, items);
	}
	g_ptr_array_add(items, m->item);
}

/* An alias may set variables that nobody wants, but a value on its own is there by mistake. */
static bool is_stray_error(const struct marking *m, const struct expr *e)
{
	const struct stmt *s = m->item->stmt;

	return e->kind == EXPR_INVALID && range_is_users(e->range) && s->kind == STMT_EXPR &&
	       !expr_target(s->expr);
}

static void effect_note(const struct use *use, void *data)
{
	struct marking *m = data;
	struct variable *written = use_written(use);

	if (written ? variable_is_live(m, written)
		    : expr_has_effect(m, use->at) || is_stray_error(m, use->at))
		g_ptr_array_add(m->pending, m->item);
	else if (written)
		item_wait(m, written);
}

static bool stmt_may_go(const struct stmt *s)
{
	return s->kind == STMT_BLOCK || s->kind == STMT_EXPR || s->kind == STMT_IF ||
	       s->kind == STMT_DELETE || s->kind == STMT_TRY;
}

static bool stmt_enter(struct stmt *s, void *data)
{
	struct marking *m = data;

	m->item = arena_make(m->u->arena, struct item, s, m->item);
	if (stmt_may_go(s))
		stmt_own_uses(s, effect_note, m);
	else
		g_ptr_array_add(m->pending, m->item);
	return true;
}

static void stmt_leave(struct stmt *s G_GNUC_UNUSED, void *data)
{
	struct marking *m = data;

	m->item = m->item->parent;
}

static void body_enter(struct marking *m, struct stmt *body)
{
	stmt_walk(body, &(struct visitor){ stmt_enter, stmt_leave, NULL, NULL, m });
}

static void use_mark(const struct use *use, void *data)
{
	struct marking *m = data;
	const struct expr *e = use->at;

	if (e->kind == EXPR_CALL) {
		for (struct function *f = e->function; f && g_hash_table_add(m->live, f);
		     f = f->next_overload)
			g_ptr_array_add(m->functions, f);
	} else if (e->kind == EXPR_VARIABLE && use->is_consulted &&
		   g_hash_table_add(m->live, e->variable)) {
		GPtrArray *items = g_hash_table_lookup(m->waiting, e->variable);

		if (items)
			g_ptr_array_extend(m->pending, items, NULL, NULL);
	}
}

static void *stack_pop(GPtrArray *stack)
{
	return g_ptr_array_steal_index(stack, stack->len - 1);
}

static void function_enter(struct marking *m, struct function *function)
{
	body_enter(m, function->body);
	list_each(call, &function->accesses)
		use_mark(&(struct use){ .at = call }, m);
}

static void live_mark(struct marking *m)
{
	list_each(probe, &m->u->probes)
		body_enter(m, probe->body);
	while (m->pending->len) {
		for (const struct item *item = stack_pop(m->pending);
		     item && g_hash_table_add(m->live, item->stmt); item = item->parent)
			stmt_own_uses(item->stmt, use_mark, m);
		while (m->functions->len)
			function_enter(m, stack_pop(m->functions));
	}
}

/* Of an assignment that nothing reads, only its operands are left. */
static void expr_sweep(struct expr *e, void *data)
{
	struct marking *m = data;
	const struct expr *target = expr_target(e);

	if (!target || variable_is_live(m, target->variable))
		return;

	struct expr *value = e->args.items[1];

	if (!target->args.count) {
		*e = *value;
		return;
	}
	*e = (struct expr){ .kind = EXPR_SEQUENCE, .range = e->range };
	list_each(key, &target->args)
		list_add(m->u->arena, &e->args, key);
	list_add(m->u->arena, &e->args, value);
}

static bool stmt_sweep(struct stmt *s, void *data)
{
	struct marking *m = data;

	if (!g_hash_table_contains(m->live, s))
		*s = (struct stmt){ .kind = STMT_BLOCK, .range = s->range };
	return true;
}

static bool stmt_is_empty(const struct stmt *s)
{
	return s->kind == STMT_BLOCK && !s->stmts.count;
}

static void stmt_tidy(struct stmt *s, void *data G_GNUC_UNUSED)
{
	list_keep(child, &s->stmts, !stmt_is_empty(child));
	if (s->kind == STMT_BLOCK && s->stmts.count == 1 && s->stmts.items[0]->kind == STMT_BLOCK)
		s->stmts = s->stmts.items[0]->stmts;
	if (s->kind == STMT_IF && s->other && stmt_is_empty(s->other))
		s->other = NULL;
}

void dead_code_drop(struct unit *u, GHashTable *kept)
{
	g_autoptr(GHashTable) impure = g_hash_table_new(NULL, NULL);
	g_autoptr(GHashTable) live = g_hash_table_new(NULL, NULL);
	g_autoptr(GHashTable) waiting =
		g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_ptr_array_unref);
	g_autoptr(GPtrArray) pending = g_ptr_array_new();
	g_autoptr(GPtrArray) functions = g_ptr_array_new();
	struct marking m = { u, kept, impure, live, waiting, pending, functions, NULL, false };

	impure_find(&m);
	live_mark(&m);
	program_walk(u, &(struct visitor){ stmt_sweep, stmt_tidy, NULL, expr_sweep, &m });
	/* An idle probe of a library should not make the script need a module. */
	list_keep(probe, &u->probes,
		  !stmt_is_empty(probe->body) || range_is_users(probe->range) ||
			  probe->site->exits);
}
