/* Inference: each use ties types together, and then each node is given its set's. */
#include "translator/pass/print.h"
#include "translator/pass/term.h"
#include "translator/pass/type.h"
#include "translator/pass/walk.h"
#include "translator/tree/spelling.h"
#include "translator/tree/use.h"

#include <string.h>

struct inference {
	struct unit *u;
	GHashTable *terms;    /* by the address of the `enum type` that each decides */
	GHashTable *valued;   /* the functions that give a value */
	GHashTable *searched; /* uses of arrays that need only their keys */
	struct function *function;
};

static struct term *term_at(struct inference *in, const enum type *slot, struct range declared)
{
	struct term *term = g_hash_table_lookup(in->terms, slot);

	if (!term) {
		term = term_new(in->u, *slot == TYPE_VOID ? TYPE_UNKNOWN : *slot, declared);
		g_hash_table_insert(in->terms, (void *)slot, term);
	}
	return term;
}

static struct term *variable_term(struct inference *in, const struct variable *variable)
{
	return term_at(in, &variable->type, variable->range);
}

static struct term *key_term(struct inference *in, const struct variable *array, int index)
{
	return term_at(in, &array->key_types[index], array->range);
}

static struct term *result_term(struct inference *in, const struct function *function)
{
	return term_at(in, &function->type, function->range);
}

static struct term *expr_infer(struct inference *in, struct expr *e);

static void expr_match(struct inference *in, struct expr *e, struct term *wanted, const char *role,
		       const char *name)
{
	term_unify(in->u, e, expr_infer(in, e), wanted, role, name);
}

static void expr_require(struct inference *in, struct expr *e, enum type type, const char *role,
			 const char *name)
{
	if (e)
		expr_match(in, e, term_new(in->u, type, e->range), role, name);
}

static struct term *variable_infer(struct inference *in, struct expr *e)
{
	for (int i = 0; i < e->args.count; i++)
		if (e->args.items[i]->kind != EXPR_WILDCARD)
			expr_match(in, e->args.items[i], key_term(in, e->variable, i),
				   "that key of '#'", e->text);
	return variable_term(in, e->variable);
}

static enum type operands_infer(struct inference *in, struct expr *e)
{
	enum type type = e->op == OP_CONCAT ? TYPE_STRING : TYPE_LONG;

	if (e->op >= OP_EQUAL && e->op <= OP_GREATER_EQUAL) {
		expr_match(in, e->args.items[1], expr_infer(in, e->args.items[0]),
			   "the other side of '#'", op_spellings[e->op]);
		return TYPE_LONG;
	}
	list_each(operand, &e->args)
		expr_require(in, operand, type, "an operand of '#'", op_spellings[e->op]);
	return type;
}

static struct term *assignment_infer(struct inference *in, struct expr *e)
{
	struct expr *target = e->args.items[0];
	struct term *term = expr_infer(in, target);

	expr_match(in, e->args.items[1], term, target->args.count ? "an element of '#'" : "'#'",
		   target->variable->is_synthetic ? "the variable" : target->text);
	return term;
}

static void arguments_infer(struct inference *in, struct expr *call)
{
	for (int i = 0; i < call->args.count; i++) {
		const struct variable *parameter = call->function->parameters.items[i];

		expr_match(in, call->args.items[i], variable_term(in, parameter),
			   "the parameter '#'", parameter->name);
	}
}

static void print_infer(struct inference *in, struct expr *e)
{
	struct expr **argument = e->args.items;

	list_each(piece, &e->format->pieces) {
		const char letter[] = { piece->conversion, '\0' };

		if (piece->width == FORMAT_STAR)
			expr_require(in, *argument++, TYPE_LONG, "a '*' width", NULL);
		if (piece->precision == FORMAT_STAR)
			expr_require(in, *argument++, TYPE_LONG, "a '*' precision", NULL);
		if (*letter == CONVERSION_BY_TYPE || *letter == 'H')
			expr_infer(in, *argument++);
		else if (*letter)
			expr_require(in, *argument++,
				     strchr("smM", *letter) ? TYPE_STRING : TYPE_LONG,
				     "the argument of '%#'", letter);
	}
}

