/*
 * Finds a slice by going backwards through a report with the set of what is *live*: the variables
 * whose values the slice still needs further on. What writes one of those is kept, and so is what
 * decides whether a kept part runs. Sets and marks only grow, so passes are repeated until none
 * does, and that settles loops and recursion too.
 */
#include "translator/place/slice.h"
#include "translator/tree/tree.h"

#include <string.h>

/* These are live as variables are. Globals come after them, and then a routine's locals. */
enum fact {
	FACT_PENDING,	     /* something is kept further on, which a jump would skip */
	FACT_AT_STAKE,	     /* likewise, which an error would skip, or lead to */
	FACT_STATE,	     /* the last match, and tokenize's input */
	FACT_KERNEL_READ,    /* it reads the kernel further on, so earlier changes to that matter */
	FACT_KERNEL_CHANGED, /* it changes the kernel, so earlier reads cannot be left until later
			      */
	FACTS,
};

typedef guint64 *live_set;

/* What the slice has of one routine. All of its kept calls share that. */
struct part {
	struct routine *routine;
	live_set effects; /* what it may change, through calls too */
	live_set at_entry, at_exit;
	bool gives_result;
	bool guarded; /* a kept `try` may catch its errors */
};

struct loop_targets {
	struct stmt *loop;
	live_set after, next;
};

struct slicer {
	struct unit *u;
	struct slice *slice;
	size_t set_bytes;
	GHashTable *parts, *loop_heads;
	LIST(struct part) order;
	bool changed;

	struct part *part;
	struct loop_targets loop;
	live_set on_error; /* NULL unless errors matter here */
};

static bool set_has(const guint64 *set, unsigned index)
{
	return set[index / 64] >> index % 64 & 1;
}

static void set_add(live_set set, unsigned index)
{
	set[index / 64] |= 1ULL << index % 64;
}

static void set_remove(live_set set, unsigned index)
{
	set[index / 64] &= ~(1ULL << index % 64);
}

static live_set set_copy(const struct slicer *s, const guint64 *set)
{
	return g_memdup2(set, s->set_bytes);
}

/* Adds those of `other` that are in `mask`, or all. Returns whether any was new. */
static bool set_join(const struct slicer *s, live_set set, const guint64 *other,
		     const guint64 *mask)
{
	guint64 fresh = 0;

	for (size_t i = 0; i < s->set_bytes / sizeof(*set); i++) {
		guint64 more = other[i] & (mask ? mask[i] : ~0ULL);

		fresh |= more & ~set[i];
		set[i] |= more;
	}
	return fresh;
}

static bool sets_meet(const struct slicer *s, const guint64 *a, const guint64 *b)
{
	for (size_t i = 0; i < s->set_bytes / sizeof(*a); i++)
		if (a[i] & b[i])
			return true;
	return false;
}

static unsigned first_local(const struct slicer *s)
{
	return FACTS + s->u->globals.count;
}

static unsigned variable_index(const struct slicer *s, const struct variable *v)
{
	return (v->is_global ? FACTS : first_local(s)) + v->plan->number;
}

/* The facts whose being live makes these deeds matter. */
static void set_add_disturbed(live_set set, unsigned deeds)
{
	if (deeds & TRAIT_STATE)
		set_add(set, FACT_STATE);
	if (deeds & DOES_CHANGE_KERNEL)
		set_add(set, FACT_KERNEL_READ);
	if (deeds & TRAIT_KERNEL)
		set_add(set, FACT_KERNEL_CHANGED);
}

static void set_add_needed(live_set set, unsigned deeds)
{
	if (deeds & TRAIT_STATE)
		set_add(set, FACT_STATE);
	if (deeds & TRAIT_KERNEL)
		set_add(set, FACT_KERNEL_READ);
	if (deeds & DOES_CHANGE_KERNEL)
		set_add(set, FACT_KERNEL_CHANGED);
}

/* Returns whether that is news. */
static bool mark(struct slicer *s, unsigned *sliced, enum sliced flag)
{
	bool fresh = !(*sliced & flag);

	*sliced |= flag;
	s->changed |= fresh;
	return fresh;
}

