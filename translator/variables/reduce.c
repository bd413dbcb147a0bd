/*
 * The walk that reduces target expressions. A pointer's type can come from anywhere in the script,
 * so the walk is repeated until it learns nothing new.
 */
#include "translator/provider/site.h"
#include "translator/variables/reduction.h"
#include "translator/tree/bpftrace.h"

#include <string.h>

/* What reduce_as_text() puts for the count of dollar signs, so that @entry takes all of the text.
 */
enum {
	PRETTY_STRING = -1,
	PRETTY_VARIANT = -2,
};

static bool is_summary(const struct expr *e)
{
	return e->kind == EXPR_TARGET && e->text[0] == '$';
}

/* `p[i]` reads as an element of an array, but a local cannot be one. */
static bool is_indexed_pointer(const struct expr *e)
{
	return e->kind == EXPR_VARIABLE && e->args.count == 1 && e->variable &&
	       !e->variable->is_global && e->variable->ctype;
}

/* Buckets of a histogram are written with brackets too. */
static bool is_bucket(const struct expr *e)
{
	const struct expr *base = e->kind == EXPR_INDEX ? e->args.items[0] : NULL;

	return base && (base->kind == EXPR_HISTOGRAM ||
			(base->kind == EXPR_OPERATOR && !target_operator(base->text)));
}

static bool has_location(const struct expr *e)
{
	switch (e->kind) {
	case EXPR_TARGET:
		return !is_summary(e);
	case EXPR_MEMBER:
	case EXPR_ADDRESS:
		return true;
	case EXPR_INDEX:
		return !is_bucket(e);
	case EXPR_OPERATOR:
		return operator_has_location(e);
	default:
		return is_indexed_pointer(e);
	}
}

static bool needs_reducing(const struct expr *e)
{
	if (e->kind == EXPR_OPERATOR)
		return target_operator(e->text);
	return has_location(e) || is_summary(e) || e->kind == EXPR_PRETTY;
}

bool expr_is_pending(struct expr *e)
{
	return expr_any(e, needs_reducing);
}

static bool is_unknown(const struct expr *e)
{
	return e->kind == EXPR_INVALID || (e->kind == EXPR_CALL && !e->function);
}

bool expr_is_invalid(struct expr *e)
{
	return expr_any(e, is_unknown);
}

struct expr *temporary_add(struct reduction *r, struct expr *sequence, struct expr *value)
{
	struct unit *u = r->u;
	struct variable *local =
		local_add(u, !r->function || r->in_entry ? &r->probe->locals : &r->function->locals,
			  arena_printf(u->arena, "__target%u", r->temporaries++), value->range);

	local->type = TYPE_LONG;
	local->is_synthetic = true;
	list_add(u->arena, &sequence->args,
		 expr_make(u, EXPR_ASSIGN, value->range, expr_variable(u, value->range, local),
			   value, NULL));
	return expr_variable(u, value->range, local);
}

struct expr *sequence_end(struct reduction *r, struct expr *sequence, struct expr *value)
{
	if (!sequence->args.count || value->kind == EXPR_INVALID)
		return value;
	list_add(r->u->arena, &sequence->args, value);
	return sequence;
}

struct location location_pin(struct reduction *r, struct expr *sequence, struct location location)
{
	if (location.expr && location.expr->kind != EXPR_ARGUMENT)
		location.expr = temporary_add(r, sequence, location.expr);
	return location;
}

/* Any expression at the start of a chain of members and elements. */
static struct location pointer_locate(struct reduction *r, struct expr *e)
{
	const struct ctype *type;
	const char *hint;

	reduce_expr(r, e);
	if (expr_is_pending(e))
		return (struct location){ .kind = LOCATION_PENDING };
	type = flow_type(r, e);
	if (e->kind == EXPR_INVALID)
		return location_invalid(r->u, "%s", e->text);
	if (type)
		return location_value(type, e);
	if (!r->last_round)
		return (struct location){ .kind = LOCATION_PENDING };
	if (e->kind == EXPR_VARIABLE && (hint = bpftrace_hint(r->u, BPFTRACE_VARIABLE, e->text)))
		return location_invalid(r->u, "the type of '%s' is not known; use @cast, or%s",
					e->text, hint + 1);
	return location_invalid(r->u, "the type of %s is not known; use @cast to give it one",
				e->kind == EXPR_VARIABLE || e->kind == EXPR_CALL
					? arena_printf(r->u->arena, "'%s'", e->text)
					: "this pointer");
}

