/* What an event's fields are called, and where they are at each of its sites. */
#include "translator/variables/fields.h"

#include "translator/location/scope.h"
#include "translator/provider/site.h"
#include "translator/tree/tree.h"
#include "translator/variables/reduction.h"

#include <inttypes.h>
#include <string.h>

enum {
	WORD_BITS = 64
};

struct listing {
	struct unit *u;
	const struct scope *scope;
	struct scope_variables arguments;
	struct scope_variables roots; /* those whose members are fields too */
	struct field_groups *out;
	const struct scope_variable *whole; /* the root in hand */
};

struct gathering {
	struct unit *u;
	struct probe *probe;
};

bool site_has_fields(const struct site *site)
{
	return site->scope && (site->scope->system || site->scope->provider) &&
	       (site->kind != SITE_TRACEPOINT || site->tracepoint.argument_count <= TL_EVENT_WORDS);
}

/* "a.b[2]" for `$a->b[2]`, or NULL if there is more to the expression than that. */
static const char *chain_name(struct unit *u, const struct expr *e)
{
	bool is_element = e->kind == EXPR_INDEX && e->args.items[1]->kind == EXPR_NUMBER;
	const char *base;

	if (e->kind == EXPR_TARGET)
		return e->text;
	base = is_element || e->kind == EXPR_MEMBER ? chain_name(u, e->args.items[0]) : NULL;
	if (!base)
		return NULL;
	if (is_element)
		return arena_printf(u->arena, "%s[%" PRId64 "]", base, e->args.items[1]->number);
	return arena_printf(u->arena, "%s.%s", base, e->text);
}

void mention_add(struct unit *u, struct probe *probe, const char *name, const struct expr *value)
{
	const char *chain = chain_name(u, value);

	if (chain)
		list_add(u->arena, &probe->mentions.list,
			 arena_make(u->arena, struct mention, name ? name : chain,
				    expr_clone(u, value, NULL), name != NULL));
}

static bool chain_gather(struct expr *e, void *data)
{
	struct gathering *g = data;
	int before = g->probe->mentions.list.count;

	mention_add(g->u, g->probe, NULL, e);
	return g->probe->mentions.list.count == before;
}

void mentions_gather(struct unit *u, struct probe *probe)
{
	struct gathering g = { u, probe };

	stmt_walk(probe->body, &(struct visitor){ .before_expr = chain_gather, .data = &g });
}

/* Not u8 and the like, which hold bytes. */
static bool holds_text(const struct ctype *type)
{
	return (type->kind == CTYPE_POINTER || type->kind == CTYPE_ARRAY) &&
	       type->target->is_character && strstr(type->target->name, "char");
}

/* Sets the type, and the bits of an array. */
static bool type_describe(const struct ctype *type, struct tl_member *out)
{
	if (type->kind == CTYPE_ARRAY) {
		out->type = TL_FIELD_CHARACTERS;
		out->bits = type->count * 8;
		return holds_text(type);
	}
	if (type->kind == CTYPE_POINTER)
		out->type = holds_text(type) ? TL_FIELD_STRING : TL_FIELD_POINTER;
	else
		out->type = type->is_signed ? TL_FIELD_SIGNED : TL_FIELD_UNSIGNED;
	return ctype_is_scalar(type);
}

bool field_of_member(const struct ctype_part *part, struct tl_member *out)
{
	*out = (struct tl_member){ .name = part->name,
				   .bit_offset = part->bit_offset,
				   .bits = part->bit_size ? part->bit_size : part->type->size * 8 };
	return !ctype_is_alias(part->type) && type_describe(part->type, out) &&
	       (out->type == TL_FIELD_CHARACTERS || out->bit_offset % 8 + out->bits <= WORD_BITS);
}

static void group_add(struct listing *l, struct field_group group, const struct location *location)
{
	struct range nowhere = { 0 };

	group.value = location_read(l->u, location_clone(l->u, location, nowhere), nowhere);
	list_add(l->u->arena, &l->out->list, arena_copy(l->u->arena, &group));
}

static bool is_readable(const struct location *location)
{
	return location_found(location) && !location->symbol && !location->failure;
}

static void single_add(struct listing *l, const char *name, struct location location, bool is_text)
{
	struct field_group group = { .name = name, .single.name = "" };

	location = location_unalias(l->u, location);
	if (!is_readable(&location) || !type_describe(location.type, &group.single))
		return;
	if (is_text)
		group.single.type = TL_FIELD_STRING;
	group_add(l, group, &location);
}

static void part_add(const struct ctype_part *part, void *data)
{
	struct listing *l = data;

	single_add(l, arena_printf(l->u->arena, "%s.%s", l->whole->name, part->name),
		   location_part(l->u, l->whole->location, part), false);
}

static void members_add(struct listing *l, const struct scope_variable *root)
{
	const struct ctype *type = root->location.type;

	l->whole = root;
	if (ctype_is_record(type))
		ctype_each_member(type, part_add, l);
	else if (type->kind == CTYPE_POINTER && ctype_is_record(type->target))
		group_add(l, (struct field_group){ .name = root->name, .record = type->target },
			  &root->location);
}

static void root_add(struct listing *l, const char *name, struct location location, bool is_text)
{
	if (!is_readable(&location) || scope_find(&l->roots, name))
		return;
	scope_add(l->u, &l->roots, name, ROLE_PARAMETER, location.type, location);
	single_add(l, name, location, is_text);
}

static struct location variable_locate(struct listing *l, const char *name)
{
	const struct scope_variable *variable = scope_find(&l->arguments, name);
	struct scope_variables all = { 0 };

	if (!variable) {
		l->scope->list(l->u, l->scope, EFFORT_EVERYTHING, &all);
		variable = scope_find(&all, name);
	}
	return variable ? location_clone(l->u, &variable->location, (struct range){ 0 })
			: (struct location){ .kind = LOCATION_INVALID };
}

static struct location chain_locate(struct listing *l, const struct expr *e)
{
	struct location base;

	if (e->kind == EXPR_TARGET)
		return variable_locate(l, e->text);
	base = chain_locate(l, e->args.items[0]);
	if (e->kind == EXPR_MEMBER)
		return location_member(l->u, base, e->text);
	return location_element(l->u, base, expr_clone(l->u, e->args.items[1], NULL));
}

static void bound_add(struct listing *l, const struct mentions *mentions)
{
	list_each(mention, &mentions->list)
		if (mention->is_bound)
			root_add(l, mention->name, chain_locate(l, mention->value), false);
}

/* Whether it is a root or a root's member, and so a field already. */
static bool is_listed(const struct listing *l, const struct expr *e)
{
	if (e->kind == EXPR_MEMBER)
		e = e->args.items[0];
	return e->kind == EXPR_TARGET && scope_find(&l->roots, e->text);
}

void fields_list(struct unit *u, const struct site *site, const struct mentions *mentions,
		 bool bound_first, struct field_groups *out)
{
	struct listing l = { .u = u, .scope = site->scope, .out = out };

	l.scope->list(u, l.scope, EFFORT_PARAMETERS, &l.arguments);
	if (bound_first)
		bound_add(&l, mentions);
	list_each(argument, &l.arguments.list)
		root_add(&l, argument->name, argument->location, argument->is_text);
	if (!bound_first)
		bound_add(&l, mentions);
	list_each(root, &l.roots.list)
		members_add(&l, root);
	list_each(mention, &mentions->list)
		if (!mention->is_bound && !is_listed(&l, mention->value))
			single_add(&l, mention->name, chain_locate(&l, mention->value), false);
}
