/* Types from DWARF. A C++ class is a struct whose bases are members with no name. */
#include "translator/dwarf/die.h"

#include <string.h>

/* Go's own attributes. */
enum {
	DW_AT_go_kind = 0x2900,
	DW_AT_go_embedded_field = 0x2903,
};

enum {
	WORD_BITS = 64
};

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

static const struct ctype *real_make(struct debug *debug, const char *name, uint64_t size)
{
	struct ctype *type = ctype_new(&debug->types, CTYPE_FLOAT, name, size);

	type->real = debug->arch->convention->real(name, size);
	return type;
}

static const struct ctype *complex_make(struct debug *debug, const char *name, uint64_t size)
{
	struct ctype *type = ctype_composite(&debug->types, CTYPE_STRUCT, name, size, 0);
	const struct ctype *half = real_make(debug, name, size / 2);

	type->name = name;
	type->body->filled = true;
	ctype_add_part(type->body, "real", half);
	ctype_add_part(type->body, "imag", half)->bit_offset = half->size * 8;
	return type;
}

static const struct ctype *base_convert(struct debug *debug, Dwarf_Die *die, const char *name)
{
	uint64_t encoding = die_number(die, DW_AT_encoding, 0);
	uint64_t size = die_number(die, DW_AT_byte_size, 0);
	struct ctype *type;

	if (encoding == DW_ATE_float)
		return real_make(debug, name, size);
	if (encoding == DW_ATE_complex_float)
		return complex_make(debug, name, size);
	type = ctype_new(&debug->types,
			 encoding == DW_ATE_decimal_float ? CTYPE_FLOAT : CTYPE_INTEGER, name,
			 size);
	type->is_signed = encoding == DW_ATE_signed || encoding == DW_ATE_signed_char;
	return type;
}

/* Rust and Go give their pointers names. */
static struct ctype *pointer_make(struct debug *debug, Dwarf_Die *die, const struct ctype *target)
{
	struct ctype *type = ctype_pointer(debug->types.unit, target);

	type->size = die_word_size(die);
	if (dwarf_diename(die))
		type->name = dwarf_diename(die);
	return type;
}

static const struct ctype *reference_convert(struct debug *debug, Dwarf_Die *die, const char *sign)
{
	struct ctype *type = pointer_make(debug, die, die_type(debug, die));

	type->name = arena_printf(debug->types.unit->arena, "%s%s", type->target->name, sign);
	type->is_reference = true;
	return type;
}

/*
 * By the Itanium ABI, a pointer to a data member is its offset, or -1. One to a method is its
 * address, or 1 more than its offset in the vtable, and what to add to `this`.
 */
static const struct ctype *member_pointer_convert(struct debug *debug, Dwarf_Die *die)
{
	const struct ctype *target = die_type(debug, die);
	struct ctype *offset = ctype_new(&debug->types, CTYPE_INTEGER, "long", die_word_size(die));
	struct ctype *type = offset;
	Dwarf_Die class;

	offset->is_signed = true;
	if (target->kind == CTYPE_FUNCTION) {
		type = ctype_composite(&debug->types, CTYPE_STRUCT, "", 2 * offset->size,
				       (uintptr_t)die->addr);
		type->body->filled = true;
		ctype_add_part(type->body, "__pfn", pointer_make(debug, die, target));
		ctype_add_part(type->body, "__delta", offset)->bit_offset = offset->size * 8;
	}
	type->name =
		arena_printf(debug->types.unit->arena, "%s %s::*", target->name,
			     die_follow(die, DW_AT_containing_type, &class) && dwarf_diename(&class)
				     ? dwarf_diename(&class)
				     : "");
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
	return ctype_array(debug->types.unit, ctype_complete(element), count);
}

static struct ctype *composite_convert(struct debug *debug, Dwarf_Die *die, enum ctype_kind kind,
				       const char *name)
{
	struct ctype *type =
		ctype_composite(&debug->types, kind, name, die_number(die, DW_AT_byte_size, 0),
				(uintptr_t)die->addr);
	int language = die_language(die);

	type->body->word = die_word_size(die);
	type->body->go_kind = die_number(die, DW_AT_go_kind, 0);
	if ((language == DW_LANG_Rust || language == DW_LANG_Go) && kind != CTYPE_FUNCTION && *name)
		type->name = name;
	if (kind == CTYPE_FUNCTION)
		type->target = die_type(debug, die);
	else if (dwarf_hasattr(die, DW_AT_declaration))
		type->body->tag = name;
	if (kind == CTYPE_ENUM) {
		const struct ctype *base = type->body->tag && !dwarf_hasattr(die, DW_AT_type)
						   ? ctype_complete(type)
						   : die_type(debug, die);

		type->is_signed = base->is_signed;
		type->size = type->size ? type->size : base->size;
	}
	return type;
}