static bool keep(struct slicer *s, unsigned *sliced, live_set live)
{
	set_add(live, FACT_PENDING);
	set_add(live, FACT_AT_STAKE);
	return mark(s, sliced, SLICED_KEPT);
}

static void flag_raise(struct slicer *s, bool *flag, bool raise)
{
	s->changed |= raise && !*flag;
	*flag |= raise;
}

static void unmark_expr(struct expr *e, void *unused G_GNUC_UNUSED)
{
	e->sliced = 0;
}

static void unmark_stmt(struct stmt *st, void *unused G_GNUC_UNUSED)
{
	st->sliced = 0;
}

static void effects_collect(struct routine *r, void *data)
{
	const struct slicer *s = data;

	list_each(use, &r->uses)
		if (use->how & USE_WRITES)
			set_add(s->part->effects, variable_index(s, use->at->variable));
}

static struct part *part_get(struct slicer *s, struct routine *r)
{
	struct part *part = g_hash_table_lookup(s->parts, r);
	struct slicer collector = *s;

	if (part)
		return part;
	part = collector.part = arena_new(s->u->arena, struct part);
	part->routine = r;
	part->effects = arena_alloc(s->u->arena, s->set_bytes);
	set_add_disturbed(part->effects, r->deeds);
	routine_search(s->u, r, DOES_USE_GLOBAL, effects_collect, &collector);
	g_hash_table_insert(s->parts, r, part);
	return part;
}

static void part_enter(struct slicer *s, struct part *part)
{
	if (part->at_entry)
		return;
	part->at_entry = arena_alloc(s->u->arena, s->set_bytes);
	part->at_exit = arena_alloc(s->u->arena, s->set_bytes);
	stmt_walk(part->routine->body,
		  &(struct visitor){ .after_expr = unmark_expr, .after_stmt = unmark_stmt });
	list_add(s->u->arena, &s->order, part);
	if (part->routine->function)
		list_add(s->u->arena, &s->slice->functions, part->routine);
	s->changed = true;
}

/* Goes back over a kept call, but for its arguments. */
static void part_call(struct slicer *s, struct part *callee, bool wanted, bool guarded,
		      live_set live)
{
	part_enter(s, callee);
	flag_raise(s, &callee->gives_result, wanted);
	flag_raise(s, &callee->guarded, guarded);
	s->changed |= set_join(s, callee->at_exit, live, callee->effects);
	if (guarded && set_has(live, FACT_AT_STAKE) && !set_has(callee->at_exit, FACT_AT_STAKE)) {
		set_add(callee->at_exit, FACT_AT_STAKE);
		s->changed = true;
	}
	for (unsigned i = FACT_STATE; i < first_local(s); i++)
		if (set_has(callee->at_entry, i))
			set_add(live, i);
}

/* Each of these goes back over a node, and returns whether anything in it is kept. */
static bool expr_slice(struct slicer *s, struct expr *e, bool wanted, live_set live);

static bool operands_slice(struct slicer *s, struct expr *e, bool wanted, live_set live)
{
	bool any = false;

	for (int i = e->args.count; i--;)
		any |= expr_slice(s, e->args.items[i], wanted, live);
	return any;
}

/* Keeps a mention of a variable. Only a store to all of a local ends its life. */
static void variable_keep(struct slicer *s, struct expr *e, unsigned how, live_set live)
{
	const struct variable *v = e->variable;

	if (keep(s, &e->sliced, live) && v->is_global)
		list_add(s->u->arena, &s->slice->uses,
			 arena_make(s->u->arena, struct use, .at = e, .how = how));
	if (v->is_global || how & USE_READ)
		set_add(live, variable_index(s, v));
	else if (!s->on_error)
		set_remove(live, variable_index(s, v));
}

static bool variable_is_live(const struct slicer *s, const struct expr *e, const guint64 *live)
{
	return e && (e->sliced & SLICED_KEPT || set_has(live, variable_index(s, e->variable)));
}

static bool access_slice(struct slicer *s, struct expr *e, bool kept, unsigned how, live_set live)
{
	if (kept)
		variable_keep(s, e, how, live);
	return operands_slice(s, e, kept, live) || kept;
}

