/* Flattening a type into its leaves. */
#include "translator/dwarf/shape.h"

#include "translator/dwarf/die.h"

enum {
	/* The file may be corrupt. */
	MOST_DEPTH = 64
};

struct walk {
	struct shape *shape;
	int depth;
	const struct arch *arch;
};

static uint64_t type_walk(struct walk w, Dwarf_Die *type, uint64_t offset);

static void leaf_add(struct shape *shape, enum leaf_kind kind, uint64_t offset, uint64_t size)
{
	for (int i = 0; i < shape->count; i++)
		if (shape->leaves[i].kind == kind && shape->leaves[i].offset == offset &&
		    shape->leaves[i].size == size)
			return;
	if (shape->count == SHAPE_LEAVES)
		shape->is_crowded = true;
	else
		shape->leaves[shape->count++] = (struct leaf){ kind, offset, size };
}

/* This and the functions that end in _walk return the alignment. */
static uint64_t scalar_add(struct shape *shape, enum leaf_kind kind, uint64_t offset, uint64_t size)
{
	uint64_t alignment = size ? size & -size : 1;

	shape->is_unaligned |= offset % alignment != 0;
	if (size)
		leaf_add(shape, kind, offset, size);
	return alignment;
}

/* False for void. */
static bool type_of(struct shape *shape, Dwarf_Die *die, Dwarf_Die *out)
{
	Dwarf_Die next;
	bool is_atomic = false;

	for (int depth = 0; depth < MOST_DEPTH && die_follow(die, DW_AT_type, &next); depth++) {
		int tag = dwarf_tag(&next);

		*out = next;
		die = out;
		is_atomic |= tag == DW_TAG_atomic_type;
		if (tag == DW_TAG_typedef || tag == DW_TAG_const_type ||
		    tag == DW_TAG_atomic_type || tag == DW_TAG_volatile_type ||
		    tag == DW_TAG_restrict_type)
			continue;
		shape->is_doubtful |=
			is_atomic && (tag == DW_TAG_structure_type || tag == DW_TAG_union_type);
		if (die_follow(out, DW_AT_signature, &next))
			*out = next;
		return true;
	}
	return false;
}

static uint64_t size_of(Dwarf_Die *type)
{
	int tag = dwarf_tag(type);
	Dwarf_Word size;
	Dwarf_Die target;

	if (tag == DW_TAG_ptr_to_member_type)
		return die_word_size(type) << (die_follow(type, DW_AT_type, &target) &&
					       dwarf_tag(&target) == DW_TAG_subroutine_type);
	if (tag == DW_TAG_unspecified_type || tag == DW_TAG_subroutine_type)
		return die_word_size(type);
	return dwarf_aggregate_size(type, &size) ? 0 : size;
}

static uint64_t base_walk(struct walk w, Dwarf_Die *type, uint64_t offset)
{
	uint64_t encoding = die_number(type, DW_AT_encoding, 0), size = size_of(type);
	enum leaf_kind kind = LEAF_VECTOR;

	/* The encodings from here on are such as gcc's complex integers. */
	w.shape->is_doubtful |= encoding >= DW_ATE_lo_user;
	if (encoding != DW_ATE_float && encoding != DW_ATE_complex_float &&
	    encoding != DW_ATE_decimal_float)
		return scalar_add(w.shape, LEAF_INTEGER, offset, size);
	if (encoding == DW_ATE_complex_float)
		size /= 2;
	if (w.arch->convention->real(dwarf_diename(type), size) == REAL_EXTENDED)
		kind = LEAF_EXTENDED;
	if (encoding != DW_ATE_complex_float)
		return scalar_add(w.shape, kind, offset, size);
	w.shape->is_complex |= w.depth == 1;
	scalar_add(w.shape, kind, offset, size);
	return scalar_add(w.shape, kind, offset + size, size);
}

static uint64_t array_walk(struct walk w, Dwarf_Die *type, uint64_t offset)
{
	uint64_t size = size_of(type), stride, alignment;
	struct shape unused = { 0 };
	Dwarf_Die element;

	if (dwarf_hasattr(type, DW_AT_GNU_vector)) {
		/* Where the others go depends on the compiler and its options. */
		w.shape->is_doubtful |= size != 16;
		return scalar_add(w.shape, LEAF_VECTOR, offset, size);
	}
	if (!type_of(w.shape, type, &element))
		return 1;
	stride = size_of(&element);
	if (!size || !stride) {
		w.shape->has_gap = true;
		return type_walk((struct walk){ &unused, w.depth, w.arch }, &element, 0);
	}
	w.shape->has_array |= size > stride;
	alignment = type_walk(w, &element, offset);
	for (uint64_t i = 1; i < MIN(size / stride, SHAPE_LEAVES + 1) && !w.shape->is_crowded; i++)
		type_walk(w, &element, offset + i * stride);
	return alignment;
}

static uint64_t member_offset(Dwarf_Die *member)
{
	Dwarf_Attribute attribute;
	Dwarf_Op *ops;
	size_t count;

	if (!dwarf_attr(member, DW_AT_data_member_location, &attribute) ||
	    dwarf_getlocation(&attribute, &ops, &count) || count != 1)
		return 0;
	return ops->number;
}

