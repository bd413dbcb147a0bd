/* What `->` finds: a member at an offset, or one that takes a vtable, a symbol or a check. */
#include "translator/variables/reduction.h"

#include <string.h>

enum {
	NAMES_SHOWN = 12,
	NESTING_SEARCHED = 3,
};

struct member_names {
	struct suggestion nearest;
	GString *list;
	unsigned count;
};

static void member_note(const struct ctype_part *member, void *data)
{
	struct member_names *names = data;

	const char *name = ctype_part_name(member);

	suggestion_offer(&names->nearest, name);
	if (names->count++ < NAMES_SHOWN)
		g_string_append_printf(names->list, "%s%s", names->list->len ? ", " : "", name);
}

/* The kernel's source reaches many members of inner structs through macros. */
struct nested_search {
	struct unit *u;
	const char *name, *path; /* the path is to the struct in hand */
	int depth;
	struct nested_member {
		const char *path;
		unsigned distance;
		int depth;
	} * best;
};

static void nested_offer(const struct ctype_part *member, void *data)
{
	const struct nested_search *search = data;
	struct suggestion near = { .wanted = search->name };
	struct nested_member *best = search->best;
	struct nested_search inner = *search;

	inner.path = arena_printf(search->u->arena, "%s%s%s", search->path,
				  search->depth ? "->" : "", member->name);
	suggestion_offer(&near, member->name);
	if ((near.best || !strcmp(member->name, search->name)) &&
	    (!best->path || near.distance < best->distance ||
	     (near.distance == best->distance && search->depth < best->depth)))
		*best = (struct nested_member){ inner.path, near.distance, search->depth };
	if (inner.depth++ < NESTING_SEARCHED && ctype_is_record(member->type))
		ctype_each_member(member->type, nested_offer, &inner);
}

static struct location member_missing(struct unit *u, const struct ctype *type, const char *name,
				      const struct ctype *undefined)
{
	g_autoptr(GString) list = g_string_new(NULL);
	struct member_names names = { .nearest.wanted = name, .list = list };
	const struct ctype_body *body = ctype_parts(type);
	struct nested_member nested = { 0 };
	const char *hint;

	if (body->tag)
		return location_invalid(
			u,
			"%s is only declared here; use @cast with a module or header that defines it",
			type->name);
	ctype_each_member(type, member_note, &names);
	list_each(other, &body->others)
		member_note(other, &names);
	ctype_each_member(type, nested_offer, &(struct nested_search){ u, name, "", 0, &nested });
	if (nested.depth)
		names.nearest.best = nested.path;
	hint = suggestion_hint(u, &names.nearest, "");
	if (names.count > NAMES_SHOWN)
		g_string_append_printf(list, " and %u more", names.count - NAMES_SHOWN);
	if (names.count > NAMES_SHOWN && *body->name)
		g_string_append_printf(list, ", which stap -L '%s %s' lists",
				       type->kind == CTYPE_UNION ? "union" : "struct",
				       ctype_full_name(type));
	if (!*hint && names.count)
		hint = arena_printf(u->arena, "; it has %s", list->str);
	if (undefined)
		hint = arena_printf(u->arena,
				    "; for those of %s, which is only declared here, use @cast%s",
				    undefined->name, hint);
	return location_invalid(u, "%s has no member '%s'%s", type->name, name, hint);
}

/* "->Base->name" */
static const char *path_spell(struct unit *u, const struct ctype_path *path)
{
	const char *text = "";

	list_each(step, &path->steps)
		if (*ctype_part_name(step))
			text = arena_printf(u->arena, "%s->%s", text, ctype_part_name(step));
	return text;
}

static struct location record_reach(struct unit *u, struct location whole, const char *name)
{
	const struct ctype *written;

	whole = location_unalias(u, whole);
	written = whole.type;
	if (location_found(&whole) && written->kind == CTYPE_POINTER)
		whole = location_follow(u, whole);
	else if (location_found(&whole) && written->kind == CTYPE_ARRAY)
		whole = location_element(u, whole, expr_number(u, (struct range){ 0 }, 0));
	if (!location_found(&whole))
		return whole;
	if (whole.failure)
		return location_invalid(u, "%s", whole.failure);
	if (!ctype_is_record(whole.type))
		return location_invalid(u, "'->%s' needs a struct or a pointer to one, not %s%s",
					name, written->name,
					whole.type->kind == CTYPE_POINTER
						? "; use [0] to follow a pointer"
						: "; use @cast to give it a type");
	return whole;
}

struct location virtual_base_locate(struct reduction *r, struct location whole,
				    const struct ctype_part *base, bool or_null, struct range range)
{
	struct unit *u = r->u;
	struct expr *address = location_read(u, location_address(u, whole), range);

	if (address->kind == EXPR_INVALID)
		return location_invalid(u, "%s", address->text);
	return location_memory(
		ctype_complete(base->type), whole.space,
		library_call(r, range, or_null ? KNOWN_VIRTUAL_BASE_OR_NULL : KNOWN_VIRTUAL_BASE,
			     address, expr_number(u, range, base->value),
			     expr_number(u, range, whole.type->body->word), NULL));
}

/* Without `bind`, nothing can be called. */
static struct location step_take(struct reduction *r, struct location whole,
				 const struct ctype_part *step, struct range range)
{
	if (location_found(&whole) && whole.type->kind == CTYPE_POINTER)
		whole = location_follow(r->u, whole);
	if (!location_found(&whole) || step->kind < PART_VIRTUAL_BASE)
		return location_part(r->u, whole, step);
	if (!r->bind)
		return location_invalid(r->u, "'%s' has no fixed place in %s",
					ctype_part_name(step), whole.type->name);
	if (step->kind == PART_VARIANT)
		return variant_enter(r, whole, step, range);
	return virtual_base_locate(r, whole, step, false, range);
}

struct location member_reach(struct reduction *r, struct location whole, const char *name,
			     struct range range)
{
	const struct ctype_part *last;
	struct unit *u = r->u;
	struct ctype_lookup found;

	whole = record_reach(u, whole, name);
	if (!location_found(&whole))
		return whole;
	found = ctype_lookup(whole.type, name);
	if (!found.path)
		return member_missing(u, whole.type, name, found.undefined);
	if (found.rival)
		return location_invalid(u, "'%s' is ambiguous in %s; write '%s' or '%s'", name,
					whole.type->name, path_spell(u, found.path),
					path_spell(u, found.rival));
	last = found.path->steps.items[found.path->steps.count - 1];
	if (last->kind == PART_STATIC && r->bind)
		return static_member_locate(r, found.path->owner, last, range);
	list_each(step, &found.path->steps)
		whole = step_take(r, whole, step, range);
	return whole;
}

struct location location_member(struct unit *u, struct location whole, const char *name)
{
	return member_reach(&(struct reduction){ .u = u }, whole, name,
			    whole.expr ? whole.expr->range : (struct range){ 0 });
}