static bool expr_is_void(const struct inference *in, const struct expr *e)
{
	return e->kind == EXPR_TABLE || (e->kind == EXPR_PRINT && e->type == TYPE_VOID) ||
	       (e->kind == EXPR_CALL && !g_hash_table_contains(in->valued, e->function));
}

/* What is evaluated only for its effect. */
static void effect_infer(struct inference *in, struct expr *e)
{
	if (!e)
		return;
	if (e->kind == EXPR_CALL)
		arguments_infer(in, e);
	else if (e->kind == EXPR_PRINT)
		print_infer(in, e);
	else if (e->kind == EXPR_SEQUENCE)
		list_each(operand, &e->args)
			effect_infer(in, operand);
	else if (e->kind != EXPR_TABLE)
		expr_infer(in, e);
	else if (e->args.count)
		expr_require(in, e->args.items[0], TYPE_LONG, "the number of rows to print", NULL);
}

/*
 * What has no value may still stand where one is wanted, as in `ok || exit()`. It is followed by
 * a 0 or a "", which is a literal of unknown type until its place decides.
 */
static struct term *void_infer(struct inference *in, struct expr *e)
{
	struct unit *u = in->u;
	struct expr *effect = arena_copy(u->arena, e);
	struct expr *filler = expr_new(u, EXPR_NUMBER, e->range);

	effect_infer(in, effect);
	filler->text = effect->kind == EXPR_TABLE ? "print" : effect->text;
	*e = *expr_make(u, EXPR_SEQUENCE, e->range, effect, filler, NULL);
	return term_at(in, &filler->type, e->range);
}

static struct term *sequence_infer(struct inference *in, struct expr *e)
{
	for (int i = 0; i < e->args.count - 1; i++)
		effect_infer(in, e->args.items[i]);
	return expr_infer(in, e->args.items[e->args.count - 1]);
}

static struct term *choice_infer(struct inference *in, struct expr *e)
{
	expr_require(in, e->args.items[0], TYPE_LONG, "a condition", NULL);

	struct term *term = expr_infer(in, e->args.items[1]);

	expr_match(in, e->args.items[2], term, "the other arm of '?:'", NULL);
	return term;
}

/* For the kinds that say their own type. */
static enum type fixed_infer(struct inference *in, struct expr *e)
{
	int taken = 0;

	switch (e->kind) {
	case EXPR_STRING:
		return TYPE_STRING;
	case EXPR_EMBEDDED:
		return e->type == TYPE_STRING ? TYPE_STRING : TYPE_LONG;
	case EXPR_UNARY:
	case EXPR_BINARY:
	case EXPR_ASSIGN:
		return operands_infer(in, e);
	case EXPR_PRINT:
		print_infer(in, e);
		return TYPE_STRING;
	case EXPR_MATCH:
		expr_require(in, e->args.items[0], TYPE_STRING, "the left side of '=~'", NULL);
		return TYPE_LONG;
	case EXPR_IN:
		g_hash_table_add(in->searched, e->args.items[0]);
		expr_infer(in, e->args.items[taken++]);
		break;
	case EXPR_SAMPLE:
	case EXPR_EXTRACT:
	case EXPR_HISTOGRAM:
	case EXPR_BUCKET:
	case EXPR_IN_RANGE:
		expr_infer(in, e->args.items[taken++]);
		break;
	default:
		break;
	}
	for (; taken < e->args.count; taken++)
		expr_require(in, e->args.items[taken], TYPE_LONG,
			     e->kind == EXPR_SAMPLE ? "a sample" : "the operand", NULL);
	return e->kind == EXPR_HISTOGRAM ? TYPE_STAT : TYPE_LONG;
}

static struct term *expr_infer(struct inference *in, struct expr *e)
{
	if (expr_is_void(in, e))
		return void_infer(in, e);
	if (e->kind == EXPR_VARIABLE)
		return variable_infer(in, e);
	if (e->kind == EXPR_ASSIGN && e->op == OP_NONE)
		return assignment_infer(in, e);
	if (e->kind == EXPR_TERNARY)
		return choice_infer(in, e);
	if (e->kind == EXPR_SEQUENCE)
		return sequence_infer(in, e);
	if (e->kind == EXPR_CALL) {
		arguments_infer(in, e);
		return result_term(in, e->function);
	}
	e->type = fixed_infer(in, e);

