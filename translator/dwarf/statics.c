/* Which of the variables that outlive a call a name means, and where the running program has it. */
#include "translator/dwarf/die.h"
#include "translator/program/binding.h"
#include "translator/program/linkage.h"
#include "translator/program/spelling.h"

#include <string.h>

enum {
	RIVALS_SHOWN = 4,
	OUT_OF_SIGHT = -1,
};

/* What decides between variables of one name, in this order. More is better. */
enum merit {
	MERIT_FIT,
	MERIT_PATH,
	MERIT_DEPTH, /* of its scope, if that is one of those around the point */
	MERIT_LINKAGE,
	MERIT_PLACED,
	MERIT_COUNT,
};

struct candidate {
	Dwarf_Die die;
	const char *key, *path;
	int merits[MERIT_COUNT];
};

struct query {
	struct debug *debug;
	const struct code_point *point; /* or NULL */
	const char *name, *file;
	GPtrArray *scopes; /* around the point, from the function outwards */
};

/* The operations of a location that is the same everywhere. */
static size_t operations_get(Dwarf_Die *die, Dwarf_Attribute *attribute, Dwarf_Op **ops)
{
	size_t count;

	return die_expression(die, DW_AT_location, attribute) &&
			       !dwarf_getlocation(attribute, ops, &count)
		       ? count
		       : 0;
}

static bool is_address(const Dwarf_Op *op)
{
	return op->atom == DW_OP_addr || op->atom == DW_OP_addrx ||
	       op->atom == DW_OP_GNU_addr_index;
}

static bool is_thread_local(const Dwarf_Op *ops, size_t count)
{
	return count == 2 &&
	       (ops[1].atom == DW_OP_form_tls_address || ops[1].atom == DW_OP_GNU_push_tls_address);
}

static uint64_t operand_get(Dwarf_Attribute *attribute, const Dwarf_Op *op)
{
	Dwarf_Attribute indirect;
	Dwarf_Addr number = op->number;

	if (!dwarf_getlocation_attr(attribute, op, &indirect) && dwarf_formaddr(&indirect, &number))
		dwarf_formudata(&indirect, &number);
	return number;
}

bool die_is_static(Dwarf_Die *variable)
{
	Dwarf_Attribute attribute;
	Dwarf_Op *ops;
	size_t count = operations_get(variable, &attribute, &ops);

	return count && ((is_address(ops) && (count == 1 || ops[1].atom != DW_OP_stack_value)) ||
			 is_thread_local(ops, count));
}

/* Its address, or its offset among the thread-local ones. */
static bool place_get(Dwarf_Die *variable, uint64_t *out)
{
	Dwarf_Attribute attribute;
	Dwarf_Op *ops;

	if (!die_is_static(variable) || !operations_get(variable, &attribute, &ops))
		return false;
	*out = operand_get(&attribute, ops);
	return true;
}

/* clang gives the initial value of an inline variable too, though that may have changed. */
bool member_is_constant(Dwarf_Die *declaration)
{
	Dwarf_Die type = *declaration;

	/* Bounded, since the file may be corrupt. */
	for (int depth = 0; depth < 16 && die_follow(&type, DW_AT_type, &type); depth++)
		if (dwarf_tag(&type) != DW_TAG_typedef)
			return dwarf_tag(&type) == DW_TAG_const_type &&
			       dwarf_hasattr(declaration, DW_AT_const_value);
	return false;
}

static bool has_value(Dwarf_Die *variable)
{
	Dwarf_Die declared = *variable;

	if (dwarf_hasattr_integrate(variable, DW_AT_location))
		return true;
	if (!dwarf_hasattr(variable, DW_AT_const_value))
		die_follow(variable, DW_AT_specification, &declared);
	return dwarf_tag(&declared) == DW_TAG_member
		       ? member_is_constant(&declared)
		       : dwarf_hasattr_integrate(variable, DW_AT_const_value);
}

static bool is_external(Dwarf_Die *variable)
{
	return dwarf_hasattr_integrate(variable, DW_AT_external);
}

