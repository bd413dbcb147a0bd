/* What can be said about a type without knowing where its description came from. */
#include "translator/ctype/ctype.h"

#include <string.h>

struct ctype *ctype_new(struct ctype_source *source, enum ctype_kind kind, const char *name,
			uint64_t size)
{
	struct ctype *type = arena_new(source->unit->arena, struct ctype);

	type->kind = kind;
	type->name = name;
	type->size = size;
	type->space = source->space;
	type->is_character = kind == CTYPE_INTEGER && size == 1 && strstr(name, "char");
	return type;
}

struct ctype *ctype_composite(struct ctype_source *source, enum ctype_kind kind, const char *tag,
			      uint64_t size, uint64_t id)
{
	static const char *const keywords[] = {
		[CTYPE_ENUM] = "enum", [CTYPE_STRUCT] = "struct", [CTYPE_UNION] = "union"
	};
	struct arena *arena = source->unit->arena;
	struct ctype *type = ctype_new(source, kind, "function", size);

	if (kind != CTYPE_FUNCTION)
		type->name = arena_printf(arena, "%s %s", keywords[kind], *tag ? tag : "{...}");
	type->body = arena_make(arena, struct ctype_body, .source = source, .id = id, .name = tag);
	return type;
}

static struct ctype *ctype_derived(struct unit *u, enum ctype_kind kind, const struct ctype *target)
{
	struct ctype *type = arena_new(u->arena, struct ctype);

	type->kind = kind;
	type->name = arena_printf(u->arena, "%s%s", target->name, kind == CTYPE_ARRAY ? "[]" : "*");
	type->space = target->space;
	type->target = target;
	return type;
}

struct ctype *ctype_opaque(struct unit *u)
{
	return ctype_new(&(struct ctype_source){ .unit = u }, CTYPE_VOID, "void", 0);
}

struct ctype *ctype_pointer(struct unit *u, const struct ctype *target)
{
	struct ctype *type = ctype_derived(u, CTYPE_POINTER, target);

	type->size = CTYPE_POINTER_SIZE;
	return type;
}

struct ctype *ctype_array(struct unit *u, const struct ctype *element, uint64_t count)
{
	struct ctype *type = ctype_derived(u, CTYPE_ARRAY, element);

	type->count = count;
	type->size = count * element->size;
	return type;
}

struct ctype *ctype_renamed(struct unit *u, const struct ctype *type, const char *name)
{
	struct ctype *copy = arena_copy(u->arena, type);

	copy->name = name;
	return copy;
}

struct ctype *ctype_qualified(struct unit *u, const struct ctype *type, const char *qualifier)
{
	return ctype_renamed(u, type, arena_printf(u->arena, "%s %s", type->name, qualifier));
}

struct ctype_part *ctype_add_part(struct ctype_body *body, const char *name,
				  const struct ctype *type)
{
	struct arena *arena = body->source->unit->arena;
	struct ctype_part *part =
		arena_make(arena, struct ctype_part, .name = name ? name : "", .type = type);

	list_add(arena, &body->parts, part);
	return part;
}

struct ctype_part *ctype_add_other(struct ctype_body *body, enum part_kind kind, const char *name,
				   const struct ctype *type)
{
	struct arena *arena = body->source->unit->arena;
	struct ctype_part *part = arena_make(arena, struct ctype_part, .kind = kind,
					     .name = name ? name : "", .type = type);

	list_add(arena, &body->others, part);
	return part;
}

/* A type's name taken apart. */
struct spelling {
	enum ctype_namespace first, last; /* where it may be */
	const char *name;
	unsigned stars;
};

static struct spelling spelling_parse(struct unit *u, const char *text)
{
	static const struct {
		const char *word;
		enum ctype_namespace where;
	} keywords[] = { { "struct", NAMESPACE_STRUCT },
			 { "class", NAMESPACE_STRUCT },
			 { "union", NAMESPACE_UNION },
			 { "enum", NAMESPACE_ENUM } };
	struct spelling spelling = { .first = NAMESPACE_STRUCT, .last = NAMESPACE_PLAIN };
	g_autoptr(GString) name = g_string_new(NULL);

	for (const char *end; *text; text = end + !!*end) {
		g_autofree char *word = NULL;
		int depth = 0;
		bool skipped;

		for (end = text; *end && (depth || !strchr(" \t*", *end)); end++)
			depth += !!strchr("<([", *end) - (strchr(">)]", *end) && depth);
		spelling.stars += *end == '*';
		word = g_strndup(text, end - text);
		skipped = !*word || !strcmp(word, "const") || !strcmp(word, "volatile");
		/* In C, "class" is a name like any other. */
		for (unsigned i = 0; i < G_N_ELEMENTS(keywords); i++) {
			if (!strcmp(word, keywords[i].word) && end[strspn(end, " \t*")] &&
			    spelling.last == NAMESPACE_PLAIN) {
				spelling.first = spelling.last = keywords[i].where;
				skipped = true;
			}
		}
		if (!skipped)
			g_string_append_printf(name, "%s%s", name->len ? " " : "", word);
	}
	spelling.name = arena_strdup(u->arena, name->str);
	return spelling;
}