static struct location address_locate(struct reduction *r, struct expr *e)
{
	struct expr *operand = e->args.items[0];

	if (!has_location(operand) && operand->kind != EXPR_INVALID) {
		if (operand->kind == EXPR_VARIABLE && !r->last_round)
			return (struct location){ .kind = LOCATION_PENDING };
		return location_invalid(r->u,
					"'&' needs a target variable, a member or an element");
	}
	if (operand->kind == EXPR_OPERATOR)
		return operator_address(r, operand);
	return location_address(r->u, location_referent(r->u, locate(r, operand)));
}

static struct location element_locate(struct reduction *r, struct expr *base, struct expr *index)
{
	struct location array = locate(r, base);

	reduce_expr(r, index);
	if (location_found(&array) && is_slice(array.type))
		return slice_element(r, array, index);
	if (location_found(&array) && borrows_elements(array.type) &&
	    (index->kind != EXPR_NUMBER || index->number))
		return location_invalid(
			r->u, "%s leads to one object; write [0] before the index of an element",
			array.type->name);
	return location_element(r->u, array, index);
}

struct location locate(struct reduction *r, struct expr *e)
{
	struct expr **args = e->args.items;

	if (!has_location(e))
		return pointer_locate(r, e);
	switch (e->kind) {
	case EXPR_TARGET:
		return target_locate(r, e);
	case EXPR_MEMBER:
		return member_reach(r, locate(r, args[0]), member_name(r->u, args[0], e->text),
				    e->range);
	case EXPR_INDEX:
		return element_locate(r, args[0], args[1]);
	case EXPR_ADDRESS:
		return address_locate(r, e);
	case EXPR_OPERATOR:
		return operator_locate(r, e);
	default:
		return element_locate(r, expr_variable(r->u, e->range, e->variable), args[0]);
	}
}

/*
 * In a return probe, the part of a chain that is read at the function's entry: the parameter and
 * what follows it, up to an index that has to be worked out. NULL if there is no such part.
 */
static struct expr *snapshot_find(struct reduction *r, struct expr *e)
{
	struct expr *inner;

	if (e->kind == EXPR_TARGET)
		return target_needs_entry(r, e) ? e : NULL;
	if (e->kind != EXPR_MEMBER && e->kind != EXPR_INDEX && e->kind != EXPR_ADDRESS &&
	    e->kind != EXPR_PRETTY)
		return NULL;
	inner = snapshot_find(r, e->args.items[0]);
	if (inner != e->args.items[0] ||
	    (e->kind == EXPR_INDEX && e->args.items[1]->kind != EXPR_NUMBER))
		return inner;
	return e;
}

static void snapshot_wrap(struct reduction *r, struct expr *e)
{
	struct expr *snapshot = snapshot_find(r, e);

	if (!snapshot)
		return;
	expr_wrap(r->u, snapshot, EXPR_OPERATOR);
	snapshot->text = "entry";
}

void reduce_as_text(struct reduction *r, struct expr *e, bool variants)
{
	if (has_location(e)) {
		expr_wrap(r->u, e, EXPR_PRETTY);
		e->number = variants ? PRETTY_VARIANT : PRETTY_STRING;
	}
	reduce_expr(r, e);
}

static struct expr *text_reduce(struct reduction *r, const struct expr *e, struct location location)
{
	struct expr *name;

	location = location_unalias(r->u, location);
	if (e->number == PRETTY_STRING && location_found(&location) &&
	    is_string_object(location.type))
		return string_object_read(r, location, false, e->range);
	if (e->number == PRETTY_STRING || !location_found(&location) ||
	    !has_variants(location.type))
		return location_read(r->u, location, e->range);
	name = variant_name(r, location, e->range);
	name->ctype = location.type;
	return name;
}

static struct expr *pretty_reduce(struct reduction *r, struct expr *e)
{
	struct location location;

	if (is_summary(e->args.items[0]))
		return target_summary(r, e->args.items[0], (int)e->number);
	location = locate(r, e->args.items[0]);
	if (location.kind == LOCATION_PENDING)
		return NULL;
	if (location.kind == LOCATION_INVALID)
		return location_read(r->u, location, e->range);
	if (e->number < 0)
		return text_reduce(r, e, location);
	return pretty_print(r, location, (int)e->number, e->range);
}

