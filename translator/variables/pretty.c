/* $$parms, $x$ and $x$$, as calls of sprintf. */
#include "abi/text.h"
#include "translator/tree/print.h"
#include "translator/variables/reduction.h"

#include <string.h>

enum {
	/* About what the longest string holds by default, so that a huge struct stays cheap. */
	MOST_VALUES = 300,
	/* The operands of one sprintf are all on the kernel's stack at once. */
	MOST_OPERANDS = 32,
};

struct printer {
	struct reduction *r;
	struct expr *text;  /* an sprintf in the making */
	struct expr *whole; /* if that has had to be split, the one that joins the earlier parts */
	unsigned values;
	int depth;
};

/* A record that is being printed. */
struct record {
	const struct ctype *type;
	bool started;				/* a member has been */
	LIST(const struct ctype) virtual_bases; /* that have been */
};

static struct expr *sprintf_new(struct unit *u, struct range range)
{
	return arena_make(u->arena, struct expr, EXPR_PRINT, TYPE_STRING, .range = range,
			  .text = "sprintf", .format = arena_new(u->arena, struct format));
}

static struct printer printer_start(struct reduction *r, struct range range, int depth)
{
	return (struct printer){ .r = r, .text = sprintf_new(r->u, range), .depth = depth };
}

/* For a part of the text that is one of several alternatives. */
static struct printer printer_branch(const struct printer *p)
{
	struct printer branch = printer_start(p->r, p->text->range, p->depth);

	branch.values = p->values;
	return branch;
}

static void operand_add(struct unit *u, struct expr *text, char conversion, struct expr *value)
{
	format_piece_add(u, text, conversion)->flags =
		strchr("xc", conversion) ? TL_FORMAT_ALTERNATE : 0;
	list_add(u->arena, &text->args, value);
}

static void printer_split(struct printer *p)
{
	if (!p->whole)
		p->whole = sprintf_new(p->r->u, p->text->range);
	operand_add(p->r->u, p->whole, 's', p->text);
	p->text = sprintf_new(p->r->u, p->text->range);
}

static void put_text(struct printer *p, const char *text)
{
	const struct format *format = p->text->format;
	struct format_piece *last =
		format->pieces.count ? format->pieces.items[format->pieces.count - 1] : NULL;

	if (!*text)
		return;
	if (!last || last->conversion)
		last = format_piece_add(p->r->u, p->text, 0);
	last->text = arena_printf(p->r->u->arena, "%s%s", last->text, text);
}

static void put_value(struct printer *p, char conversion, struct expr *value)
{
	if (value->kind == EXPR_INVALID) {
		put_text(p, "?");
		return;
	}
	if (p->text->args.count == MOST_OPERANDS)
		printer_split(p);
	operand_add(p->r->u, p->text, conversion, value);
	p->values++;
}

static struct expr *printer_finish(struct printer *p)
{
	const struct format *format = p->text->format;

	if (p->whole) {
		printer_split(p);
		return p->whole;
	}
	if (p->text->args.count)
		return p->text;
	return expr_string(p->r->u, p->text->range,
			   format->pieces.count ? format->pieces.items[0]->text : "");
}

static struct expr *value_read(struct printer *p, const struct location *location)
{
	return location_read(p->r->u, location_clone(p->r->u, location, p->text->range),
			     p->text->range);
}

static bool holds_characters(const struct ctype *type)
{
	return (type->kind == CTYPE_POINTER || type->kind == CTYPE_ARRAY) &&
	       type->target->is_character;
}

static void put_string(struct printer *p, const struct location *location)
{
	struct expr *address = value_read(p, location);
	struct range range = p->text->range;
	struct unit *u = p->r->u;

	if (address->kind != EXPR_INVALID)
		address = library_call(p->r, range, KNOWN_PRETTY_STRING, address,
				       expr_number(u, range, (int64_t)location->type->count),
				       expr_number(u, range, location->type->space == SPACE_USER),
				       NULL);
	put_value(p, 's', address);
}

static void put_object(struct printer *p, const struct location *location, bool outermost);

static void put_label(struct printer *p, struct record *record, const char *path, const char *name)
{
	put_text(p,
		 arena_printf(p->r->u->arena, "%s.%s%s=", record->started ? ", " : "", path, name));
	record->started = true;
}

