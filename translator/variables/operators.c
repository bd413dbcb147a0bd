/* @cast, @defined, @entry and the other operators that ask about the traced program. */
#include "translator/lookup/sources.h"
#include "translator/program/spelling.h"
#include "translator/provider/site.h"
#include "translator/variables/reduction.h"

#include <string.h>

enum {
	MOST_OPERANDS = 8,
};

/* An operator's operands, sorted by what they are for. */
struct operands {
	struct expr *e;
	struct expr *values[MOST_OPERANDS];
	int value_count;
	const char *name;   /* of a type, a variable or a constant */
	const char *places; /* where to look for it */
	struct expr *member;
};

struct target_operator {
	const char *name;
	/*
	 * A letter for each operand: a value, a name in quotes, the places in quotes, or a member.
	 * Capitals may be left out.
	 */
	const char *shape;
	const char *usage;
	struct location (*locate)(struct reduction *r, const struct operands *operands);
	struct expr *(*reduce)(struct reduction *r, const struct operands *operands);
};

static struct location typed_pointer(struct reduction *r, const struct operands *operands,
				     struct expr *address)
{
	const char *failure;
	const struct ctype *type = type_find(r->u, operands->name, operands->places, &failure);

	if (!type)
		return location_invalid(r->u, "%s", failure);
	return location_value(type->kind == CTYPE_POINTER ? type : ctype_pointer(r->u, type),
			      address);
}

static struct location cast_locate(struct reduction *r, const struct operands *operands)
{
	struct expr *address = operands->values[0];

	reduce_expr(r, address);
	if (expr_is_pending(address))
		return (struct location){ .kind = LOCATION_PENDING };
	return typed_pointer(r, operands, address);
}

/* A member is written as `a`, `a->b`, `a[2]` or "a". Binding has made its first name a string. */
static struct location member_locate(struct reduction *r, struct location whole,
				     const struct expr *member)
{
	struct expr **args = member->args.items;

	if (member->kind == EXPR_MEMBER)
		return member_reach(r, member_locate(r, whole, args[0]), member->text,
				    member->range);
	if (member->kind == EXPR_INDEX)
		return location_element(r->u, member_locate(r, whole, args[0]), args[1]);
	if (member->kind != EXPR_STRING)
		return location_invalid(r->u, "expected the name of a member");
	whole = member_reach(r, whole, member->text, member->range);
	list_each(index, &member->args)
		whole = location_element(r->u, whole, index);
	return whole;
}

static struct location member_of_null(struct reduction *r, const struct operands *operands)
{
	struct expr *null = expr_number(r->u, operands->e->range, 0);

	return member_locate(r, typed_pointer(r, operands, null), operands->member);
}

static struct expr *offsetof_reduce(struct reduction *r, const struct operands *operands)
{
	/* With no `bind`, only a member that has a fixed place is found. */
	struct location member = member_of_null(&(struct reduction){ .u = r->u }, operands);
	struct expr *offset =
		location_read(r->u, location_address(r->u, member), operands->e->range);

	offset->ctype = NULL;
	return offset;
}

static struct expr *member_defined_reduce(struct reduction *r, const struct operands *operands)
{
	struct location member = member_of_null(r, operands);

	return verdict_make(r, operands->e->range, location_found(&member));
}

static struct location container_locate(struct reduction *r, const struct operands *operands)
{
	struct location pointer = cast_locate(r, operands);
	struct expr *offset;

	if (!location_found(&pointer))
		return pointer;
	offset = offsetof_reduce(r, operands);
	if (offset->kind == EXPR_INVALID)
		return location_invalid(r->u, "%s", offset->text);
	pointer.expr = expr_binary(r->u, OP_SUBTRACT, pointer.expr, offset);
	return pointer;
}

static struct expr *sizeof_reduce(struct reduction *r, const struct operands *operands)
{
	const char *failure;
	const struct ctype *type = type_find(r->u, operands->name, operands->places, &failure);

	if (!type)
		return expr_invalid(r->u, operands->e->range, "%s", failure);
	return expr_number(r->u, operands->e->range, (int64_t)ctype_complete(type)->size);
}

/* Reduces an expression to see whether it can be. */
static bool attempt_reduce(struct reduction *r, struct expr *e)
{
	bool was_in_defined = r->in_defined;

	r->in_defined = true;
	reduce_expr(r, e);
	r->in_defined = was_in_defined;
	return !expr_is_pending(e);
}

static struct expr *defined_reduce(struct reduction *r, const struct operands *operands)
{
	if (!attempt_reduce(r, operands->values[0]))
		return NULL;
	return verdict_make(r, operands->e->range, !expr_is_invalid(operands->values[0]));
}

static struct expr *choose_reduce(struct reduction *r, const struct operands *operands)
{
	struct expr *last = operands->values[operands->value_count - 1];