/* Moves *end, which counts from the record's start, past the member. */
static uint64_t member_walk(struct walk w, Dwarf_Die *member, uint64_t offset, uint64_t *end)
{
	uint64_t start = member_offset(member), bits = die_number(member, DW_AT_bit_size, 0);
	uint64_t size, alignment;
	Dwarf_Die type;

	if (!type_of(w.shape, member, &type))
		return 1;
	size = size_of(&type);
	if (bits) {
		uint64_t first = die_number(member, DW_AT_data_bit_offset, start * 8);

		alignment = MAX(size, 1);
		/* Before DWARF 5, only the field's unit is given so. */
		if (dwarf_hasattr(member, DW_AT_data_bit_offset))
			size = (first % 8 + bits + 7) / 8;
		start = first / 8;
		leaf_add(w.shape, LEAF_INTEGER, offset + start, size);
	} else {
		alignment = type_walk(w, &type, offset + start);
	}
	alignment = MAX(alignment, die_number(member, DW_AT_alignment, 1));
	w.shape->has_gap |= start > round_up(*end, alignment);
	*end = MAX(*end, start + size);
	return alignment;
}

/* Rust's enums have their members a level or two down. */
static uint64_t members_walk(struct walk w, Dwarf_Die *parent, uint64_t offset, uint64_t *end)
{
	uint64_t alignment = 1;

	die_each_child(die, parent) {
		int tag = dwarf_tag(&die);
		uint64_t own = 1;

		if (tag == DW_TAG_variant_part || tag == DW_TAG_variant)
			own = members_walk(w, &die, offset, end);
		else if ((tag == DW_TAG_member || tag == DW_TAG_inheritance) &&
			 !dwarf_hasattr(&die, DW_AT_declaration))
			own = member_walk(w, &die, offset, end);
		alignment = MAX(alignment, own);
	}
	return alignment;
}

static uint64_t record_walk(struct walk w, Dwarf_Die *type, uint64_t offset)
{
	uint64_t stated = die_number(type, DW_AT_calling_convention, 0), end = 0;
	uint64_t size = size_of(type), alignment;
	enum copying copying = stated == DW_CC_pass_by_reference ? COPYING_BY_CODE
			       : stated				 ? COPYING_TRIVIAL
								 : class_copying(type);
	bool was_by_reference = w.shape->by_reference;

	w.shape->is_doubtful |= copying == COPYING_UNKNOWN;
	alignment = members_walk(w, type, offset, &end);
	/* What clang states covers the members too. */
	if (stated)
		w.shape->by_reference = was_by_reference;
	w.shape->by_reference |= copying == COPYING_BY_CODE;
	alignment = MAX(alignment, die_number(type, DW_AT_alignment, 1));
	w.shape->has_gap |= size > round_up(MAX(end, 1), alignment);
	/* It is packed. */
	return size % alignment ? size & -size : alignment;
}

static uint64_t type_walk(struct walk w, Dwarf_Die *type, uint64_t offset)
{
	int tag = dwarf_tag(type);
	uint64_t size;

	if (++w.depth > MOST_DEPTH) {
		w.shape->is_doubtful = true;
		return 1;
	}
	if (tag_is_record(tag))
		return record_walk(w, type, offset);
	if (tag == DW_TAG_array_type)
		return array_walk(w, type, offset);
	if (tag == DW_TAG_base_type)
		return base_walk(w, type, offset);
	size = size_of(type);
	w.shape->is_doubtful |= !size;
	if (tag != DW_TAG_ptr_to_member_type || size == die_word_size(type))
		return scalar_add(w.shape, LEAF_INTEGER, offset, size);
	scalar_add(w.shape, LEAF_INTEGER, offset, size / 2);
	return scalar_add(w.shape, LEAF_INTEGER, offset + size / 2, size / 2);
}

void shape_of_die(const struct arch *arch, Dwarf_Die *die, struct shape *out)
{
	Dwarf_Die type;

	*out = (struct shape){ .alignment = 1 };
	if (!type_of(out, die, &type))
		return;
	out->size = size_of(&type);
	out->alignment = type_walk((struct walk){ out, 0, arch }, &type, 0);
	out->is_aggregate = tag_is_record(dwarf_tag(&type)) || out->count > 1 ||
			    dwarf_tag(&type) == DW_TAG_array_type;
}

static uint64_t ctype_walk(struct shape *shape, const struct ctype *type, uint64_t offset)
{
	uint64_t alignment = 1;

	if (type->kind == CTYPE_ARRAY) {
		for (uint64_t i = 0; i < MIN(type->count, SHAPE_LEAVES) && !shape->is_crowded; i++)
			alignment =
				ctype_walk(shape, type->target, offset + i * type->target->size);
		return alignment;
	}
	if (!ctype_is_record(type))
		return scalar_add(shape, type->kind == CTYPE_FLOAT ? LEAF_VECTOR : LEAF_INTEGER,
				  offset, type->size);
	list_each(member, &ctype_parts(type)->parts) {
		uint64_t start = offset + member->bit_offset / 8, own = 1;

		if (member->bit_size)
			leaf_add(shape, LEAF_INTEGER, start,
				 (member->bit_offset % 8 + member->bit_size + 7) / 8);
		else
			own = ctype_walk(shape, member->type, start);
		alignment = MAX(alignment, own);
	}
	return alignment;
}

void shape_of_ctype(const struct ctype *type, struct shape *out)
{
	type = ctype_complete(type);
	*out = (struct shape){ .size = type->size, .is_aggregate = ctype_is_record(type) };
	out->alignment = ctype_walk(out, type, 0);
}