static void put_members(struct printer *p, struct record *record, const struct location *location,
			const char *path);

static const char *path_extend(struct printer *p, const char *path, const struct ctype_part *part)
{
	const char *name = ctype_part_name(part);

	return *name ? arena_printf(p->r->u->arena, "%s%s.", path, name) : path;
}

static struct expr *readable_test(struct reduction *r, const struct location *location,
				  struct range range)
{
	return library_call(r, range, KNOWN_READABLE, expr_clone(r->u, location->expr, NULL),
			    expr_number(r->u, range, location->space == SPACE_USER), NULL);
}

/* An object that has not been constructed yet has no vtable. */
static void put_virtual_base(struct printer *p, struct record *record,
			     const struct location *location, const struct ctype_part *part,
			     const char *path)
{
	struct printer known = printer_branch(p), unknown = printer_branch(p);
	struct range range = p->text->range;
	struct unit *u = p->r->u;
	struct expr *steps = expr_new(u, EXPR_SEQUENCE, range), *text;
	bool started = record->started;
	struct location base;

	list_each(seen, &record->virtual_bases)
		if (ctype_same_class(seen, part->type))
			return;
	list_add(u->arena, &record->virtual_bases, part->type);
	base = virtual_base_locate(p->r, location_clone(u, location, range), part, true, range);
	if (!location_found(&base)) {
		put_label(p, record, path, ctype_part_name(part));
		put_text(p, "?");
		return;
	}
	base = location_pin(p->r, steps, base);
	put_members(&known, record, &base, path_extend(p, path, part));
	text = printer_finish(&known);
	if (text->kind == EXPR_STRING && !*text->text)
		return;
	record->started = started;
	put_label(&unknown, record, path, ctype_part_name(part));
	put_text(&unknown, "?");
	p->values = known.values;
	put_value(p, 's',
		  sequence_end(p->r, steps,
			       expr_choice(u, readable_test(p->r, &base, range), text,
					   printer_finish(&unknown))));
}

/* What is inherited stands among the rest, with the `path` of bases if its name needs that. */
static void put_members(struct printer *p, struct record *record, const struct location *location,
			const char *path)
{
	const struct ctype_body *body = ctype_parts(location->type);

	list_each(member, &body->parts) {
		struct location part = location_part(p->r->u, *location, member);

		if (p->values > MOST_VALUES)
			return;
		if (*member->name) {
			put_label(p, record,
				  *path && !ctype_name_reaches(record->type, member) ? path : "",
				  member->name);
			put_object(p, &part, false);
		} else if (ctype_is_record(member->type)) {
			part.type = member->type;
			put_members(p, record, &part, path_extend(p, path, member));
		}
	}
	list_each(other, &body->others)
		if (other->kind == PART_VIRTUAL_BASE)
			put_virtual_base(p, record, location, other, path);
}

static void put_record(struct printer *p, const struct location *location)
{
	put_text(p, "{");
	put_members(p, &(struct record){ .type = location->type }, location, "");
	put_text(p, p->values > MOST_VALUES ? ", ...}" : "}");
}

struct variants {
	struct printer *p;
	const struct location *location;
	bool opened;
};

/* None, Some(1) or Point{.x=1, .y=2}. */
static struct expr *variant_text(const struct ctype_part *variant, void *data)
{
	const struct variants *v = data;
	const struct ctype_body *body = ctype_parts(variant->type);
	struct printer p = printer_branch(v->p);
	struct location fields = location_part(p.r->u, *v->location, variant);
	bool is_tuple = body->parts.count && !strcmp(body->parts.items[0]->name, "__0");

	put_text(&p, variant->name);
	if (!body->parts.count)
		return printer_finish(&p);
	if (!v->opened || p.values > MOST_VALUES || !location_found(&fields)) {
		put_text(&p, is_tuple ? "(...)" : "{...}");
	} else if (is_tuple) {
		list_each(field, &body->parts) {
			struct location part = location_part(p.r->u, fields, field);

			put_text(&p, field == body->parts.items[0] ? "(" : ", ");
			put_object(&p, &part, false);
		}
		put_text(&p, ")");
	} else {
		put_record(&p, &fields);
	}
	v->p->values = p.values;
	return printer_finish(&p);
}