/* Each of these gives what replaces `e`, or NULL while it is pending. */
static struct expr *read_reduce(struct reduction *r, struct expr *e)
{
	struct expr *string = e->kind == EXPR_TARGET ? target_string(r, e) : NULL;
	struct location location;

	if (string)
		return string;
	snapshot_wrap(r, e);
	if (e->kind == EXPR_PRETTY)
		return pretty_reduce(r, e);
	if (is_summary(e))
		return target_summary(r, e, 0);
	if (!has_location(e))
		return operator_reduce(r, e);
	location = locate(r, e);
	return location.kind == LOCATION_PENDING ? NULL : scalar_read(r, location, e->range);
}

static struct expr *chain_root(struct expr *e)
{
	while (e->kind == EXPR_MEMBER || e->kind == EXPR_INDEX)
		e = e->args.items[0];
	return e;
}

/* Gives the assigned value, as an assignment to a script's variable does. */
static struct expr *store_make(struct reduction *r, const struct expr *e, struct location location)
{
	struct unit *u = r->u;
	struct expr *steps = expr_new(u, EXPR_SEQUENCE, e->range), *old = NULL, *store;
	struct expr *value = temporary_add(r, steps, e->args.items[1]);

	location = location_pin(r, steps, location);
	if (e->op != OP_NONE) {
		old = temporary_add(
			r, steps,
			location_read(u, location_clone(u, &location, e->range), e->range));
		value = temporary_add(r, steps, expr_binary(u, e->op, old, value));
	}
	store = location_write(u, location_clone(u, &location, e->range), value);
	if (store->kind == EXPR_INVALID)
		return store;
	list_add(u->arena, &steps->args, store);
	list_add(u->arena, &steps->args,
		 expr_clone(u, old && e->step == STEP_POSTFIX ? old : value, NULL));
	return steps;
}

static struct expr *write_reduce(struct reduction *r, struct expr *e)
{
	struct expr *target = e->args.items[0];
	struct location location;

	reduce_expr(r, e->args.items[1]);
	if (!r->u->options->guru && !(e->range.source && e->range.source->trusted))
		return expr_invalid(r->u, e->range, "writing to the traced program needs -g%s",
				    target->kind == EXPR_TARGET &&
						    locate(r, target).kind == LOCATION_INVALID
					    ? "; the script's own variables have no '$'"
					    : "");
	if (target->kind == EXPR_TARGET && target_needs_entry(r, target))
		return expr_invalid(r->u, target->range,
				    "a parameter cannot be changed once its function has returned");
	if (!has_location(target) || target->kind == EXPR_ADDRESS || e->op == OP_CONCAT)
		return expr_invalid(r->u, target->range,
				    "only numbers in the traced program's memory can be changed");
	/* The pointer is the entry's, but the store has to happen now. */
	snapshot_wrap(r, chain_root(target));
	location = locate(r, target);
	if (location.kind == LOCATION_INVALID)
		return location_read(r->u, location, target->range);
	return location.kind == LOCATION_PENDING ? NULL : store_make(r, e, location);
}

/* The truth of a test that only @defined and logic go into. */
enum verdict {
	VERDICT_FALSE,
	VERDICT_TRUE,
	VERDICT_OPEN, /* it depends on the run */
	VERDICT_PENDING,
};

/* A test of a plain number is left to pruning, so that both of its branches are checked. */
struct expr *verdict_make(struct reduction *r, struct range range, bool truth)
{
	struct expr *e = expr_number(r->u, range, truth);

	e->is_verdict = true;
	return e;
}

/* Reduces a test, but not what it does not reach. */
static enum verdict test_reduce(struct reduction *r, struct expr *e)
{
	enum verdict first, second;

	if (e->kind == EXPR_UNARY && e->op == OP_NOT) {
		first = test_reduce(r, e->args.items[0]);
		return first > VERDICT_TRUE ? first : (enum verdict) !first;
	}
	if (e->kind == EXPR_BINARY && (e->op == OP_AND || e->op == OP_OR)) {
		first = test_reduce(r, e->args.items[0]);
		if (first == (e->op == OP_OR ? VERDICT_TRUE : VERDICT_FALSE))
			*e = *verdict_make(r, e->range, first == VERDICT_TRUE);
		if (e->kind == EXPR_NUMBER || first == VERDICT_PENDING)
			return first;
		second = test_reduce(r, e->args.items[1]);
		return first == VERDICT_OPEN && second != VERDICT_PENDING ? first : second;
	}
	reduce_expr(r, e);
	if (e->is_verdict)
		return e->number ? VERDICT_TRUE : VERDICT_FALSE;
	return e->kind == EXPR_OPERATOR && !strcmp(e->text, "defined") ? VERDICT_PENDING
								       : VERDICT_OPEN;
}