	struct term *term = term_new(in->u, e->type, e->range);

	term->ctype = e->ctype;
	return term;
}

static void foreach_infer(struct inference *in, struct stmt *s)
{
	const struct foreach_clause *each = s->each;
	const struct variable *array = s->expr->variable;

	g_hash_table_add(in->searched, s->expr);
	expr_infer(in, s->expr);
	for (int i = 0; i < each->keys.count; i++) {
		if (array)
			expr_match(in, each->keys.items[i], key_term(in, array, i),
				   "that key of '#'", array->name);
		else
			expr_require(in, each->keys.items[i], TYPE_LONG, "a bucket's index", NULL);
	}
	if (!array || array->aggregate)
		expr_require(in, each->value, TYPE_LONG, "the value", NULL);
	else if (each->value)
		expr_match(in, each->value, variable_term(in, array), "an element of '#'",
			   array->name);
	expr_require(in, each->limit, TYPE_LONG, "a limit", NULL);
}

static bool stmt_infer(struct stmt *s, void *data)
{
	struct inference *in = data;

	effect_infer(in, s->init);
	if (s->kind == STMT_FOREACH)
		foreach_infer(in, s);
	else if (s->kind == STMT_IF || s->kind == STMT_LOOP)
		expr_require(in, s->expr, TYPE_LONG, "a condition", NULL);
	else if (s->kind == STMT_TRY)
		expr_require(in, s->expr, TYPE_STRING, "an error's message", NULL);
	else if (s->kind == STMT_RETURN && s->expr)
		expr_match(in, s->expr, result_term(in, in->function), "the result of '#'",
			   in->function->name);
	else
		effect_infer(in, s->expr);
	effect_infer(in, s->step);
	return true;
}

static bool returns_value(const struct stmt *s)
{
	return s->kind == STMT_RETURN && s->expr;
}

/* Embedded C with no declared type gives whatever its callers want. */
static bool function_gives_value(const struct function *function)
{
	return function->embedded || function->type > TYPE_VOID ||
	       stmt_any(function->body, returns_value);
}

/* Overloads that pass a call along give a value if any of them does. */
static void valued_find(struct inference *in)
{
	g_autoptr(GHashTable) previous = g_hash_table_new(NULL, NULL);

	list_each(function, &in->u->functions)
		g_hash_table_insert(previous, function->next_overload, function);
	list_each(function, &in->u->functions) {
		if (!function_gives_value(function))
			continue;
		for (void *f = function; f && g_hash_table_add(in->valued, f);)
			f = g_hash_table_lookup(previous, f);
		for (struct function *f = function->next_overload;
		     f && g_hash_table_add(in->valued, f);)
			f = f->next_overload;
	}
}

static void overload_infer(struct inference *in, struct function *function)
{
	struct function *next = function->next_overload;
	struct expr call = { .kind = EXPR_CALL, .range = next->range, .text = next->name };

	for (int i = 0; i < next->parameters.count; i++) {
		struct variable *parameter = next->parameters.items[i];

		expr_match(in, expr_variable(in->u, parameter->range, parameter),
			   variable_term(in, function->parameters.items[i]),
			   "that of the overload before", NULL);
	}
	term_unify(in->u, &call, result_term(in, next), result_term(in, function),
		   "that of the overload before", NULL);
}

static void functions_infer(struct inference *in, bool users)
{
	/* Callees tend to come later, and a mistake reads best as the caller's. */
	for (int i = in->u->functions.count - 1; i >= 0; i--) {
		in->function = in->u->functions.items[i];
		if (range_is_users(in->function->range) != users)
			continue;
		function_walk(in->u, in->function,
			      &(struct visitor){ .before_stmt = stmt_infer, .data = in });
		if (in->function->next_overload)
			overload_infer(in, in->function);
	}
}

