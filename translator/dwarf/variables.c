/* Which variables DWARF has in scope at a point. */
#include "translator/dwarf/die.h"
#include "translator/tree/tree.h"

struct listing {
	const struct code_point *point;
	const struct debug_access *access;
	struct scope_variables *out;
};

static void variable_add(const struct listing *listing, Dwarf_Die *die, enum role role)
{
	struct debug *debug = listing->point->debug;
	const char *name = dwarf_diename(die);
	struct location location;

	if (!name || dwarf_hasattr(die, DW_AT_declaration) ||
	    (role == ROLE_LOCAL && dwarf_hasattr_integrate(die, DW_AT_artificial)))
		return;
	location = variable_locate(debug, listing->point, listing->access, die);
	/* Go has moved it to the heap. A parameter of that name is then only its first value. */
	if (*name == '&' && location.type->kind == CTYPE_POINTER) {
		const struct ctype *type = location.type->target;

		location = location_follow(debug->types.unit, location);
		location.type = type;
		name++;
	}
	scope_add(debug->types.unit, listing->out, name, role, location.type, location);
}

/* An instance may have its parameters in any order, and leave some out. */
static void parameters_add(const struct listing *listing, Dwarf_Die *function)
{
	Dwarf_Die origin = die_origin(function);

	die_each_child(declared, &origin) {
		Dwarf_Die found = declared;

		if (dwarf_tag(&declared) != DW_TAG_formal_parameter)
			continue;
		die_each_child(own, function)
			if (die_origin(&own).addr == declared.addr)
				found = own;
		variable_add(listing, &found, ROLE_PARAMETER);
	}
}

static bool has_instance(Dwarf_Die *block, Dwarf_Die *declared)
{
	die_each_child(own, block)
		if (die_origin(&own).addr == declared->addr)
			return true;
	return false;
}

/* Innermost first, since those hide the others. */
static void locals_add(const struct listing *listing, Dwarf_Die *block)
{
	Dwarf_Die origin = die_origin(block);

	die_each_child(die, block)
		if (dwarf_tag(&die) == DW_TAG_lexical_block &&
		    dwarf_haspc(&die, listing->point->address) > 0)
			locals_add(listing, &die);
	die_each_child(die, block)
		if (dwarf_tag(&die) == DW_TAG_variable)
			variable_add(listing, &die, ROLE_LOCAL);
	/* An instance leaves out the static ones, and may leave out those that it has no use for.
	 */
	if (origin.addr != block->addr)
		die_each_child(die, &origin)
			if (dwarf_tag(&die) == DW_TAG_variable && !has_instance(block, &die))
				variable_add(listing, &die, ROLE_LOCAL);
}

void debug_variables(const struct code_point *point, const struct debug_access *access,
		     unsigned roles, struct scope_variables *out)
{
	struct scope_variables locals = { 0 };

	if (roles & 1 << ROLE_PARAMETER)
		parameters_add(&(struct listing){ point, access, out }, point->die);
	if (roles & 1 << ROLE_LOCAL)
		locals_add(&(struct listing){ point, access, &locals }, point->die);
	list_each(local, &locals.list) {
		struct scope_variable *hidden =
			(struct scope_variable *)scope_find(out, local->name);

		if (hidden && hidden->role == ROLE_PARAMETER)
			*hidden = *local;
		else if (!hidden)
			list_add(point->debug->types.unit->arena, &out->list, local);
	}
}

struct file_search {
	const struct code_point *point;
	const struct debug_access *access;
	const char *name;
	struct location *out;
};

static bool enumerator_find(const struct file_search *s, Dwarf_Die *declared)
{
	struct debug *debug = s->point->debug;
	struct unit *u = debug->types.unit;
	Dwarf_Die type = die_defining(declared);
	Dwarf_Attribute value;

	die_each_child(die, &type) {
		if (!g_strcmp0(dwarf_diename(&die), s->name) &&
		    dwarf_attr(&die, DW_AT_const_value, &value)) {
			*s->out = location_value(
				ctype_find(&debug->types, "long"),
				expr_number(u, (struct range){ 0 }, die_constant(&value)));
			return true;
		}
	}
	return false;
}

/* The kernel's C has no other scopes, so this may spare making its large index. */
static bool file_search(Dwarf_Die *unit, void *data)
{
	const struct file_search *s = data;

	die_each_child(die, unit) {
		int tag = dwarf_tag(&die);

		if (tag == DW_TAG_enumeration_type && enumerator_find(s, &die))
			return true;
		if (!s->point->debug->program && tag == DW_TAG_variable &&
		    !g_strcmp0(dwarf_diename(&die), s->name) &&
		    !dwarf_hasattr(&die, DW_AT_declaration)) {
			*s->out = variable_locate(s->point->debug, NULL, s->access, &die);
			return true;
		}
	}
	return false;
}

/* Nothing says which source files a type unit came from, so all have to agree. */
static void type_unit_search(Dwarf_Die *unit, struct symbol home G_GNUC_UNUSED, void *data)
{
	const struct file_search *s = data;
	struct location before = *s->out;

	if (dwarf_tag(unit) == DW_TAG_type_unit && !before.failure && file_search(unit, data) &&
	    before.expr && before.expr->number != s->out->expr->number)
		*s->out = location_invalid(s->point->debug->types.unit,
					   "several enums have a '%s', with different values",
					   s->name);
}

bool debug_file_variable(const struct code_point *point, const struct debug_access *access,
			 const char *name, struct location *out)
{
	Dwarf_Die unit = die_source_unit(point->die);
	struct file_search s = { point, access, name, out };

	if (!point->debug->program)
		return unit_parts_search(&unit, file_search, &s) ||
		       debug_static(point->debug, point, access, name, NULL, out);
	if (debug_static(point->debug, point, access, name, NULL, out) ||
	    unit_parts_search(&unit, file_search, &s))
		return true;
	*out = (struct location){ 0 };
	units_each(point->debug, type_unit_search, &s);
	return out->expr || out->failure;
}
