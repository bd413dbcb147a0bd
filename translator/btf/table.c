#include "translator/btf/table.h"

#include <bpf/libbpf.h>
#include <string.h>

#define NO_NAMESPACE (-1)

/* It is followed by the offsets, the slots and the raw BTF. */
struct head {
	uint32_t type_count, slot_count, raw_size;
};

static size_t table_size(const struct head *head)
{
	return sizeof(*head) + ((size_t)head->type_count + head->slot_count) * sizeof(uint32_t) +
	       head->raw_size;
}

static int namespace_of(const struct btf_type *t)
{
	switch (t->name_off ? btf_kind(t) : BTF_KIND_UNKN) {
	case BTF_KIND_STRUCT:
		return NAMESPACE_STRUCT;
	case BTF_KIND_UNION:
		return NAMESPACE_UNION;
	case BTF_KIND_ENUM:
	case BTF_KIND_ENUM64:
		return btf_vlen(t) ? NAMESPACE_ENUM : NO_NAMESPACE;
	case BTF_KIND_TYPEDEF:
	case BTF_KIND_INT:
	case BTF_KIND_FLOAT:
		return NAMESPACE_PLAIN;
	case BTF_KIND_FUNC:
		return BTF_FUNCTIONS;
	case BTF_KIND_VAR:
		return BTF_VARIABLES;
	default:
		return NO_NAMESPACE;
	}
}

/* How many names a type has in a namespace. */
static int name_count(const struct btf_type *t, int where)
{
	if (where == NAMESPACE_ENUMERATOR)
		return btf_is_any_enum(t) ? btf_vlen(t) : 0;
	return where != NO_NAMESPACE && namespace_of(t) == where;
}

static const char *name_get(const struct btf_table *table, const struct btf_type *t, int where,
			    int i)
{
	return btf_table_string(table, where == NAMESPACE_ENUMERATOR ? btf_enumerator_name(t, i)
								     : t->name_off);
}

const struct btf_type *btf_table_type(const struct btf_table *table, uint32_t id)
{
	static const struct btf_type nothing;
	const char *types = (const char *)table->raw + table->raw->hdr_len + table->raw->type_off;

	return id ? (const struct btf_type *)(types + table->offsets[id - table->first_id])
		  : &nothing;
}

const char *btf_table_string(const struct btf_table *table, uint32_t offset)
{
	if (offset < table->first_string)
		table = table->base;
	if (offset >= table->end_string)
		return "";
	return (const char *)table->raw + table->raw->hdr_len + table->raw->str_off +
	       (offset - table->first_string);
}

/* The next type with this name, searching on from slot *at, or 0. */
static uint32_t name_next(const struct btf_table *table, int where, const char *name, uint32_t *at)
{
	for (uint32_t id; (id = table->slots[(*at)++ & table->slot_mask]);) {
		const struct btf_type *t = btf_table_type(table, id);

		for (int i = name_count(t, where); i--;)
			if (!strcmp(name_get(table, t, where, i), name))
				return id;
	}
	return 0;
}

uint32_t btf_table_find(const struct btf_table *table, int where, const char *name)
{
	return name_next(table, where, name, &(uint32_t){ g_str_hash(name) });
}

/* Sizes tell apart several of one name. If that leaves a choice, none is taken. */
uint32_t btf_table_match(const struct btf_table *table, const struct btf_type *outline,
			 const char *name)
{
	int where = btf_is_any_enum(outline) ? NAMESPACE_ENUM : namespace_of(outline);
	uint32_t at = g_str_hash(name), named = 0, sized = 0;
	int named_count = 0, sized_count = 0;

	if (!btf_is_composite(outline) && !btf_is_any_enum(outline))
		return 0;
	for (uint32_t id; (id = name_next(table, where, name, &at));) {
		named_count += id != named;
		named = id;
		if (btf_table_type(table, id)->size == outline->size) {
			sized_count += id != sized;
			sized = id;
		}
	}
	return named_count == 1 ? named : sized_count == 1 ? sized : 0;
}