/* A dropped variable gets the offset 0, which is another's. gcc's split DWARF has an address. */
static struct location thread_local_locate(const struct binding *b, Dwarf_Die *variable,
					   uint64_t number)
{
	const GArray *symbols = program_thread_symbols(b->u, b->program);
	const char *name = dwarf_diename(variable);
	bool is_anothers = false;
	GElf_Phdr segment;

	if (linkage_segment(b->program, PT_TLS, &segment) && number >= segment.p_memsz)
		number -= segment.p_vaddr;
	for (unsigned i = 0; name && !number && i < symbols->len; i++) {
		const struct program_symbol *symbol =
			&g_array_index(symbols, struct program_symbol, i);
		const char *own = spelling_last(spelling_demangle(b->u, symbol->name));

		if (symbol->address)
			continue;
		if (!strcmp(symbol->name, die_symbol(variable)) ||
		    (g_str_has_prefix(own, name) && strchr(".", own[strlen(name)])) ||
		    g_str_has_suffix(own, arena_printf(b->u->arena, ".%s", name)))
			return binding_thread_local(b, 0);
		is_anothers = true;
	}
	return is_anothers ? location_invalid(b->u, LINKER_REMOVED)
			   : binding_thread_local(b, number);
}

/* After gcc's LTO, one entry has a function's static variable and another its place. */
static Dwarf_Die instance_find(struct debug *debug, Dwarf_Die *variable)
{
	const char *name = dwarf_diename(variable);
	size_t count = 0;
	const struct symbol *entries = name ? index_named(debug, name, &count) : NULL;
	Dwarf_Die die;

	for (size_t i = 0; i < count; i++)
		if (entries[i].kind == SYMBOL_DATA && index_die(debug, &entries[i], &die) &&
		    die_origin(&die).addr == die_origin(variable).addr && die_is_static(&die))
			return die;
	return *variable;
}

/* Clang gives a static member its symbol only where it has a place. */
static bool has_symbol(Dwarf_Die *variable)
{
	Dwarf_Die declaration = *variable;

	die_follow(variable, DW_AT_specification, &declaration);
	return g_strcmp0(die_symbol(variable), dwarf_diename(variable)) != 0 ||
	       dwarf_tag(&declaration) != DW_TAG_member;
}

static bool binding_try(const struct binding *b, Dwarf_Die *variable, struct location *out)
{
	Dwarf_Attribute attribute;
	Dwarf_Op *ops;
	size_t count = operations_get(variable, &attribute, &ops);

	if (!has_value(variable)) {
		*out = location_invalid(b->u, OPTIMIZED_OUT);
		return (is_external(variable) && has_symbol(variable) &&
			binding_named(b, die_symbol(variable), out)) ||
		       dwarf_hasattr_integrate(variable, DW_AT_const_value);
	}
	if (is_thread_local(ops, count))
		*out = thread_local_locate(b, variable, operand_get(&attribute, ops));
	else if (die_is_static(variable) &&
		 !binary_spot(b->program->binary, operand_get(&attribute, ops)).section)
		*out = location_invalid(b->u, LINKER_REMOVED);
	else if (count == 1 && is_address(ops))
		*out = binding_defined(b, operand_get(&attribute, ops));
	else
		return false;
	return true;
}

struct location variable_locate(struct debug *debug, const struct code_point *point,
				const struct debug_access *access, Dwarf_Die *variable)
{
	struct location location;
	Dwarf_Die die = *variable;

	if (debug->program && point && !has_value(&die) && die_origin(&die).cu != point->die->cu)
		die = instance_find(debug, variable);
	if (!debug->program ||
	    !binding_try(&(struct binding){ debug->types.unit, debug->program, access }, &die,
			 &location))
		return die_locate(debug, point, access, &die);
	location.type = die_type(debug, &die);
	return location;
}

static bool function_around(Dwarf_Die *variable, Dwarf_Die *out)
{
	Dwarf_Die die = die_origin(variable);

	while (die_parent(&die, out)) {
		if (dwarf_tag(out) != DW_TAG_lexical_block)
			return dwarf_tag(out) == DW_TAG_subprogram;
		die = *out;
	}
	return false;
}

/* Overloads share a name. Clang gives none to a function that it has inlined everywhere. */
static bool function_owns(const struct code_point *point, Dwarf_Die *owner, Dwarf_Die *variable)
{
	int line;

	if (dwarf_diename(owner))
		return die_origin(owner).addr == die_origin(point->die).addr ||
		       (is_external(owner) && !strcmp(die_symbol(owner), die_symbol(point->die)));
	return owner->cu == die_origin(point->die).cu &&
	       !g_strcmp0(die_file(variable), point->file) && !dwarf_decl_line(variable, &line) &&
	       line >= point->line && line < lines_end(point);
}