/* The branch that is not taken may be wrong for this kernel, so nothing is learnt from it. */
static void ternary_reduce(struct reduction *r, struct expr *e)
{
	enum verdict verdict = test_reduce(r, e->args.items[0]);

	if (verdict == VERDICT_OPEN) {
		reduce_expr(r, e->args.items[1]);
		reduce_expr(r, e->args.items[2]);
	} else if (verdict != VERDICT_PENDING) {
		*e = *e->args.items[verdict == VERDICT_TRUE ? 1 : 2];
		reduce_expr(r, e);
	}
}

static void string_call_visit(struct reduction *r, struct expr *e)
{
	struct expr *text;

	reduce_as_text(r, e->args.items[0], false);
	for (int i = 1; i < e->args.count; i++)
		reduce_expr(r, e->args.items[i]);
	text = string_call_reduce(r, e);
	if (text) {
		*e = *text;
		r->changes++;
	}
}

void reduce_expr(struct reduction *r, struct expr *e)
{
	bool writes = e->kind == EXPR_ASSIGN && needs_reducing(e->args.items[0]);

	if (writes || needs_reducing(e)) {
		struct expr *reduced = writes ? write_reduce(r, e) : read_reduce(r, e);

		/* Pruning would drop the error of a write in silence, but it keeps a store. */
		if (writes && reduced && reduced->kind == EXPR_INVALID)
			reduced = expr_make(r->u, EXPR_STORE, e->range, reduced,
					    expr_number(r->u, e->range, 0), NULL);
		if (reduced) {
			*e = *reduced;
			r->changes++;
		}
	} else if (e->kind == EXPR_TERNARY) {
		ternary_reduce(r, e);
	} else if (e->kind == EXPR_BINARY && (e->op == OP_AND || e->op == OP_OR)) {
		test_reduce(r, e);
	} else if (takes_string_object(e)) {
		string_call_visit(r, e);
	} else if (!e->at_entry) {
		list_each(arg, &e->args)
			reduce_expr(r, arg);
		flow_note_expr(r, e);
	}
}

static bool expr_visit(struct expr *e, void *r)
{
	reduce_expr(r, e);
	return false;
}

static bool stmt_visit(struct stmt *s, void *data)
{
	struct reduction *r = data;

	while (s->kind == STMT_IF) {
		enum verdict verdict = test_reduce(r, s->expr);
		const struct stmt *taken = verdict == VERDICT_TRUE ? s->body : s->other;

		if (verdict > VERDICT_TRUE)
			return verdict == VERDICT_OPEN;
		*s = taken ? *taken : *stmt_new(r->u, STMT_BLOCK, s->range);
	}
	return true;
}

static void stmt_leave(struct stmt *s, void *r)
{
	if (s->kind == STMT_RETURN)
		flow_note_return(r, s->expr);
}

static void body_reduce(struct reduction *r, struct probe *probe, struct function *function)
{
	r->probe = probe;
	r->function = function;
	r->scope = probe ? probe->site->scope : NULL;
	stmt_walk(function ? function->body : probe->body,
		  &(struct visitor){ .before_stmt = stmt_visit,
				     .after_stmt = stmt_leave,
				     .before_expr = expr_visit,
				     .data = r });
}

/* Reducing can pull in library files, and with them more functions and probes. */
static bool round_run(struct reduction *r)
{
	unsigned changes = r->changes;

	list_each(function, &r->u->functions)
		body_reduce(r, function->caller, function);
	list_each(probe, &r->u->probes)
		body_reduce(r, probe, NULL);
	return r->changes != changes;
}

void reduce_targets(struct unit *u, call_bind_fn *bind)
{
	g_autoptr(GPtrArray) constants = g_ptr_array_new();
	g_autoptr(GHashTable) printers =
		g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	struct reduction r = { .u = u,
			       .bind = bind,
			       .constants = constants,
			       .printers = printers,
			       .flow = flow_create(u->arena) };

	copies_make(u);
	do {
		r.last_round = false;
		while (round_run(&r))
			;
		r.last_round = true;
	} while (round_run(&r));
	flow_check(&r);
	copies_supply(u);
}