void btf_table_suggest(const struct btf_table *table, int where, struct suggestion *suggestion)
{
	for (uint32_t id = table->first_id; id < table->end_id; id++) {
		const struct btf_type *t = btf_table_type(table, id);

		for (int i = name_count(t, where); i--;)
			suggestion_offer(suggestion, name_get(table, t, where, i));
	}
}

bool btf_table_open(struct btf_table *table, GBytes *bytes, struct btf_table *base)
{
	gsize size = 0;
	const struct head *head = bytes ? g_bytes_get_data(bytes, &size) : NULL;

	*table = (struct btf_table){ .bytes = bytes, .base = base };
	if (size < sizeof(*head) || size != table_size(head)) {
		btf_table_close(table);
		return false;
	}
	table->offsets = (const uint32_t *)(head + 1);
	table->slots = table->offsets + head->type_count;
	table->slot_mask = head->slot_count - 1;
	table->raw = (const struct btf_header *)(table->slots + head->slot_count);
	table->first_id = base ? base->end_id : 0;
	table->end_id = table->first_id + head->type_count;
	table->first_string = base ? base->end_string : 0;
	table->end_string = table->first_string + table->raw->str_len;
	return true;
}

void btf_table_close(struct btf_table *table)
{
	g_clear_pointer(&table->bytes, g_bytes_unref);
	g_clear_pointer(&table->parsed, btf__free);
}

/* Types come in order, so a search meets the first of several with one name before the others. */
static void names_insert(const struct btf_table *table, uint32_t id, int where)
{
	const struct btf_type *t = btf_table_type(table, id);
	uint32_t *slots = (uint32_t *)table->slots;

	for (int i = name_count(t, where); i--;) {
		uint32_t at = g_str_hash(name_get(table, t, where, i));

		while (slots[at & table->slot_mask])
			at++;
		slots[at & table->slot_mask] = id;
	}
}

/* A table with the raw BTF, and room for the rest. */
static GBytes *table_allocate(const struct btf *btf, uint32_t first_id)
{
	struct head head = { .type_count = btf__type_cnt(btf) - first_id };
	const void *raw = btf__raw_data(btf, &head.raw_size);
	size_t names = 0, size;
	char *bytes;

	for (uint32_t id = first_id; id < btf__type_cnt(btf); id++) {
		const struct btf_type *t = btf__type_by_id(btf, id);

		names += name_count(t, namespace_of(t)) + name_count(t, NAMESPACE_ENUMERATOR);
	}
	head.slot_count = 1u << g_bit_storage(2 * names);
	size = table_size(&head);
	bytes = g_malloc0(size);
	memcpy(bytes, &head, sizeof(head));
	memcpy(bytes + size - head.raw_size, raw, head.raw_size);
	return g_bytes_new_take(bytes, size);
}

static void table_fill(const struct btf_table *table, const struct btf *btf)
{
	uint32_t first = MAX(table->first_id, 1);

	for (uint32_t id = first; id < table->end_id; id++) {
		const struct btf_type *t = btf__type_by_id(btf, id);

		((uint32_t *)table->offsets)[id - table->first_id] =
			(const char *)t - (const char *)btf__type_by_id(btf, first);
		names_insert(table, id, namespace_of(t));
		names_insert(table, id, NAMESPACE_ENUMERATOR);
	}
}

GBytes *btf_table_make(const char *path, struct btf_table *base)
{
	struct btf_table table;
	struct btf *btf;

	libbpf_set_print(NULL);
	if (base && !base->parsed) {
		const struct head *head = g_bytes_get_data(base->bytes, NULL);

		base->parsed = btf__new(base->raw, head->raw_size);
		if (!base->parsed)
			return NULL;
	}
	btf = btf__parse_raw_split(path, base ? base->parsed : NULL);
	if (!btf)
		return NULL;
	if (btf_table_open(&table, table_allocate(btf, base ? base->end_id : 0), base))
		table_fill(&table, btf);
	btf__free(btf);
	return table.bytes;
}