static bool unit_is(Dwarf_Die *unit, void *wanted)
{
	return unit->cu == wanted;
}

/* How Rust divides a crate into units says nothing of what is in sight. */
static bool is_in_own_file(const struct query *q, Dwarf_Die *variable)
{
	Dwarf_Die unit = die_source_unit(q->point->die), own = die_source_unit(variable);

	return own.cu == unit.cu || die_language(variable) == DW_LANG_Rust ||
	       (dwarf_tag(&own) == DW_TAG_partial_unit &&
		unit_parts_search(&unit, unit_is, own.cu));
}

static int scopes_depth(const struct query *q, const char *key)
{
	g_autoptr(GPtrArray) own = key_scopes(key);
	unsigned depth = own->len - 1;

	for (unsigned i = 1; i <= depth; i++)
		if (i > q->scopes->len ||
		    strcmp(own->pdata[own->len - i], q->scopes->pdata[q->scopes->len - i]) != 0)
			return OUT_OF_SIGHT;
	return (int)depth;
}

/* A function's static variable has to be in sight, or to be named with the function. */
static bool sight_judge(const struct query *q, struct candidate *c, bool qualified)
{
	bool in_own_file = q->point && is_in_own_file(q, &c->die);
	int depth = qualified ? 0 : scopes_depth(q, c->key);
	Dwarf_Die owner;

	if (q->point && !in_own_file && !is_external(&c->die))
		depth = OUT_OF_SIGHT;
	if (q->debug->program && function_around(&c->die, &owner)) {
		if (q->point && function_owns(q->point, &owner, &c->die))
			depth = (int)q->scopes->len;
		else if (!qualified && (depth < 1 || depth == (int)q->scopes->len))
			return false;
	}
	c->merits[MERIT_DEPTH] = depth;
	if (depth != OUT_OF_SIGHT)
		c->merits[MERIT_LINKAGE] = q->point ? in_own_file : is_external(&c->die);
	return true;
}

/* Of the paths that end as the script's does, the shortest is best. */
static bool candidate_judge(const struct query *q, struct candidate *c)
{
	Dwarf_Die origin = die_origin(&c->die);
	bool qualified = spelling_last(q->name) != q->name;
	const char *declared = q->file && q->debug->program ? die_file(&c->die) : NULL;

	c->key = die_key(q->debug, &origin);
	c->merits[MERIT_FIT] =
		qualified ? (int)key_name_fit(q->debug->types.unit, c->key, q->name) : 1;
	c->merits[MERIT_PLACED] = has_value(&c->die);
	if (q->file && file_matches(q->file, c->path))
		c->merits[MERIT_PATH] = -(int)strlen(c->path);
	else if (declared && *c->path && file_matches(q->file, declared))
		c->merits[MERIT_PATH] = INT_MIN;
	else if (q->file)
		return false;
	return c->merits[MERIT_FIT] && sight_judge(q, c, qualified);
}

static int merits_compare(const struct candidate *a, const struct candidate *b)
{
	for (int i = 0; i < MERIT_COUNT; i++)
		if (a->merits[i] != b->merits[i])
			return a->merits[i] > b->merits[i] ? 1 : -1;
	return 0;
}

/* Each file that uses an inline variable, or a header's constant, describes it again. */
static bool are_one(struct candidate *first, struct candidate *second)
{
	Dwarf_Die *a = &first->die, *b = &second->die, owner;
	Dwarf_Attribute x, y;
	uint64_t here, there;

	if (die_origin(a).addr == die_origin(b).addr ||
	    (is_external(a) && is_external(b) && !strcmp(first->key, second->key) &&
	     die_language(a) != DW_LANG_Rust &&
	     (!strcmp(die_symbol(a), die_symbol(b)) || !has_symbol(a) || !has_symbol(b)) &&
	     !function_around(a, &owner)))
		return true;
	if (place_get(a, &here) && place_get(b, &there))
		return here == there;
	return dwarf_attr_integrate(a, DW_AT_const_value, &x) &&
	       dwarf_attr_integrate(b, DW_AT_const_value, &y) &&
	       !g_strcmp0(die_file(a), die_file(b)) &&
	       die_number(a, DW_AT_decl_line, 0) == die_number(b, DW_AT_decl_line, 0) &&
	       die_constant(&x) == die_constant(&y);
}