static bool failure_matters(const struct slicer *s, unsigned deeds, const guint64 *live)
{
	return s->on_error && deeds & DOES_FAIL && set_has(live, FACT_AT_STAKE);
}

static bool update_slice(struct slicer *s, struct expr *e, bool wanted, live_set live)
{
	struct expr *target = e->args.items[0];
	bool reads = e->kind == EXPR_ASSIGN && e->op != OP_NONE, any;
	bool kept = variable_is_live(s, target, live) || (wanted && reads) ||
		    failure_matters(s, expr_own_deeds(e), live);

	if (kept) {
		keep(s, &e->sliced, live);
		variable_keep(s, target, USE_CHANGE | (reads ? USE_READ : 0), live);
	}
	any = expr_slice(s, e->args.items[1], kept || wanted, live);
	return operands_slice(s, target, kept, live) || any || kept;
}

/* A ternary, or one of the operators whose right side may not be evaluated. */
static bool choice_slice(struct slicer *s, struct expr *e, bool wanted, live_set live)
{
	g_autofree live_set other = set_copy(s, live);
	bool kept = expr_slice(s, e->args.items[1], wanted, live) || wanted;

	if (e->args.count > 2)
		kept |= expr_slice(s, e->args.items[2], wanted, other);
	set_join(s, live, other, NULL);
	if (kept)
		keep(s, &e->sliced, live);
	return expr_slice(s, e->args.items[0], kept, live) || kept;
}

static bool call_slice(struct slicer *s, struct expr *e, bool wanted, live_set live)
{
	const struct function *f = e->function;
	struct part *callee = part_get(s, f->plan);

	if (!wanted && !(e->sliced & SLICED_KEPT) && !sets_meet(s, callee->effects, live) &&
	    !failure_matters(s, f->plan->deeds, live))
		return operands_slice(s, e, false, live);
	part_call(s, callee, wanted, s->on_error, live);
	keep(s, &e->sliced, live);
	for (int i = e->args.count; i--;)
		expr_slice(s, e->args.items[i],
			   f->next_overload || set_has(callee->at_entry,
						       variable_index(s, f->parameters.items[i])),
			   live);
	return true;
}

/* What only has an effect in staprun is left to it. An exit() there ends the run at the cut. */
static bool operation_is_left(const struct expr *e)
{
	if (e->kind == EXPR_CALL)
		return e->function->traits & TRAIT_EXITS ||
		       (e->function->traits & TRAIT_USER && e->type == TYPE_VOID);
	return e->kind == EXPR_TABLE || (e->kind == EXPR_PRINT && e->type != TYPE_STRING);
}

static bool operation_slice(struct slicer *s, struct expr *e, bool wanted, live_set live)
{
	unsigned deeds = expr_own_deeds(e);
	g_autofree live_set disturbed = g_malloc0(s->set_bytes);
	bool kept;

	set_add_disturbed(disturbed, deeds);
	kept = !operation_is_left(e) &&
	       (wanted || e->sliced & SLICED_KEPT || failure_matters(s, deeds, live) ||
		sets_meet(s, disturbed, live));
	if (kept && keep(s, &e->sliced, live) && e->kind == EXPR_CALL)
		list_add(s->u->arena, &s->slice->primitives, e);
	if (kept)
		set_add_needed(live, deeds);
	if (e->kind == EXPR_IN)
		return access_slice(s, e->args.items[0], kept, USE_WHOLE, live);
	return operands_slice(s, e, kept, live) || kept;
}

static bool sequence_slice(struct slicer *s, struct expr *e, bool wanted, live_set live)
{
	bool any = false;

	for (int i = e->args.count; i--; wanted = false)
		any |= expr_slice(s, e->args.items[i], wanted, live);
	return any;
}

static bool expr_slice(struct slicer *s, struct expr *e, bool wanted, live_set live)
{
	if (!e)
		return false;
	if (wanted)
		mark(s, &e->sliced, SLICED_VALUE);
	wanted = e->sliced & SLICED_VALUE;
	if (e->kind == EXPR_VARIABLE)
		return access_slice(s, e, wanted, USE_READ, live);
	if (e->kind == EXPR_ASSIGN || e->kind == EXPR_SAMPLE)
		return update_slice(s, e, wanted, live);
	if (e->kind == EXPR_SEQUENCE)
		return sequence_slice(s, e, wanted, live);
	if (e->kind == EXPR_CALL && e->function->body)
		return call_slice(s, e, wanted, live);
	if (expr_is_choice(e))
		return choice_slice(s, e, wanted, live);
	return operation_slice(s, e, wanted, live);
}