static void put_variant(struct printer *p, const struct location *location, bool opened)
{
	put_value(p, 's',
		  variant_select(p->r, location, p->text->range, variant_text,
				 &(struct variants){ p, location, opened }));
}

static void put_wide(struct printer *p, const struct location *location)
{
	struct range range = p->text->range;
	struct unit *u = p->r->u;
	struct expr *high = location_half(u, location, true, range);
	struct expr *low = location_half(u, location, false, range);

	if (high->kind == EXPR_INVALID || low->kind == EXPR_INVALID)
		put_text(p, "?");
	else
		put_value(p, 's',
			  library_call(p->r, range, KNOWN_PRETTY_WIDE, high, low,
				       expr_number(u, range, location->type->is_signed), NULL));
}

static void put_array(struct printer *p, const struct location *location)
{
	struct location first =
		location_element(p->r->u, *location, expr_number(p->r->u, p->text->range, 0));

	put_text(p, "[");
	if (location->type->count)
		put_object(p, &first, false);
	put_text(p, location->type->count > 1 ? ", ...]" : location->type->count ? "]" : "...]");
}

static void put_scalar(struct printer *p, const struct location *location)
{
	const struct ctype *type = location->type;
	struct expr *value = value_read(p, location);

	if (type->real) {
		put_value(p, 's', real_text(p->r, location, p->text->range));
	} else if (type->kind == CTYPE_ENUM && value->kind != EXPR_INVALID) {
		put_value(p, 's', enumerator_name(p->r, type, value));
	} else if (type->kind == CTYPE_INTEGER && type->size > 1 && !strcmp(type->name, "char") &&
		   value->kind != EXPR_INVALID) {
		put_value(p, 's',
			  library_call(p->r, value->range, KNOWN_PRETTY_CHARACTER, value, NULL));
	} else if (type->is_character && !location->bit_size) {
		put_text(p, "'");
		put_value(p, 'c', value);
		put_text(p, "'");
	} else {
		put_value(p,
			  type->kind == CTYPE_POINTER ? 'p'
			  : type->is_signed	      ? 'd'
						      : 'u',
			  value);
	}
}

static void put_object(struct printer *p, const struct location *location, bool outermost)
{
	bool opened = outermost || p->depth > 1;
	struct range range = p->text->range;

	if (location->type && !strcmp(location->type->name, "()"))
		put_text(p, "()");
	else if (!location_found(location))
		put_text(p, "?");
	else if (ctype_is_alias(location->type) || points_to_string_object(location->type))
		put_value(p, 's',
			  pretty_print(p->r, location_clone(p->r->u, location, range), p->depth,
				       range));
	else if (holds_characters(location->type))
		put_string(p, location);
	else if (is_string_object(location->type))
		put_value(p, 's',
			  string_object_read(p->r, location_clone(p->r->u, location, range), true,
					     range));
	else if (has_variants(location->type))
		put_variant(p, location, opened);
	else if (ctype_is_wide(location->type))
		put_wide(p, location);
	else if (ctype_is_record(location->type) && opened)
		put_record(p, location);
	else if (location->type->kind == CTYPE_ARRAY && opened)
		put_array(p, location);
	else if (ctype_is_record(location->type) || location->type->kind == CTYPE_ARRAY)
		put_text(p, location->type->kind == CTYPE_ARRAY ? "[...]" : "{...}");
	else
		put_scalar(p, location);
}

/* Whether printing it means printing what it points to. */
static bool leads_on(const struct ctype *type)
{
	return ctype_is_alias(type) || points_to_string_object(type) ||
	       (type->kind == CTYPE_POINTER && !holds_characters(type) &&
		ctype_complete(type->target)->size);
}

static struct expr *object_text(struct reduction *r, const struct location *location, int depth,
				struct range range)
{
	struct printer p = printer_start(r, range, depth);

	put_object(&p, location, true);
	return printer_finish(&p);
}

/* One bad pointer among a function's parameters should not lose the others. */
static struct expr *target_text(struct reduction *r, const struct location *location, int depth,
				struct range range)
{
	struct printer fallback = printer_start(r, range, depth);
	struct expr *text = object_text(r, location, depth, range);
	struct unit *u = r->u;

	put_value(&fallback, 'p', expr_clone(u, location->expr, NULL));
	return expr_choice(u, readable_test(r, location, range), text, printer_finish(&fallback));
}

