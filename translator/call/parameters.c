/*
 * What the compiler recorded comes first. The convention fills in what that leaves out, as long as
 * the function is bound to it and nothing that was recorded says otherwise.
 */
#include "translator/call/call.h"
#include "translator/dwarf/die.h"
#include "translator/location/pieces.h"
#include "translator/tree/print.h"
#include "translator/tree/tree.h"

#include <string.h>

#define CHANGED "the compiler's first note of it comes after the function has changed it"

bool point_is_entry(const struct code_point *point)
{
	return !point->inlined && point_starts_function(point);
}

struct parameter *call_add_parameter(struct call *call, Dwarf_Die *die)
{
	struct parameter *parameter = arena_new(call->u->arena, struct parameter);
	struct shape *shape = arena_new(call->u->arena, struct shape);

	*parameter = (struct parameter){ .die = *die, .name = dwarf_diename(die) };
	shape_of_die(call->u->arch, die, shape);
	list_add(call->u->arena, &call->parameters, parameter);
	list_add(call->u->arena, &call->signature.parameters, shape);
	return parameter;
}

static bool instance_find(Dwarf_Die *parent, const Dwarf_Die *declared, Dwarf_Die *out)
{
	die_each_child(own, parent) {
		if (dwarf_tag(&own) == DW_TAG_GNU_formal_parameter_pack &&
		    instance_find(&own, declared, out))
			return true;
		if (dwarf_tag(&own) == DW_TAG_formal_parameter &&
		    die_origin(&own).addr == declared->addr) {
			*out = own;
			return true;
		}
	}
	return false;
}

/* Gcc declares all that any variant of a constructor takes, such as __in_chrg. */
static void parameters_collect(struct call *call, Dwarf_Die *parent)
{
	die_each_child(declared, parent) {
		Dwarf_Die own = declared;

		if (dwarf_tag(&declared) == DW_TAG_GNU_formal_parameter_pack)
			parameters_collect(call, &declared);
		if (dwarf_tag(&declared) == DW_TAG_formal_parameter &&
		    (instance_find(call->function->die, &declared, &own) ||
		     !g_str_has_prefix(dwarf_diename(&own) ?: "", "__") ||
		     !dwarf_hasattr(&own, DW_AT_artificial)))
			call_add_parameter(call, &own);
	}
}

/* A function with no prototype gets a double for a float. */
static void promotions_doubt(struct call *call)
{
	Dwarf_Die *function = call->function->die;

	if (dwarf_hasattr_integrate(function, DW_AT_prototyped) ||
	    strstr(call->compiler.producer, "C++") ||
	    dwarf_hasattr_integrate(function, DW_AT_linkage_name) ||
	    dwarf_hasattr_integrate(function, DW_AT_MIPS_linkage_name))
		return;
	list_each(shape, &call->signature.parameters)
		shape->is_doubtful |= !shape->is_aggregate && shape->size == sizeof(float) &&
				      shape->leaves->kind == LEAF_VECTOR;
}

static bool is_computed(const struct location *byte)
{
	return byte->kind == LOCATION_VALUE &&
	       (byte->expr->kind != EXPR_LOAD || byte->expr->access.space != SPACE_VECTOR);
}

/* Text that is the same for the same byte, or NULL if that is not in a register or in memory. */
static char *place_text(struct unit *u, const struct location *whole, uint64_t offset)
{
	struct location byte = pieces_byte(u, *whole, offset);
	int64_t distance = (int64_t)byte.bit_offset / 8;
	GString *text;

	if (!location_found(&byte) || is_computed(&byte))
		return NULL;
	text = g_string_new(NULL);
	expr_print(text, expr_base(byte.expr, &distance));
	g_string_append_printf(text, " %" G_GINT64_FORMAT, distance);
	return g_string_free(text, false);
}

bool places_differ(struct unit *u, const struct shape *shape, const struct location *a,
		   const struct location *b)
{
	for (int i = 0; i < shape->count; i++) {
		g_autofree char *left = place_text(u, a, shape->leaves[i].offset);
		g_autofree char *right = place_text(u, b, shape->leaves[i].offset);

		if (left && right && strcmp(left, right) != 0)
			return true;
	}
	return false;
}

static void arithmetic_note(struct expr *e, void *found)
{
	*(bool *)found |= e->kind == EXPR_BINARY &&
			  (e->op == OP_ADD || e->op == OP_SUBTRACT || e->op == OP_MULTIPLY ||
			   e->op == OP_DIVIDE || e->op == OP_BIT_XOR);
}

static bool outside_loads(struct expr *e, void *found G_GNUC_UNUSED)
{
	return e->kind != EXPR_LOAD;
}

/*
 * A statement such as `n++` may take no instruction. Gcc then lists the parameter both before and
 * after it, but LLVM only after. Where callers pass all that is used, a constant is such a change.
 */
static bool is_changed(const struct call *call, const struct location *location,
		       enum fidelity fidelity)
{
	bool found = false;

	list_each(piece, &location->pieces)
		found |= is_changed(call, piece, fidelity);
	if (!is_computed(location) || location->pointee)
		return found;
	expr_walk(location->expr, &(struct visitor){ .before_expr = outside_loads,
						     .after_expr = arithmetic_note,
						     .data = &found });
	return registers_of(call->u->arch, location) ? found : fidelity == FIDELITY_UNUSED_OMITTED;
}

/* LLVM always copies a struct to the stack, but may leave out anything else that is not used. */
static bool is_surely_passed(const struct call *call, const struct shape *shape,
			     const struct location *usual)
{
	uint64_t registers = registers_of(call->u->arch, usual);

	if (registers == (uint64_t)1 << call->u->arch->registers->stack)
		return !shape->by_reference && shape->size > 2 * sizeof(uint64_t);
	return registers_are_taken(call->function, registers);
}