/* What nothing decides is a number, where it does not matter. */
static enum type term_type(struct term *term)
{
	return term_root(term)->type ? term_root(term)->type : TYPE_LONG;
}

/* It matters where the user's code reads it. Each set of such things is reported once. */
static bool term_is_blamed(struct term *term, const struct expr *e)
{
	term = term_root(term);
	if (term->type || term->reported || !range_is_users(e->range))
		return false;
	return term->reported = true;
}

static void filler_finish(struct inference *in, struct expr *e)
{
	struct term *term = term_at(in, &e->type, e->range);

	if (term_is_blamed(term, e))
		diag_error(in->u, e->range, "'%s' gives no value", e->text);
	*e = term_type(term) == TYPE_STRING ? *expr_string(in->u, e->range, "")
					    : *expr_number(in->u, e->range, 0);
}

static void print_finish(struct expr *e)
{
	struct expr **argument = e->args.items;

	list_each(piece, &e->format->pieces) {
		if (piece->conversion == CONVERSION_BY_TYPE)
			piece->conversion = (*argument)->type == TYPE_STRING ? 's' : 'd';
		argument += piece->conversion != 0;
	}
}

static void expr_finish(const struct use *use, void *data)
{
	struct inference *in = data;
	struct expr *e = use->at;

	switch (e->kind) {
	case EXPR_VARIABLE:
		e->type = e->variable->type;
		if (use->is_consulted && !g_hash_table_contains(in->searched, e) &&
		    term_is_blamed(variable_term(in, e->variable), e))
			diag_error(
				in->u, e->range,
				"nothing says whether '%s' holds a number or a string; give it a value",
				e->text);
		break;
	case EXPR_NUMBER:
		if (!e->type)
			filler_finish(in, e);
		break;
	case EXPR_CALL:
		e->type = e->function->type;
		break;
	case EXPR_ASSIGN:
		e->type = e->args.items[0]->type;
		break;
	case EXPR_TERNARY:
	case EXPR_SEQUENCE:
		e->type = e->args.items[e->args.count - 1]->type;
		break;
	case EXPR_PRINT:
		print_finish(e);
		break;
	case EXPR_TABLE:
	case EXPR_WILDCARD:
		e->type = TYPE_VOID;
		break;
	default:
		break;
	}
}

static void variable_finish(struct inference *in, struct variable *variable)
{
	variable->type = term_type(variable_term(in, variable));
	for (int i = 0; i < variable->key_count; i++)
		variable->key_types[i] = term_type(key_term(in, variable, i));
}

static void function_finish(struct inference *in, struct function *function)
{
	struct term *result = result_term(in, function);

	function->type =
		g_hash_table_contains(in->valued, function) ? term_type(result) : TYPE_VOID;
	list_each(parameter, &function->parameters)
		variable_finish(in, parameter);
	list_each(local, &function->locals)
		variable_finish(in, local);
}

static void program_finish(struct inference *in)
{
	struct unit *u = in->u;

	list_each(global, &u->globals)
		variable_finish(in, global);
	list_each(function, &u->functions)
		function_finish(in, function);
	list_each(probe, &u->probes) {
		list_each(local, &probe->locals)
			variable_finish(in, local);
		stmt_uses(probe->body, expr_finish, in);
	}
	list_each(function, &u->functions)
		stmt_uses(function->body, expr_finish, in);
}

void types_infer(struct unit *u)
{
	g_autoptr(GHashTable) terms = g_hash_table_new(NULL, NULL);
	g_autoptr(GHashTable) valued = g_hash_table_new(NULL, NULL);
	g_autoptr(GHashTable) searched = g_hash_table_new(NULL, NULL);
	struct inference in = { u, terms, valued, searched, NULL };

	list_each(global, &u->globals)
		if (global->initial)
			expr_match(&in, global->initial, variable_term(&in, global), "'#'",
				   global->name);
	valued_find(&in);
	functions_infer(&in, false);
	functions_infer(&in, true);
	list_each(probe, &u->probes)
		stmt_walk(probe->body, &(struct visitor){ .before_stmt = stmt_infer, .data = &in });
	if (!u->errors)
		program_finish(&in);
}
