/* Types from DWARF. A C++ class is a struct whose bases are members with no name. */
#include "translator/types/die.h"

const struct ctype *die_type(struct debug *debug, Dwarf_Die *die)
{
	Dwarf_Die type;

	return die_follow(die, DW_AT_type, &type) ? die_as_type(debug, &type)
						  : ctype_new(&debug->types, CTYPE_VOID, "void", 0);
}

Dwarf_Die die_defining(Dwarf_Die *die)
{
	Dwarf_Attribute signature;
	Dwarf_Die defining;

	return dwarf_formref_die(dwarf_attr(die, DW_AT_signature, &signature), &defining) ? defining
											  : *die;
}

/* Only some forms have a sign, whatever the type. */
int64_t die_constant(Dwarf_Attribute *attribute)
{
	unsigned form = dwarf_whatform(attribute);
	Dwarf_Sword with_sign = 0;
	Dwarf_Word plain = 0;

	if (form != DW_FORM_sdata && form != DW_FORM_implicit_const)
		return dwarf_formudata(attribute, &plain) ? 0 : (int64_t)plain;
	return dwarf_formsdata(attribute, &with_sign) ? 0 : with_sign;
}

static const struct ctype *base_convert(struct debug *debug, Dwarf_Die *die, const char *name)
{
	uint64_t encoding = die_number(die, DW_AT_encoding, 0);
	bool is_float = encoding == DW_ATE_float || encoding == DW_ATE_complex_float ||
			encoding == DW_ATE_decimal_float;
	struct ctype *type = ctype_new(&debug->types, is_float ? CTYPE_FLOAT : CTYPE_INTEGER, name,
				       die_number(die, DW_AT_byte_size, 0));

	type->is_signed = encoding == DW_ATE_signed || encoding == DW_ATE_signed_char;
	return type;
}

static const struct ctype *pointer_convert(struct debug *debug, Dwarf_Die *die)
{
	struct ctype *type = ctype_pointer(debug->types.unit, die_type(debug, die));
	uint8_t size = CTYPE_POINTER_SIZE;
	Dwarf_Die unit;

	dwarf_diecu(die, &unit, &size, NULL);
	type->size = size;
	return type;
}

/* Each dimension is a child of the array's entry, outermost first. */
static const struct ctype *dimension_convert(struct debug *debug, Dwarf_Die *dimension,
					     const struct ctype *element)
{
	uint64_t count = die_number(dimension, DW_AT_count,
				    die_number(dimension, DW_AT_upper_bound, -1) + 1);
	Dwarf_Die next;

	if (!dwarf_siblingof(dimension, &next))
		element = dimension_convert(debug, &next, element);
	return ctype_array(debug->types.unit, element, count);
}

static struct ctype *composite_convert(struct debug *debug, Dwarf_Die *die, enum ctype_kind kind,
				       const char *name)
{
	struct ctype *type =
		ctype_composite(&debug->types, kind, name, die_number(die, DW_AT_byte_size, 0),
				(uintptr_t)die->addr);

	if (kind == CTYPE_FUNCTION)
		type->target = die_type(debug, die);
	else if (kind == CTYPE_ENUM)
		type->is_signed = die_type(debug, die)->is_signed;
	else if (dwarf_hasattr(die, DW_AT_declaration))
		type->body->tag = name;
	return type;
}

static const struct ctype *type_convert(struct debug *debug, Dwarf_Die *die)
{
	const char *name = dwarf_diename(die) ? dwarf_diename(die) : "";
	struct unit *u = debug->types.unit;
	Dwarf_Die child;

	switch (dwarf_tag(die)) {
	case DW_TAG_base_type:
		return base_convert(debug, die, name);
	case DW_TAG_pointer_type:
	case DW_TAG_reference_type:
	case DW_TAG_rvalue_reference_type:
		return pointer_convert(debug, die);
	case DW_TAG_array_type:
		return dwarf_child(die, &child)
			       ? ctype_array(u, die_type(debug, die), 0)
			       : dimension_convert(debug, &child, die_type(debug, die));
	case DW_TAG_structure_type:
	case DW_TAG_class_type:
		return composite_convert(debug, die, CTYPE_STRUCT, name);
	case DW_TAG_union_type:
		return composite_convert(debug, die, CTYPE_UNION, name);
	case DW_TAG_enumeration_type:
		return composite_convert(debug, die, CTYPE_ENUM, name);
	case DW_TAG_subroutine_type:
	case DW_TAG_subprogram:
		return composite_convert(debug, die, CTYPE_FUNCTION, name);
	case DW_TAG_typedef:
		return ctype_renamed(u, die_type(debug, die), name);
	case DW_TAG_const_type:
		return ctype_qualified(u, die_type(debug, die), "const");
	case DW_TAG_volatile_type:
		return ctype_qualified(u, die_type(debug, die), "volatile");
	case DW_TAG_restrict_type:
	case DW_TAG_atomic_type:
		return die_type(debug, die);
	default:
		return ctype_new(&debug->types, CTYPE_VOID, *name ? name : "void", 0);
	}
}