/* A function from an address to the text of what is there. */
static struct function *printer_make(struct reduction *r, struct location location, int depth,
				     struct range range)
{
	struct unit *u = r->u;
	struct function *function =
		arena_make(u->arena, struct function, "__pretty", range, TYPE_STRING,
			   .body = stmt_new(u, STMT_RETURN, range));
	struct reduction inside = {
		.u = u, .bind = r->bind, .function = function, .printers = r->printers
	};
	struct variable *address = function_add_parameter(u, function, "address");

	address->type = TYPE_LONG;
	location.expr = expr_variable(u, range, address);
	function->body->expr = target_text(&inside, &location, depth, range);
	return function;
}

/* All printers have one name. */
static void callee_append(struct expr *e, void *code)
{
	if (e->kind == EXPR_CALL)
		g_string_append_printf(code, " %p", (void *)e->function);
}

/*
 * A wildcard's thousand parameters point to a few dozen types, so they share their printers. Each
 * source file has its own copy of a type, so those go by their code.
 */
static struct expr *printer_call(struct reduction *r, struct location location, int depth,
				 struct range range)
{
	struct function *function = printer_make(r, location, depth, range);
	struct expr *call = expr_make(r->u, EXPR_CALL, range, location.expr, NULL);
	g_autoptr(GString) code = g_string_new(NULL);

	expr_print(code, function->body->expr);
	expr_walk(function->body->expr,
		  &(struct visitor){ .after_expr = callee_append, .data = code });
	call->text = function->name;
	call->function = g_hash_table_lookup(r->printers, code->str);
	if (!call->function) {
		call->function = function;
		g_hash_table_insert(r->printers, g_strdup(code->str), function);
		list_add(r->u->arena, &r->u->functions, function);
	}
	return call;
}

struct expr *pretty_print(struct reduction *r, struct location location, int depth,
			  struct range range)
{
	struct expr *steps = expr_new(r->u, EXPR_SEQUENCE, range);

	if (leads_on(location.type)) {
		location = location_follow(r->u, location);
		if (!location_found(&location) ||
		    (location.expr && location.expr->kind == EXPR_INVALID))
			return expr_string(r->u, range, "?");
		if (location.kind == LOCATION_MEMORY && location.space != SPACE_FRAME)
			return printer_call(r, location, depth, range);
	}
	location = location_pin(r, steps, location);
	return sequence_end(r, steps, object_text(r, &location, depth, range));
}

static void put_brief(struct printer *p, const struct location *location)
{
	if (ctype_is_record(location->type) || location->type->kind == CTYPE_ARRAY)
		put_text(p, ctype_is_record(location->type) ? "{...}" : "[...]");
	else if (location->type->real)
		put_scalar(p, location);
	else
		put_value(p, 'x', value_read(p, location));
}

/* A local reference that has not been bound yet should not lose the other variables. */
static void put_brief_alias(struct printer *p, const struct location *location)
{
	struct location target = location_follow(p->r->u, *location);
	struct printer known = printer_branch(p);
	struct range range = p->text->range;

	if (!location_found(&target)) {
		put_text(p, "?");
		return;
	}
	if (target.kind != LOCATION_MEMORY || target.space == SPACE_FRAME) {
		put_brief(p, &target);
		return;
	}
	put_brief(&known, &target);
	put_value(p, 's',
		  expr_choice(p->r->u, readable_test(p->r, &target, range), printer_finish(&known),
			      expr_string(p->r->u, range, "?")));
}

struct expr *pretty_list(struct reduction *r, const struct scope_variables *variables,
			 unsigned roles, int depth, struct range range)
{
	struct printer p = printer_start(r, range, depth);
	const char *separator = "";

	list_each(variable, &variables->list) {
		struct location location;

		if (!(roles & 1U << variable->role) || variable->is_alias ||
		    scope_find(variables, variable->name) != variable)
			continue;
		put_text(&p, arena_printf(r->u->arena, "%s%s=", separator, variable->name));
		separator = " ";
		location = global_resolve(r, variable->location, range);
		if (!location_found(&location))
			put_text(&p, "?");
		else if (depth)
			put_value(&p, 's', pretty_print(r, location, depth, range));
		else if (ctype_is_alias(location.type))
			put_brief_alias(&p, &location);
		else
			put_brief(&p, &location);
	}
	return printer_finish(&p);
}