static bool stmt_slice(struct slicer *s, struct stmt *st, live_set live);

/* Keeps a statement if it has been, or if `any` of it is. Returns whether it is. */
static bool stmt_keep_if(struct slicer *s, struct stmt *st, bool any, live_set live)
{
	if (any || st->sliced)
		keep(s, &st->sliced, live);
	return st->sliced;
}

static bool if_slice(struct slicer *s, struct stmt *st, live_set live)
{
	g_autofree live_set other = set_copy(s, live);
	bool any = stmt_slice(s, st->body, live);

	any |= stmt_slice(s, st->other, other);
	set_join(s, live, other, NULL);
	any = stmt_keep_if(s, st, any, live);
	return expr_slice(s, st->expr, any, live) || any;
}

/* What is live where a turn begins, as far as earlier passes have found. */
static live_set loop_head(struct slicer *s, struct stmt *st, const guint64 *live)
{
	live_set head = g_hash_table_lookup(s->loop_heads, st);

	if (!head) {
		head = g_malloc0(s->set_bytes);
		g_hash_table_insert(s->loop_heads, st, head);
	}
	s->changed |= set_join(s, head, live, NULL);
	return head;
}

/* Goes back over a turn's step and body. `turn` starts as what is live at the loop's head. */
static bool turn_slice(struct slicer *s, struct stmt *st, live_set after, live_set turn)
{
	struct loop_targets outer = s->loop;
	bool any = expr_slice(s, st->step, false, turn);
	g_autofree live_set next = set_copy(s, turn);

	s->loop = (struct loop_targets){ st, after, next };
	any |= stmt_slice(s, st->body, turn);
	s->loop = outer;
	return any;
}

static bool loop_slice(struct slicer *s, struct stmt *st, live_set live)
{
	g_autofree live_set turn = set_copy(s, loop_head(s, st, live));
	bool any = turn_slice(s, st, live, turn);

	set_join(s, live, turn, NULL);
	any |= expr_slice(s, st->expr, st->sliced, live);
	any = stmt_keep_if(s, st, any, live);
	loop_head(s, st, live);
	return expr_slice(s, st->init, false, live) || any;
}

static bool foreach_slice(struct slicer *s, struct stmt *st, live_set live)
{
	const struct foreach_clause *each = st->each;
	g_autofree live_set turn = set_copy(s, loop_head(s, st, live));
	bool kept = turn_slice(s, st, live, turn) || variable_is_live(s, each->value, turn) ||
		    failure_matters(s, expr_own_deeds(st->expr), turn);
	bool any;

	list_each(key, &each->keys)
		kept |= variable_is_live(s, key, turn);
	kept = stmt_keep_if(s, st, kept, turn);
	if (kept && each->value)
		variable_keep(s, each->value, USE_CHANGE, turn);
	list_each(key, &each->keys)
		if (kept)
			variable_keep(s, key, USE_CHANGE, turn);
	set_join(s, live, loop_head(s, st, turn), NULL);
	if (st->expr->kind == EXPR_VARIABLE)
		any = access_slice(s, st->expr, kept,
				   each->value || each->order.column == TL_BY_VALUE ? USE_READ
										    : USE_WHOLE,
				   live);
	else
		any = expr_slice(s, st->expr, kept, live);
	return expr_slice(s, each->limit, kept, live) || any;
}

/* What may fail is kept if that decides whether something kept runs, here or in the `catch`. */
static bool try_slice(struct slicer *s, struct stmt *st, live_set live)
{
	g_autofree live_set caught = set_copy(s, live);
	live_set outer = s->on_error;
	bool at_stake = set_has(live, FACT_AT_STAKE), any = stmt_slice(s, st->other, caught);

	if (variable_is_live(s, st->expr, caught)) {
		variable_keep(s, st->expr, USE_CHANGE, caught);
		any = true;
	}
	s->on_error = st->sliced ? caught : NULL;
	if (!any)
		set_remove(caught, FACT_AT_STAKE);
	set_remove(live, FACT_AT_STAKE);
	set_join(s, live, caught, NULL);
	any |= stmt_slice(s, st->body, live);
	s->on_error = outer;
	if (at_stake)
		set_add(live, FACT_AT_STAKE);
	return stmt_keep_if(s, st, any, live);
}

