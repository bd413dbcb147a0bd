/* From BTF's types to ours, as they are wanted. */
#include "translator/btf/btf.h"

#include "translator/btf/table.h"

struct btf_source {
	struct ctype_source types; /* first, so that each converts to the other */
	struct btf_table table;
	struct btf_source *base;
	struct btf_source *outlined;	/* the kernel, if this only outlines some of its types */
	const struct ctype **converted; /* by id, from the table's first */
};

static const struct ctype *type_get(struct btf_source *s, uint32_t id);

static const char *name_at(const struct btf_source *s, uint32_t offset)
{
	return btf_table_string(&s->table, offset);
}

static const struct ctype *index_find(struct btf_source *s, int where, const char *name)
{
	uint32_t id = btf_table_find(&s->table, where, name);

	return id ? type_get(s, id) : NULL;
}

static struct btf_source *source_below(const struct btf_source *s)
{
	return s->base && s->base->outlined ? s->base->outlined : s->base;
}

static const struct ctype *types_find(struct ctype_source *source, enum ctype_namespace where,
				      const char *name)
{
	const struct ctype *type = NULL;

	for (struct btf_source *s = (struct btf_source *)source; s && !type; s = source_below(s))
		type = index_find(s, where, name);
	return type;
}

static void types_suggest(struct ctype_source *source, enum ctype_namespace where,
			  struct suggestion *suggestion)
{
	for (struct btf_source *s = (struct btf_source *)source; s; s = source_below(s))
		btf_table_suggest(&s->table, where, suggestion);
}

static int64_t enumerator_value(const struct btf_type *t, int i)
{
	if (btf_is_enum64(t))
		return (int64_t)btf_enum64_value(&btf_enum64(t)[i]);
	return btf_kflag(t) ? (int64_t)btf_enum(t)[i].val : (int64_t)(uint32_t)btf_enum(t)[i].val;
}

static void member_add(struct btf_source *s, struct ctype_body *body, const struct btf_type *t,
		       int i)
{
	const struct btf_member *member = &btf_members(t)[i];
	struct ctype_part *part =
		ctype_add_part(body, name_at(s, member->name_off), type_get(s, member->type));

	part->bit_offset = btf_member_bit_offset(t, i);
	part->bit_size = btf_member_bitfield_size(t, i);
}

static void types_fill(struct ctype_body *body)
{
	struct btf_source *s = (struct btf_source *)body->source;
	const struct btf_type *t = btf_table_type(&s->table, body->id);

	for (int i = 0; i < btf_vlen(t); i++) {
		if (btf_is_composite(t))
			member_add(s, body, t, i);
		else if (btf_is_any_enum(t))
			ctype_add_part(body, name_at(s, btf_enumerator_name(t, i)), NULL)->value =
				enumerator_value(t, i);
		else if (btf_params(t)[i].type) /* the others stand for "..." */
			ctype_add_part(body, name_at(s, btf_params(t)[i].name_off),
				       type_get(s, btf_params(t)[i].type));
	}
}

static const struct ctype *composite_convert(struct btf_source *s, const struct btf_type *t,
					     uint32_t id)
{
	const char *name = name_at(s, t->name_off);
	struct ctype *type;

	if (btf_is_func_proto(t)) {
		type = ctype_composite(&s->types, CTYPE_FUNCTION, name, 0, id);
		type->target = type_get(s, t->type);
	} else if (btf_is_fwd(t)) {
		type = ctype_composite(&s->types, btf_kflag(t) ? CTYPE_UNION : CTYPE_STRUCT, name,
				       0, id);
		type->body->tag = name;
	} else if (btf_is_any_enum(t)) {
		type = ctype_composite(&s->types, CTYPE_ENUM, name, t->size, id);
		type->is_signed = btf_kflag(t);
	} else {
		type = ctype_composite(&s->types, btf_is_union(t) ? CTYPE_UNION : CTYPE_STRUCT,
				       name, t->size, id);
	}
	return type;
}

static const struct ctype *type_convert(struct btf_source *s, uint32_t id)
{
	const struct btf_type *t = btf_table_type(&s->table, id);
	const char *name = name_at(s, t->name_off);
	struct unit *u = s->types.unit;
	uint32_t whole = s->outlined ? btf_table_match(&s->outlined->table, t, name) : 0;
	struct ctype *type;

	if (whole)
		return type_get(s->outlined, whole);
	switch (btf_kind(t)) {
	case BTF_KIND_UNKN:
		return ctype_new(&s->types, CTYPE_VOID, "void", 0);
	case BTF_KIND_INT:
		type = ctype_new(&s->types, CTYPE_INTEGER, name, t->size);
		type->is_signed = btf_int_encoding(t) & BTF_INT_SIGNED;
		return type;
	case BTF_KIND_FLOAT:
		return ctype_new(&s->types, CTYPE_FLOAT, name, t->size);
	case BTF_KIND_PTR:
		return ctype_pointer(u, type_get(s, t->type));
	case BTF_KIND_ARRAY:
		return ctype_array(u, type_get(s, btf_array(t)->type), btf_array(t)->nelems);
	case BTF_KIND_TYPEDEF:
		return ctype_renamed(u, type_get(s, t->type), name);
	case BTF_KIND_CONST:
		return ctype_qualified(u, type_get(s, t->type), "const");
	case BTF_KIND_VOLATILE:
		return ctype_qualified(u, type_get(s, t->type), "volatile");
	case BTF_KIND_RESTRICT:
	case BTF_KIND_TYPE_TAG:
	case BTF_KIND_FUNC:
	case BTF_KIND_VAR:
		return type_get(s, t->type);
	default:
		return composite_convert(s, t, id);
	}
}

static const struct ctype *type_get(struct btf_source *s, uint32_t id)
{
	const struct ctype **slot;

	if (id >= s->table.end_id)
		id = 0;
	if (id < s->table.first_id)
		s = s->base;
	slot = &s->converted[id - s->table.first_id];
	if (!*slot)
		*slot = type_convert(s, id);
	return *slot;
}

GBytes *btf_source_prepare(const char *path, struct btf_source *base)
{
	return btf_table_make(path, base ? &base->table : NULL);
}

struct btf_source *btf_source_open(struct unit *u, GBytes *bytes, struct btf_source *base)
{
	struct btf_source *s = arena_new(u->arena, struct btf_source);

	if (!btf_table_open(&s->table, bytes, base ? &base->table : NULL))
		return NULL;
	s->types = (struct ctype_source){ .unit = u,
					  .space = SPACE_KERNEL,
					  .find = types_find,
					  .suggest = types_suggest,
					  .fill = types_fill };
	s->base = base;
	arena_adopt(u->arena, &s->table, (GDestroyNotify)btf_table_close);
	s->converted = g_new0(const struct ctype *, s->table.end_id - s->table.first_id);
	arena_adopt(u->arena, (void *)s->converted, g_free);
	return s;
}

void btf_source_outline(struct btf_source *btf, struct btf_source *kernel)
{
	btf->outlined = kernel;
}

struct ctype_source *btf_source_types(struct btf_source *btf)
{
	return &btf->types;
}

const struct ctype *btf_source_function(struct btf_source *btf, const char *name)
{
	return index_find(btf, BTF_FUNCTIONS, name);
}

const struct ctype *btf_source_variable(struct btf_source *btf, const char *name)
{
	return index_find(btf, BTF_VARIABLES, name);
}