const struct ctype *die_as_type(struct debug *debug, Dwarf_Die *die)
{
	const struct ctype *type = g_hash_table_lookup(debug->converted, die->addr);
	Dwarf_Die defining;

	if (type)
		return type;
	/* What a corrupt type that is made of itself then finds. */
	g_hash_table_insert(debug->converted, die->addr,
			    ctype_new(&debug->types, CTYPE_VOID, "void", 0));
	defining = die_defining(die);
	type = defining.addr == die->addr ? type_convert(debug, die)
					  : die_as_type(debug, &defining);
	g_hash_table_insert(debug->converted, die->addr, (void *)type);
	return type;
}

/* False for what has no fixed place in the object: a static member, or a virtual base. */
static bool member_offset(Dwarf_Die *die, uint64_t *bytes)
{
	Dwarf_Attribute attribute;
	Dwarf_Op *ops;
	size_t count;

	*bytes = 0;
	if (!dwarf_attr(die, DW_AT_data_member_location, &attribute))
		return !dwarf_hasattr(die, DW_AT_declaration);
	if (dwarf_getlocation(&attribute, &ops, &count) || count != 1 ||
	    ops->atom != DW_OP_plus_uconst)
		return false;
	*bytes = ops->number;
	return true;
}

static void member_add(struct debug *debug, struct ctype_body *body, Dwarf_Die *die)
{
	struct ctype_part *part;
	Dwarf_Attribute from_top;
	uint64_t bytes;

	if (!member_offset(die, &bytes))
		return;
	part = ctype_add_part(body, dwarf_diename(die), die_type(debug, die));
	part->bit_size = die_number(die, DW_AT_bit_size, 0);
	part->bit_offset = die_number(die, DW_AT_data_bit_offset, bytes * 8);
	/* Before DWARF 5 a bit field was counted from the most significant bit of its unit. */
	if (dwarf_attr(die, DW_AT_bit_offset, &from_top))
		part->bit_offset += die_number(die, DW_AT_byte_size, part->type->size) * 8 -
				    die_constant(&from_top) - part->bit_size;
}

static bool id_die(struct debug *debug, uint64_t id, Dwarf_Die *out)
{
	/* NOLINTNEXTLINE(performance-no-int-to-ptr): it is how libdw names an entry of any file. */
	return dwarf_die_addr_die(debug->dwarf, (void *)(uintptr_t)id, out);
}

static void types_fill(struct ctype_body *body)
{
	struct debug *debug = (struct debug *)body->source;
	Dwarf_Attribute value;
	Dwarf_Die parent;

	if (!id_die(debug, body->id, &parent))
		return;
	die_each_child(die, &parent) {
		int tag = dwarf_tag(&die);

		if (tag == DW_TAG_member || tag == DW_TAG_inheritance)
			member_add(debug, body, &die);
		else if (tag == DW_TAG_formal_parameter)
			ctype_add_part(body, dwarf_diename(&die), die_type(debug, &die));
		else if (tag == DW_TAG_enumerator && dwarf_attr(&die, DW_AT_const_value, &value))
			ctype_add_part(body, dwarf_diename(&die), NULL)->value =
				die_constant(&value);
	}
}

static const struct ctype *types_find(struct ctype_source *source, enum ctype_namespace where,
				      const char *name)
{
	struct debug *debug = (struct debug *)source;

	if (debug->preferred)
		return debug->preferred->find(debug->preferred, where, name);
	return type_by_name(debug, where, name);
}

static const struct ctype *types_define(struct ctype_body *body, enum ctype_namespace where)
{
	struct debug *debug = (struct debug *)body->source;
	Dwarf_Die die;

	if (debug->preferred)
		return types_find(body->source, where, body->tag);
	return id_die(debug, body->id, &die) ? type_by_key(debug, where, die_key(debug, &die))
					     : NULL;
}

void debug_types_init(struct debug *debug, struct unit *u, enum space space)
{
	debug->types = (struct ctype_source){ .unit = u,
					      .space = space,
					      .find = types_find,
					      .suggest = type_names_suggest,
					      .define = types_define,
					      .fill = types_fill };
	debug->converted = g_hash_table_new(NULL, NULL);
}

struct ctype_source *debug_types(struct debug *debug)
{
	return &debug->types;
}

void debug_prefer_types(struct debug *debug, struct ctype_source *source)
{
	debug->preferred = source;
}

const struct ctype *debug_prototype(const struct code_point *point)
{
	Dwarf_Die function = point->function, origin = die_origin(&function);

	return die_as_type(point->debug, &origin);
}