static void jump_slice(struct slicer *s, struct stmt *st, bool kept, const guint64 *target,
		       live_set live)
{
	memcpy(live, target, s->set_bytes);
	if (s->on_error)
		set_join(s, live, s->on_error, NULL);
	stmt_keep_if(s, st, kept, live);
}

/* `return`, and `next`, which in a function calls the next overload or else fails. */
static bool return_slice(struct slicer *s, struct stmt *st, live_set live)
{
	const struct part *part = s->part;
	const struct function *f = part->routine->function;
	bool wanted = st->expr && part->gives_result, is_next = f && st->kind == STMT_NEXT;

	jump_slice(s, st, wanted || is_next || set_has(live, FACT_PENDING), part->at_exit, live);
	if (is_next && f->next_overload)
		part_call(s, part_get(s, f->next_overload->plan), part->gives_result, part->guarded,
			  live);
	return stmt_keep_if(s, st, expr_slice(s, st->expr, wanted, live), live);
}

static bool stmt_slice(struct slicer *s, struct stmt *st, live_set live)
{
	bool any = false;

	if (!st)
		return false;
	switch (st->kind) {
	case STMT_IF:
		return if_slice(s, st, live);
	case STMT_LOOP:
		return loop_slice(s, st, live);
	case STMT_FOREACH:
		return foreach_slice(s, st, live);
	case STMT_TRY:
		return try_slice(s, st, live);
	case STMT_RETURN:
	case STMT_NEXT:
		return return_slice(s, st, live);
	case STMT_BREAK:
	case STMT_CONTINUE:
		jump_slice(s, st, s->loop.loop->sliced,
			   st->kind == STMT_BREAK ? s->loop.after : s->loop.next, live);
		return st->sliced;
	case STMT_DELETE:
		return access_slice(s, st->expr,
				    stmt_keep_if(s, st, variable_is_live(s, st->expr, live), live),
				    USE_CHANGE, live);
	default:
		for (int i = st->stmts.count; i--;)
			any |= stmt_slice(s, st->stmts.items[i], live);
		return expr_slice(s, st->expr, false, live) || any;
	}
}

static void part_slice(struct slicer *s, struct part *part)
{
	g_autofree live_set live = set_copy(s, part->at_exit);

	s->part = part;
	s->on_error = part->guarded ? part->at_exit : NULL;
	stmt_slice(s, part->routine->body, live);
	s->changed |= set_join(s, part->at_entry, live, NULL);
}

static int most_locals(const struct unit *u, const struct routine *report)
{
	int most = report->probe->locals.count;

	list_each(f, &u->functions)
		most = MAX(most, f->parameters.count + f->locals.count);
	return most;
}

struct slice *slice_make(struct unit *u, struct routine *report, struct variable *const *globals,
			 int count)
{
	g_autoptr(GHashTable) parts = g_hash_table_new(NULL, NULL);
	g_autoptr(GHashTable) loop_heads = g_hash_table_new_full(NULL, NULL, NULL, g_free);
	struct slicer s = { .u = u, .parts = parts, .loop_heads = loop_heads };
	struct part *whole;

	s.slice = arena_new(u->arena, struct slice);
	s.slice->report = report;
	s.set_bytes = ((first_local(&s) + most_locals(u, report)) / 64 + 1) * sizeof(guint64);
	whole = part_get(&s, report);
	part_enter(&s, whole);
	/* A handler that fails then goes on to the next, so its later writes must not be made. */
	whole->guarded = u->options->suppress_handler_errors;
	for (int i = 0; i < count; i++)
		set_add(whole->at_exit, variable_index(&s, globals[i]));
	for (s.changed = count > 0; s.changed;) {
		s.changed = false;
		list_each(part, &s.order)
			part_slice(&s, part);
	}
	return s.slice;
}
