/* Which member a name means, by the rules of C, C++, Go and Rust. */
#include "translator/ctype/ctype.h"

#include <string.h>

/* Embedded pointers and corrupt files can make the ways through a type endless. */
enum {
	MOST_DEPTH = 64,
	MOST_VISITS = 100000,
};

struct search {
	struct arena *arena;
	const char *name;
	bool of_base; /* the name is that of a base */
	const struct ctype_part *steps[MOST_DEPTH];
	const struct ctype *types[MOST_DEPTH]; /* that each step is a part of */
	int depth, visits;
	LIST(const struct ctype) virtual_bases; /* each is in the object once */
	LIST(struct ctype_path) found;
	const struct ctype *undefined;
};

bool ctype_same_class(const struct ctype *a, const struct ctype *b)
{
	return a->body == b->body || (!strcmp(a->body->name, b->body->name) &&
				      !strcmp(ctype_full_name(a), ctype_full_name(b)));
}

const char *ctype_part_name(const struct ctype_part *part)
{
	const struct ctype_body *base = part->type->body;

	if (part->kind != PART_BASE && part->kind != PART_VIRTUAL_BASE)
		return part->name;
	return arena_strndup(base->source->unit->arena, base->name, strcspn(base->name, "<"));
}

static void path_note(struct search *s, const struct ctype_part *part)
{
	struct ctype_path *path;

	if (strcmp(s->of_base ? ctype_part_name(part) : part->name, s->name) != 0)
		return;
	path = arena_new(s->arena, struct ctype_path);
	path->owner = s->types[s->depth];
	for (int i = 0; i < s->depth; i++)
		list_add(s->arena, &path->steps, s->steps[i]);
	list_add(s->arena, &path->steps, part);
	list_add(s->arena, &s->found, path);
}

static void record_search(struct search *s, const struct ctype *type);

static void part_search(struct search *s, const struct ctype_part *part)
{
	const struct ctype *type = part->type;

	if (part->kind == PART_EMBEDDED && type->kind == CTYPE_POINTER)
		type = type->target;
	if (!ctype_is_record(type) || s->depth == MOST_DEPTH - 1 || s->visits++ > MOST_VISITS)
		return;
	for (int i = 0; i <= s->depth; i++)
		if (s->types[i]->body == type->body)
			return;
	s->steps[s->depth++] = part;
	record_search(s, type);
	s->depth--;
}

static bool is_new_virtual_base(struct search *s, const struct ctype_part *part)
{
	list_each(seen, &s->virtual_bases)
		if (ctype_same_class(seen, part->type))
			return false;
	list_add(s->arena, &s->virtual_bases, part->type);
	return true;
}

/* A class's own members, and those of its members that have no name, hide all the rest. */
static void record_search(struct search *s, const struct ctype *type)
{
	const struct ctype_body *body = ctype_parts(type);
	int before = s->found.count;

	s->types[s->depth] = type;
	if (body->tag)
		s->undefined = type;
	list_each(part, &body->parts) {
		path_note(s, part);
		if (!*part->name && part->kind == PART_PLAIN)
			part_search(s, part);
	}
	list_each(part, &body->others)
		path_note(s, part);
	if (s->found.count > before)
		return;
	list_each(part, &body->parts)
		if (part->kind != PART_PLAIN)
			part_search(s, part);
	list_each(part, &body->others)
		if (part->kind == PART_VARIANT ||
		    (part->kind == PART_VIRTUAL_BASE && is_new_virtual_base(s, part)))
			part_search(s, part);
}

static bool has_virtual_base(const struct ctype *type, const struct ctype *base, int *visits)
{
	const struct ctype_body *body = ctype_parts(type);

	if (++*visits > MOST_VISITS / MOST_DEPTH)
		return false;
	list_each(part, &body->others)
		if (part->kind == PART_VIRTUAL_BASE && (ctype_same_class(part->type, base) ||
							has_virtual_base(part->type, base, visits)))
			return true;
	list_each(part, &body->parts)
		if (part->kind == PART_BASE && has_virtual_base(part->type, base, visits))
			return true;
	return false;
}

static const struct ctype_part *path_end(const struct ctype_path *path)
{
	return path->steps.items[path->steps.count - 1];
}

/* Whether `a` hides `b`, or is another way to the same thing. */
static bool path_prevails(const struct ctype_path *a, const struct ctype_path *b)
{
	const struct ctype_part *x = path_end(a), *y = path_end(b);
	const struct ctype *owner = a->owner, *shared = NULL;

	if (x->kind == PART_STATIC && y->kind == PART_STATIC &&
	    ctype_same_class(a->owner, b->owner))
		return true;
	if (x->kind == PART_VIRTUAL_BASE && y->kind == PART_VIRTUAL_BASE)
		return ctype_same_class(x->type, y->type);
	if (b->steps.items[0]->kind == PART_EMBEDDED)
		return a->steps.count < b->steps.count;
	list_each(step, &b->steps)
		if (step->kind == PART_VIRTUAL_BASE)
			shared = step->type;
	list_each(step, &a->steps)
		if (step != x && step->kind != PART_PLAIN)
			owner = step->type;
	return shared && has_virtual_base(owner, shared, &(int){ 0 });
}

struct ctype_lookup ctype_lookup(const struct ctype *type, const char *name)
{
	struct search s = { .arena = type->body->source->unit->arena, .name = name };
	struct ctype_lookup result = { 0 };

	record_search(&s, type);
	if (!s.found.count) {
		s = (struct search){ .arena = s.arena, .name = name, .of_base = true };
		record_search(&s, type);
	}
	result.undefined = s.undefined;
	list_each(path, &s.found) {
		list_each(other, &s.found)
			if (other != path && !other->is_hidden && path_prevails(other, path))
				path->is_hidden = true;
		if (!path->is_hidden)
			*(result.path ? &result.rival : &result.path) = path;
	}
	return result;
}

bool ctype_name_reaches(const struct ctype *type, const struct ctype_part *member)
{
	struct ctype_lookup found = ctype_lookup(type, member->name);

	return found.path && !found.rival && path_end(found.path) == member;
}

struct visit {
	const struct ctype *whole;
	void (*each)(const struct ctype_part *member, void *data);
	void *data;
};

static void members_visit(const struct visit *v, const struct ctype *type, uint64_t bit_offset,
			  bool inherited)
{
	const struct ctype_body *body = ctype_parts(type);

	list_each(part, &body->parts) {
		struct ctype_part member = *part;

		member.bit_offset += bit_offset;
		if (!*member.name && ctype_is_record(member.type))
			members_visit(v, member.type, member.bit_offset,
				      inherited || member.kind == PART_BASE);
		else if (*member.name && (!inherited || ctype_name_reaches(v->whole, part)))
			v->each(&member, v->data);
	}
}

void ctype_each_member(const struct ctype *type,
		       void (*each)(const struct ctype_part *member, void *data), void *data)
{
	members_visit(&(struct visit){ type, each, data }, type, 0, false);
}

static void member_match(const struct ctype_part *member, void *data)
{
	struct ctype_part *wanted = data;

	if (!strcmp(member->name, wanted->name))
		*wanted = *member;
}

bool ctype_member(const struct ctype *type, const char *name, struct ctype_part *out)
{
	*out = (struct ctype_part){ .name = name };
	if (ctype_is_record(type))
		ctype_each_member(type, member_match, out);
	return out->type;
}