/* A declaration has a type, but a definition has a place too, unless the linker has dropped it. */
static int witness_rank(Dwarf_Die *variable)
{
	uint64_t place;

	return place_get(variable, &place) ? (place ? 3 : 1) : 2 * has_value(variable);
}

/* One entry for each of the variables that the name fits best. */
static GArray *candidates_find(const struct query *q)
{
	GArray *best = g_array_new(false, false, sizeof(struct candidate));
	const struct symbols *index = debug_index(q->debug, DEBUG_INDEX_CODE);
	size_t count;
	const struct symbol *entries = index_named(q->debug, spelling_last(q->name), &count);

	for (size_t i = 0; i < count; i++) {
		struct candidate c = { .path = strchr(symbol_name(index, &entries[i]), '@') + 1 };
		struct candidate *known = (struct candidate *)best->data;
		unsigned same = 0;
		int order;

		if (entries[i].kind != SYMBOL_DATA || !index_die(q->debug, &entries[i], &c.die) ||
		    !candidate_judge(q, &c))
			continue;
		order = best->len ? merits_compare(&c, known) : 1;
		while (same < best->len && !are_one(&c, &known[same]))
			same++;
		if (same < best->len && witness_rank(&known[same].die) >= witness_rank(&c.die))
			c.die = known[same].die;
		else if (same < best->len)
			known[same].die = c.die;
		if (order > 0)
			g_array_set_size(best, 0);
		if (order > 0 || (!order && same == best->len))
			g_array_append_val(best, c);
	}
	return best;
}

static struct location rivals_refuse(const struct query *q, const GArray *rivals)
{
	struct unit *u = q->debug->types.unit;
	g_autoptr(GString) list = g_string_new(NULL);

	for (unsigned i = 0; i < MIN(rivals->len, RIVALS_SHOWN); i++) {
		const struct candidate *c = &g_array_index(rivals, struct candidate, i);

		g_string_append_printf(list, "%s\"%s%s%s\"", i ? " or " : "", key_spell(u, c->key),
				       *c->path ? "@" : "", c->path);
	}
	return location_invalid(u, "several variables are called '%s'; choose with @var, as in %s",
				q->name, list->str);
}

bool debug_static(struct debug *debug, const struct code_point *point,
		  const struct debug_access *access, const char *name, const char *file,
		  struct location *out)
{
	Dwarf_Die origin = point ? die_origin(point->die) : (Dwarf_Die){ 0 };
	g_autoptr(GPtrArray) scopes =
		point ? key_scopes(die_key(debug, &origin)) : g_ptr_array_new();
	const struct query q = { debug, point, name, file, scopes };
	g_autoptr(GArray) best = candidates_find(&q);
	struct candidate *first = (struct candidate *)best->data;

	if (!best->len || (point && first->merits[MERIT_DEPTH] == OUT_OF_SIGHT))
		return false;
	*out = best->len > 1 ? rivals_refuse(&q, best)
			     : variable_locate(debug, NULL, access, &first->die);
	return true;
}

/* With -g1 a unit has functions, but no types and no static variables. */
static enum unit_has statics_search(Dwarf_Die *parent, uint64_t address)
{
	enum unit_has best = UNIT_DOES_NOT_TELL, found;
	uint64_t own;

	die_each_child(die, parent) {
		if (dwarf_tag(&die) == DW_TAG_variable && place_get(&die, &own) && own == address)
			return UNIT_HAS_IT;
		found = statics_search(&die, address);
		best = MAX(MAX(best, found),
			   dwarf_hasattr(&die, DW_AT_type) ? UNIT_LACKS_IT : UNIT_DOES_NOT_TELL);
	}
	return best;
}

enum unit_has debug_unit_has(struct debug *debug, uint64_t code, uint64_t variable)
{
	Dwarf_Die function, unit;

	if (!debug || !units_function_at(debug, code, &function))
		return UNIT_DOES_NOT_TELL;
	return statics_search(dwarf_diecu(&function, &unit, NULL, NULL), variable);
}