	for (struct expr *const *choice = operands->values; *choice != last; choice++) {
		if (!attempt_reduce(r, *choice))
			return NULL;
		if (!expr_is_invalid(*choice))
			return *choice;
	}
	reduce_expr(r, last);
	return last;
}

static void local_refuse(struct expr *e, void *u)
{
	const struct variable *variable = e->kind == EXPR_VARIABLE ? e->variable : NULL;

	if (variable && !variable->is_global && !variable->is_synthetic)
		*e = *expr_invalid(u, e->range,
				   "@entry runs when the function is entered, before '%s' is set",
				   variable->name);
}

static struct expr *entry_reduce(struct reduction *r, const struct operands *operands)
{
	struct expr *e = operands->e, *value = operands->values[0];
	bool was_in_entry = r->in_entry;

	if (!r->scope || !r->scope->returns)
		return expr_invalid(r->u, e->range, "only a .return probe has @entry");
	expr_walk(value, &(struct visitor){ .after_expr = local_refuse, .data = r->u });
	r->in_entry = true;
	reduce_expr(r, value);
	r->in_entry = was_in_entry;
	if (expr_is_pending(value))
		return NULL;
	if (r->in_entry || value->kind == EXPR_INVALID || value->kind == EXPR_NUMBER)
		return value;
	/* To pruning and typing, a sequence of one is just its operand. */
	value = expr_make(r->u, EXPR_SEQUENCE, e->range, value, NULL);
	value->at_entry = true;
	return value;
}

static struct location var_locate(struct reduction *r, const struct operands *operands)
{
	struct expr target = { .kind = EXPR_TARGET, .range = operands->e->range };
	struct scope_variables variables = { 0 };

	target.text = operands->name;
	if (r->scope && operands->e->args.count == 1)
		r->scope->list(r->u, r->scope, EFFORT_PARAMETERS, &variables);
	if (!scope_find(&variables, operands->name))
		return global_resolve(r,
				      global_find(r->u, r->scope, operands->name, operands->places),
				      target.range);
	if (target_needs_entry(r, &target))
		return location_invalid(r->u, "a return probe has this parameter as '$%s'",
					operands->name);
	return target_locate(r, &target);
}

static const struct ctype_part *enumerator_find(struct unit *u, const char *name,
						const char *places, const char **failure)
{
	const struct ctype *type = type_find_enumerator(u, name, places, failure);
	const struct ctype_body *body = type ? ctype_parts(type) : &(struct ctype_body){ 0 };

	list_each(enumerator, &body->parts)
		if (!strcmp(enumerator->name, spelling_last(name)))
			return enumerator;
	return NULL;
}

static struct expr *enum_reduce(struct reduction *r, const struct operands *operands)
{
	const char *failure;
	const struct ctype_part *found =
		enumerator_find(r->u, operands->name, operands->places, &failure);

	return found ? expr_number(r->u, operands->e->range, found->value)
		     : expr_invalid(r->u, operands->e->range, "%s", failure);
}

static struct expr *const_reduce(struct reduction *r, const struct operands *operands)
{
	const struct ctype_part *found =
		enumerator_find(r->u, operands->name, operands->places, NULL);

	return found ? expr_number(r->u, operands->e->range, found->value)
		     : constant_reduce(r, operands->name, operands->e->range);
}

static struct expr *enumname_reduce(struct reduction *r, const struct operands *operands)
{
	struct expr *value = operands->values[0];
	const char *failure = NULL;
	const struct ctype *type;

	if (operands->name)
		reduce_expr(r, value);
	else
		reduce_as_text(r, value, true);
	if (expr_is_pending(value))
		return NULL;
	if (value->kind == EXPR_INVALID)
		return value;
	type = operands->name ? type_find(r->u, operands->name, operands->places, &failure)
			      : flow_type(r, value);
	if (type && !operands->name && has_variants(type))
		return value;
	if (type && !operands->name && type->kind == CTYPE_POINTER &&
	    (has_variants(type->target) || type->target->kind == CTYPE_ENUM)) {
		struct location target = location_follow(r->u, location_value(type, value));

		if (has_variants(target.type))
			return variant_name(r, target, value->range);
		type = target.type;
		value = location_read(r->u, target, value->range);
	}
	if (type && type->kind == CTYPE_ENUM)
		return enumerator_name(r, type, value);
	if (type || !failure)
		failure =
			"this is not an enum; name one, as in @enumname(value, \"enum pid_type\")";
	return expr_invalid(r->u, operands->e->range, "%s", failure);
}

static struct expr *perf_reduce(struct reduction *r, const struct operands *operands)
{
	struct range range = operands->e->range;