static const struct ctype *type_convert(struct debug *debug, Dwarf_Die *die)
{
	const char *name = dwarf_diename(die) ?: "";
	struct unit *u = debug->types.unit;
	Dwarf_Die child;

	switch (dwarf_tag(die)) {
	case DW_TAG_base_type:
		return base_convert(debug, die, name);
	case DW_TAG_pointer_type:
		return pointer_make(debug, die, die_type(debug, die));
	case DW_TAG_reference_type:
		return reference_convert(debug, die, "&");
	case DW_TAG_rvalue_reference_type:
		return reference_convert(debug, die, "&&");
	case DW_TAG_ptr_to_member_type:
		return member_pointer_convert(debug, die);
	case DW_TAG_unspecified_type:
		if (!strcmp(name, "decltype(nullptr)"))
			return pointer_make(debug, die, die_type(debug, die));
		return ctype_new(&debug->types, CTYPE_VOID, *name ? name : "void", 0);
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
		/* A func of Go's is the address of a closure. */
		if (dwarf_hasattr(die, DW_AT_go_kind))
			return pointer_make(debug, die,
					    ctype_new(&debug->types, CTYPE_VOID, "void", 0));
		return composite_convert(debug, die, CTYPE_FUNCTION, name);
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

static bool member_place(Dwarf_Die *die, struct ctype_part *part)
{
	Dwarf_Attribute attribute;
	uint64_t bytes = 0;
	Dwarf_Op *ops;
	size_t count;

	if (dwarf_attr(die, DW_AT_data_member_location, &attribute)) {
		if (dwarf_getlocation(&attribute, &ops, &count) || count != 1 ||
		    ops->atom != DW_OP_plus_uconst)
			return false;
		bytes = ops->number;
	}
	part->bit_size = die_number(die, DW_AT_bit_size, 0);
	part->bit_offset = die_number(die, DW_AT_data_bit_offset, bytes * 8);
	/* Before DWARF 5 a bit field was counted from the most significant bit of its unit. */
	if (dwarf_attr(die, DW_AT_bit_offset, &attribute))
		part->bit_offset += die_number(die, DW_AT_byte_size, part->type->size) * 8 -
				    die_constant(&attribute) - part->bit_size;
	return true;
}

static bool die_flag(Dwarf_Die *die, unsigned name)
{
	Dwarf_Attribute attribute;
	bool flag;

	return !dwarf_formflag(dwarf_attr(die, name, &attribute), &flag) && flag;
}

/* clang puts a packed bit field that is as wide as its type at the start of its first byte. */
static bool is_misplaced(const struct ctype_body *body, const struct ctype_part *part)
{
	const struct ctype_part *last =
		body->parts.count ? body->parts.items[body->parts.count - 1] : NULL;

	return last && last->bit_size && !part->bit_size && ctype_is_scalar(part->type) &&
	       part->bit_offset < last->bit_offset + last->bit_size;
}

static void member_add(struct debug *debug, struct ctype_body *body, Dwarf_Die *parent,
		       Dwarf_Die *die)
{
	const char *name = dwarf_diename(die);
	struct ctype_part part = { .name = name ? name : "", .type = die_type(debug, die) };

	if (dwarf_tag(die) == DW_TAG_inheritance && ctype_is_record(part.type))
		part.kind = PART_BASE;
	else if (die_flag(die, DW_AT_go_embedded_field))
		part.kind = PART_EMBEDDED;
	if (!member_place(die, &part))
		return;
	if (dwarf_tag(parent) != DW_TAG_union_type && is_misplaced(body, &part))
		part.type = ctype_new(&debug->types, CTYPE_VOID,
				      "a bit field that the DWARF misplaces", part.type->size);
	*ctype_add_part(body, name, part.type) = part;
}

/* The Itanium ABI has one way to it: the object's address plus a word from before its vtable. */
static void virtual_base_add(struct debug *debug, struct ctype_body *body, Dwarf_Die *die)
{
	static const uint8_t atoms[] = { DW_OP_dup,   DW_OP_deref, 0,
					 DW_OP_minus, DW_OP_deref, DW_OP_plus };
	const struct ctype *type = die_type(debug, die);
	Dwarf_Attribute attribute;
	uint64_t distance;
	Dwarf_Op *ops;
	size_t count;

	if (!dwarf_attr(die, DW_AT_data_member_location, &attribute) ||
	    dwarf_getlocation(&attribute, &ops, &count) || count != G_N_ELEMENTS(atoms) ||
	    !ctype_is_record(type))
		return;
	for (size_t i = 0; i < count; i++)
		if (atoms[i] && ops[i].atom != atoms[i])
			return;
	if (ops[2].atom >= DW_OP_lit0 && ops[2].atom <= DW_OP_lit31)
		distance = ops[2].atom - DW_OP_lit0;
	else if (ops[2].atom >= DW_OP_const1u && ops[2].atom <= DW_OP_consts)
		distance = ops[2].number;
	else
		return;
	ctype_add_other(body, PART_VIRTUAL_BASE, NULL, type)->value = (int64_t)-distance;
}

/* The number that reading these bits as the type would give. */
static int64_t value_fit(int64_t value, uint64_t size, bool is_signed)
{
	unsigned spare = size && size < sizeof(value) ? WORD_BITS - size * 8 : 0;
	uint64_t top = (uint64_t)value << spare;

	return is_signed ? (int64_t)top >> spare : (int64_t)(top >> spare);
}

/* LLVM gives a signed one in the smallest of the forms that have no sign. */
static void discriminant_read(Dwarf_Attribute *value, const struct ctype *type,
			      struct ctype_part *out)
{
	unsigned form = dwarf_whatform(value);
	int64_t words[2] = { 0 };
	Dwarf_Block block;

	if (!dwarf_formblock(value, &block)) {
		memcpy(words, block.data, MIN(block.length, sizeof(words)));
	} else {
		words[0] = value_fit(die_constant(value),
				     form == DW_FORM_data1   ? 1
				     : form == DW_FORM_data2 ? 2
				     : form == DW_FORM_data4 ? 4
							     : 0,
				     type->is_signed);
		words[1] = type->is_signed && words[0] < 0 ? -1 : 0;
	}
	out->value = value_fit(words[0], type->size, type->is_signed);
	out->high = words[1];
}

static void variant_add(struct debug *debug, struct ctype_body *body, Dwarf_Die *variant)
{
	Dwarf_Attribute value;

	die_each_child(die, variant) {
		const struct ctype *type = die_type(debug, &die);
		struct ctype_part *part;

		if (dwarf_tag(&die) != DW_TAG_member || !ctype_is_record(type))
			continue;
		/* The members for the states of an async function have only numbers for names. */
		part = ctype_add_other(body, PART_VARIANT, type->body->name, type);
		member_place(&die, part);
		part->is_default =
			!body->discriminant || !dwarf_attr(variant, DW_AT_discr_value, &value);
		if (!part->is_default)
			discriminant_read(&value, body->discriminant->type, part);
		return;
	}
}

/* Ada's variants follow other rules, and the units that dwz makes have no language. */
static bool may_be_rust(Dwarf_Die *die)
{
	return die_language(die) == DW_LANG_Rust || die_language(die) < 0;
}

static void variants_add(struct debug *debug, struct ctype_body *body, Dwarf_Die *parent)
{
	Dwarf_Die member;

	body->has_variants = true;
	if (die_follow(parent, DW_AT_discr, &member)) {
		struct ctype_part *part = arena_make(debug->types.unit->arena, struct ctype_part,
						     .name = "", .type = die_type(debug, &member));

		body->discriminant = member_place(&member, part) ? part : NULL;
	}
	die_each_child(die, parent)
		if (dwarf_tag(&die) == DW_TAG_variant)
			variant_add(debug, body, &die);
}

static void enumerator_add(struct debug *debug, struct ctype_body *body, Dwarf_Die *parent,
			   Dwarf_Die *die)
{
	const struct ctype *base = die_type(debug, parent);
	Dwarf_Attribute value;

	if (dwarf_attr(die, DW_AT_const_value, &value))
		ctype_add_part(body, dwarf_diename(die), NULL)->value =
			value_fit(die_constant(&value), base->size, base->is_signed);
}

bool id_die(struct debug *debug, uint64_t id, Dwarf_Die *out)
{
	/* NOLINTNEXTLINE(performance-no-int-to-ptr): it is how libdw names an entry of any file. */
	return dwarf_die_addr_die(debug->dwarf, (void *)(uintptr_t)id, out);
}

static void types_fill(struct ctype_body *body)
{
	struct debug *debug = (struct debug *)body->source;
	Dwarf_Die parent;

	if (!id_die(debug, body->id, &parent))
		return;
	die_each_child(die, &parent) {
		int tag = dwarf_tag(&die);

		/* Until DWARF 5, a static member was a member that is only declared. */
		if ((tag == DW_TAG_member && dwarf_hasattr(&die, DW_AT_declaration)) ||
		    (tag == DW_TAG_variable && dwarf_tag(&parent) != DW_TAG_subprogram))
			ctype_add_other(body, PART_STATIC, dwarf_diename(&die),
					die_type(debug, &die))
				->value = (intptr_t)die.addr;
		else if (tag == DW_TAG_inheritance && die_number(&die, DW_AT_virtuality, 0))
			virtual_base_add(debug, body, &die);
		else if (tag == DW_TAG_member || tag == DW_TAG_inheritance)
			member_add(debug, body, &parent, &die);
		else if (tag == DW_TAG_variant_part && may_be_rust(&die))
			variants_add(debug, body, &die);
		else if (tag == DW_TAG_formal_parameter)
			ctype_add_part(body, dwarf_diename(&die), die_type(debug, &die));
		else if (tag == DW_TAG_enumerator)
			enumerator_add(debug, body, &parent, &die);
		else if (tag == DW_TAG_template_type_parameter && !body->argument)
			body->argument = die_type(debug, &die);
	}
}

static const char *types_qualify(struct ctype_body *body)
{
	struct debug *debug = (struct debug *)body->source;
	Dwarf_Die die;

	return id_die(debug, body->id, &die) ? key_spell(debug->types.unit, die_key(debug, &die))
					     : body->name;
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
					      .fill = types_fill,
					      .qualify = types_qualify };
	debug->converted = arena_table(u->arena);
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
	Dwarf_Die origin = die_origin(point->die);

	return die_as_type(point->debug, &origin);
}