/* Compilers spell "unsigned long" in several ways, so these are made rather than looked up. */
static const struct ctype *builtin_find(struct ctype_source *source, const char *name)
{
	g_auto(GStrv) words = g_strsplit(name, " ", -1);
	struct ctype *type;
	bool is_signed = true;
	unsigned size = 4;

	if (!strcmp(name, "void"))
		return ctype_new(source, CTYPE_VOID, name, 0);
	for (char **word = words; *word; word++) {
		if (!strcmp(*word, "unsigned"))
			is_signed = false;
		else if (!strcmp(*word, "char"))
			size = 1;
		else if (!strcmp(*word, "short"))
			size = 2;
		else if (!strcmp(*word, "long"))
			size = 8;
		else if (strcmp(*word, "signed") != 0 && strcmp(*word, "int") != 0)
			return NULL;
	}
	type = ctype_new(source, CTYPE_INTEGER, name, size);
	type->is_signed = is_signed;
	return *name ? type : NULL;
}

const struct ctype *ctype_find(struct ctype_source *source, const char *text)
{
	struct spelling spelling = spelling_parse(source->unit, text);
	const struct ctype *type = NULL;

	for (unsigned where = spelling.first; !type && where <= spelling.last; where++)
		type = source->find(source, where, spelling.name);
	if (!type && spelling.last == NAMESPACE_PLAIN)
		type = builtin_find(source, spelling.name);
	for (unsigned i = 0; type && i < spelling.stars; i++)
		type = ctype_pointer(source->unit, type);
	return type;
}

const char *ctype_hint(struct ctype_source *source, const char *text)
{
	struct spelling spelling = spelling_parse(source->unit, text);
	struct suggestion suggestion = { .wanted = spelling.name };

	for (unsigned where = spelling.first; where <= spelling.last; where++)
		source->suggest(source, where, &suggestion);
	return suggestion_hint(source->unit, &suggestion, "");
}

const struct ctype *ctype_complete(const struct ctype *type)
{
	enum ctype_namespace where = type->kind == CTYPE_UNION	? NAMESPACE_UNION
				     : type->kind == CTYPE_ENUM ? NAMESPACE_ENUM
								: NAMESPACE_STRUCT;
	struct ctype_body *body = type->body;

	if (!body || !body->tag)
		return type;
	if (!body->definition)
		body->definition = body->source->define
					   ? body->source->define(body, where)
					   : body->source->find(body->source, where, body->tag);
	if (!body->definition)
		body->definition = type;
	return body->definition->body == body ? type : body->definition;
}

const struct ctype_body *ctype_parts(const struct ctype *type)
{
	struct ctype_body *body = ctype_complete(type)->body;

	if (!body->filled && !body->tag) {
		body->filled = true;
		body->source->fill(body);
	}
	return body;
}

const char *ctype_full_name(const struct ctype *type)
{
	struct ctype_body *body = type->body;

	if (!body->full_name)
		body->full_name = body->source->qualify ? body->source->qualify(body) : body->name;
	return body->full_name;
}

bool ctype_is_record(const struct ctype *type)
{
	return type->kind == CTYPE_STRUCT || type->kind == CTYPE_UNION;
}

bool ctype_is_scalar(const struct ctype *type)
{
	return (type->kind == CTYPE_INTEGER || type->kind == CTYPE_ENUM ||
		type->kind == CTYPE_POINTER) &&
	       type->size && type->size <= sizeof(int64_t);
}

bool ctype_is_wide(const struct ctype *type)
{
	return (type->kind == CTYPE_INTEGER || type->kind == CTYPE_ENUM) &&
	       type->size == 2 * sizeof(int64_t);
}

bool ctype_is_alias(const struct ctype *type)
{
	return type->is_reference && !ctype_is_record(type->target) &&
	       type->target->kind != CTYPE_FUNCTION;
}

/* Two sources can describe one struct, as the kernel's BTF and its DWARF do. */
static bool records_alike(const struct ctype *a, const struct ctype *b)
{
	const struct ctype_body *left = ctype_parts(a), *right = ctype_parts(b);

	if (left == right)
		return true;
	if (left->source == right->source || left->parts.count != right->parts.count)
		return false;
	for (int i = 0; i < left->parts.count; i++) {
		const struct ctype_part *x = left->parts.items[i], *y = right->parts.items[i];

		if (x->bit_offset != y->bit_offset || strcmp(x->name, y->name) != 0)
			return false;
	}
	return true;
}

bool ctype_compatible(const struct ctype *a, const struct ctype *b)
{
	if (a->kind != b->kind || a->space != b->space)
		return false;
	if (ctype_is_record(a))
		return records_alike(a, b);
	if (a->kind == CTYPE_POINTER || a->kind == CTYPE_ARRAY)
		return ctype_compatible(a->target, b->target);
	return a->size == b->size && a->is_signed == b->is_signed;
}