	if (!counter_exists(r->u, operands->name))
		return expr_invalid(r->u, range,
				    "there is no such counter; make one with a probe like "
				    "perf.sw.page_faults.counter(\"%s\") {}",
				    operands->name);
	return library_call(r, range, KNOWN_PERF_READ, expr_string(r->u, range, operands->name),
			    NULL);
}

static const struct target_operator operators[] = {
	{ "cast", "vnP", "pointer, \"type\"[, \"module\"]", .locate = cast_locate },
	{ "container_of", "vnm", "pointer, \"type\", member", .locate = container_locate },
	{ "module_container_of", "vpnm", "pointer, \"module\", \"type\", member",
	  .locate = container_locate },
	{ "var", "nP", "\"name[@file]\"[, \"module\"]", .locate = var_locate },
	{ "offsetof", "nm", "\"type\", member", .reduce = offsetof_reduce },
	{ "module_offsetof", "pnm", "\"module\", \"type\", member", .reduce = offsetof_reduce },
	{ "type_member_defined", "nm", "\"type\", member", .reduce = member_defined_reduce },
	{ "module_type_member_defined", "pnm", "\"module\", \"type\", member",
	  .reduce = member_defined_reduce },
	{ "cast_sizeof", "n", "\"type\"", .reduce = sizeof_reduce },
	{ "cast_module_sizeof", "pn", "\"module\", \"type\"", .reduce = sizeof_reduce },
	{ "defined", "v", "expression", .reduce = defined_reduce },
	{ "choose_defined", "vvVVVVVV", "first, second...", .reduce = choose_reduce },
	{ "entry", "v", "expression", .reduce = entry_reduce },
	{ "enum", "nP", "\"NAME\"[, \"module\"]", .reduce = enum_reduce },
	{ "enumname", "vNP", "value[, \"type\"[, \"module\"]]", .reduce = enumname_reduce },
	{ "const", "n", "\"NAME\"", .reduce = const_reduce },
	{ "perf", "n", "\"counter\"", .reduce = perf_reduce },
};

static const struct target_operator *operator_find(const char *name)
{
	for (unsigned i = 0; i < G_N_ELEMENTS(operators); i++)
		if (!strcmp(name, operators[i].name))
			return &operators[i];
	return NULL;
}

bool target_operator(const char *name)
{
	return operator_find(name);
}

bool target_member_argument(const struct expr *e, int index)
{
	const struct target_operator *op = operator_find(e->text);

	return op && (size_t)index < strlen(op->shape) && op->shape[index] == 'm';
}

bool operator_has_location(const struct expr *e)
{
	const struct target_operator *op = operator_find(e->text);

	return op && op->locate;
}

static bool operands_sort(struct reduction *r, struct expr *e, const char *shape,
			  struct operands *out)
{
	*out = (struct operands){ .e = e, .places = "kernel" };
	if (r->scope && r->scope->places && *r->scope->places)
		out->places = r->scope->places;
	list_each(arg, &e->args) {
		char use = g_ascii_tolower(*shape++);

		if (use == 'v')
			out->values[out->value_count++] = arg;
		else if (use == 'm')
			out->member = arg;
		else if (!use || arg->kind != EXPR_STRING)
			return false;
		else if (use == 'n')
			out->name = arg->text;
		else if (*arg->text)
			out->places = arg->text;
	}
	return !g_ascii_islower(*shape);
}

static struct location usage_report(struct unit *u, const struct target_operator *op)
{
	return location_invalid(u, "expected @%s(%s)", op->name, op->usage);
}

void target_operator_check(struct unit *u, const struct expr *e)
{
	const struct target_operator *op = operator_find(e->text);

	if ((size_t)e->args.count > strlen(op->shape) || g_ascii_islower(op->shape[e->args.count]))
		diag_error(u, e->range, "%s", usage_report(u, op).failure);
}

struct location operator_locate(struct reduction *r, struct expr *e)
{
	const struct target_operator *op = operator_find(e->text);
	struct operands operands;

	return operands_sort(r, e, op->shape, &operands) ? op->locate(r, &operands)
							 : usage_report(r->u, op);
}

struct location operator_address(struct reduction *r, struct expr *e)
{
	struct location location = operator_locate(r, e);

	/* A cast stands for the pointer and for what it points to alike. */
	if (strcmp(e->text, "var") != 0)
		return location;
	/* As in C, the address of a per-CPU variable is the one that all CPUs share. */
	if (location.kind == LOCATION_MEMORY && location.symbol && location.symbol->per_cpu)
		location.expr = location.expr->args.items[0];
	return location_address(r->u, location_referent(r->u, location));
}

struct expr *operator_reduce(struct reduction *r, struct expr *e)
{
	const struct target_operator *op = operator_find(e->text);
	struct operands operands;

	return operands_sort(r, e, op->shape, &operands)
		       ? op->reduce(r, &operands)
		       : location_read(r->u, usage_report(r->u, op), e->range);
}