static struct location parameter_choose(const struct call *call, const struct shape *shape,
					struct location recorded, struct location usual,
					enum fidelity fidelity)
{
	bool is_bound = location_found(&usual) && !call->is_refuted;

	if (is_bound && (fidelity == FIDELITY_EXACT || (fidelity == FIDELITY_UNUSED_OMITTED &&
							is_surely_passed(call, shape, &usual))))
		return usual;
	if (call->compiler.maker != MAKER_LLVM || !location_found(&recorded))
		return recorded;
	/* In 64-bit code LLVM marks every other convention, so `a = b` has made the difference. */
	if (is_changed(call, &recorded, fidelity) ||
	    (fidelity == FIDELITY_UNUSED_OMITTED && !call->compiler.is_32_bit &&
	     places_differ(call->u, shape, &recorded, &usual)))
		return location_invalid(call->u, CHANGED);
	return recorded;
}

static bool is_variadic(const struct call *call)
{
	Dwarf_Die origin = die_origin(call->function->die);

	die_each_child(die, &origin)
		if (dwarf_tag(&die) == DW_TAG_unspecified_parameters)
			return true;
	return false;
}

/* Where the notes tell nothing of the convention, the registers that the function takes may. */
static bool takes_other_registers(const struct call *call, const struct location *usual)
{
	uint64_t others = call->u->arch->convention->rival_inputs[call->compiler.is_32_bit];
	bool is_confirmed = call->parameters.count;

	for (int i = 0; i < call->parameters.count; i++) {
		if (!location_found(&usual[i]))
			return false;
		others &= ~registers_of(call->u->arch, &usual[i]);
		is_confirmed &= location_found(&call->parameters.items[i]->location);
	}
	for (int number = 0; others >> number && !is_confirmed && !is_variadic(call); number++)
		if (others >> number & 1 &&
		    registers_are_taken(call->function, (uint64_t)1 << number))
			return true;
	return false;
}

static void parameters_locate(struct call *call)
{
	enum fidelity fidelity = function_fidelity(call->function);
	int count = call->parameters.count;
	g_autofree struct location *usual = g_new0(struct location, count);

	if (call->compiler.language == LANGUAGE_C && fidelity <= FIDELITY_UNUSED_OMITTED &&
	    !function_is_unusual(call->function))
		call->u->arch->convention->assign(call->u, &call->signature, call->access->regs,
						  usual);
	for (int i = 0; i < count; i++) {
		struct parameter *parameter = call->parameters.items[i];

		parameter->location =
			die_locate_passed(call->function, call->access, &parameter->die);
		call->is_refuted |= places_differ(call->u, call->signature.parameters.items[i],
						  &parameter->location, &usual[i]);
	}
	if (!call->is_refuted && call->compiler.language == LANGUAGE_C &&
	    fidelity <= FIDELITY_UNUSED_OMITTED)
		call->is_refuted = takes_other_registers(call, usual);
	for (int i = 0; i < count; i++) {
		struct location *location = &call->parameters.items[i]->location;

		*location = parameter_choose(call, call->signature.parameters.items[i], *location,
					     usual[i], fidelity);
		*location = unused_parameter_drop(
			call->function, *location,
			die_type(call->function->debug, &call->parameters.items[i]->die));
	}
}

struct call *call_examine(struct unit *u, struct program *program,
			  const struct code_point *function, const struct debug_access *access)
{
	Dwarf_Die origin = die_origin(function->die);
	struct call *call = arena_new(u->arena, struct call);

	*call = (struct call){ .u = u,
			       .program = program,
			       .function = function,
			       .access = arena_copy(u->arena, access),
			       .compiler = function->compiler };
	call->signature.is_32_bit = call->compiler.is_32_bit;
	call->signature.is_llvms = call->compiler.maker == MAKER_LLVM;
	if (call->compiler.language == LANGUAGE_GO) {
		go_call_examine(call);
		return call;
	}
	shape_of_die(u->arch, &origin, &call->signature.result);
	parameters_collect(call, &origin);
	call->first_result = call->parameters.count;
	promotions_doubt(call);
	parameters_locate(call);
	return call;
}

static const struct parameter *parameter_find(const struct call *call, const char *name)
{
	list_each(parameter, &call->parameters)
		if (!g_strcmp0(parameter->name, name))
			return parameter;
	return NULL;
}

/* Statements that take no instruction share the entry's address, and may have changed a value. */
static bool is_past_start(const struct call *call, const struct parameter *parameter)
{
	Dwarf_Die die = parameter->die;
	int line = 0;

	dwarf_decl_line(call->function->die, &line);
	return call->function->line > line && die_has_list(&die) &&
	       call->compiler.maker == MAKER_GCC;
}

void call_parameters(const struct call *call, struct scope_variables *out)
{
	int kept = 0;

	list_each(variable, &out->list) {
		bool may_be =
			variable->role == ROLE_PARAMETER || call->compiler.language == LANGUAGE_GO;
		const struct parameter *parameter =
			may_be ? parameter_find(call, variable->name) : NULL;
		const struct ctype *type = variable->location.type;

		if (parameter && parameter->is_result)
			continue;
		if (parameter)
			variable->role = ROLE_PARAMETER;
		if (parameter && !is_past_start(call, parameter))
			variable->location = parameter->location;
		variable->location.type = ctype_complete(type);
		out->list.items[kept++] = variable;
	}
	out->list.count = kept;
}
