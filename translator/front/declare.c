/* The grammar's actions for declarations and probe points. */
#include "translator/front/nodes.h"
#include "translator/tree/operations.h"
#include "translator/tree/spelling.h"
#include "translator/tree/tree.h"

#include <string.h>

struct points {
	LIST(struct point) list;
};

struct variable *variable_new(struct parser *p, struct range range, const char *name,
			      enum type type)
{
	variable_name_check(p, range, name);
	return arena_make(p->u->arena, struct variable, .name = name, .range = range, .type = type);
}

struct variable *global_initialise(struct parser *p, struct variable *global, struct expr *value)
{
	if (global->wraps)
		diag_error(p->u, value->range, "an array cannot have a first value");
	global->initial = value;
	return global;
}

struct variable *global_size(struct parser *p, struct variable *global, struct range range,
			     int64_t size)
{
	if (size <= 0)
		diag_error(p->u, range, "an array's size is at least 1");
	global->size = size;
	return global;
}

void global_add(struct parser *p, struct variable *global, bool is_private)
{
	global->is_global = true;
	global->is_private = is_private;
	list_add(p->u->arena, &p->file->globals, global);
}

enum type type_named(struct parser *p, struct range range, const char *name)
{
	int type = spelling_find(type_spellings, name);

	if (type == TYPE_LONG || type == TYPE_STRING)
		return type;
	diag_error(p->u, range, "there is no type '%s'; the types are 'long' and 'string'", name);
	return TYPE_UNKNOWN;
}

struct function *parameter_add(struct parser *p, struct function *f, struct variable *parameter)
{
	list_add(p->u->arena, &f->parameters, parameter);
	return f;
}

struct function *function_name(struct function *f, struct range range, const char *name,
			       enum type type, bool is_private, int64_t priority)
{
	f->name = name;
	f->range = range;
	f->type = type;
	f->is_private = is_private;
	f->priority = priority;
	return f;
}

void function_add(struct parser *p, struct function *f, struct stmt *body)
{
	stmt_check(p, body);
	f->body = body;
	list_add(p->u->arena, &p->file->functions, f);
}

void function_add_embedded(struct parser *p, struct function *f, struct range range,
			   const char *code)
{
	f->embedded = code;
	f->embedded_range = range;
	f->c_words = c_words_scan(p->u, code, range, &f->pragmas);
	f->traits = TRAIT_KERNEL | TRAIT_FAILS;
	if (f->c_words & C_WORD_PURE)
		f->traits |= TRAIT_PURE;
	if (f->c_words & C_WORD_STABLE)
		f->traits |= TRAIT_FIXED;
	if (f->c_words & C_WORD_GURU)
		f->traits |= TRAIT_GURU;
	function_add(p, f, NULL);
}

static enum type type_of_kind(enum tl_kind kind)
{
	if (kind == TL_KIND_void || kind == TL_KIND_form)
		return TYPE_UNKNOWN;
	return kind == TL_KIND_number ? TYPE_LONG : TYPE_STRING;
}

static bool signature_matches(const struct function *f, const struct operation *row)
{
	const enum tl_kind *kind = row->parameters;

	list_each(parameter, &f->parameters)
		if (!parameter->type || parameter->type != type_of_kind(*kind++))
			return false;
	return !type_of_kind(*kind) && f->type == type_of_kind(row->result);
}

void function_add_primitive(struct parser *p, struct function *f, struct range range,
			    const char *keyword)
{
	const struct operation *row = primitive_find(f->name);

	if (strcmp(keyword, "@primitive"))
		diag_error(p->u, range, "expected the function's body, found '%s'", keyword);
	else if (!p->file->source->trusted && !p->u->options->guru)
		diag_error(p->u, range, "a primitive needs guru mode; add -g");
	else if (!row)
		diag_error(p->u, f->range, "the runtime has no primitive '%s'; give it a body",
			   f->name);
	else if (!signature_matches(f, row))
		diag_error(
			p->u, f->range,
			"the primitive '%s' has other types; runtime/abi/primitives.def lists them",
			f->name);
	f->primitive = row;
	f->traits = row ? row->traits : 0;
	function_add(p, f, NULL);
}

void embedded_add(struct parser *p, struct range range, const char *code)
{
	list_add(p->u->arena, &p->file->embedded,
		 arena_make(p->u->arena, struct embedded_code, code, range));
}

const char *pattern_join(struct parser *p, struct range range, const char *left, const char *right)
{
	if (strnlen(left, MAX_PATTERN_BYTES) < MAX_PATTERN_BYTES)
		return arena_printf(p->u->arena, "%s%s", left, right);
	if (!p->abandoned)
		diag_error(p->u, range, "a pattern has at most %d characters", MAX_PATTERN_BYTES);
	p->abandoned = true;
	return left;
}

struct points *points_new(struct parser *p, struct range range, const char *name,
			  struct expr *parameter)
{
	struct arena *arena = p->u->arena;
	struct point *point = arena_make(arena, struct point, .range = range);
	struct points *points = arena_new(arena, struct points);

	list_add(arena, &point->components,
		 arena_make(arena, struct component, name, parameter, range));
	list_add(arena, &points->list, point);
	return points;
}

struct points *points_append(struct parser *p, struct points *points, const struct points *more)
{
	list_each(point, &more->list)
		list_add(p->u->arena, &points->list, point);
	return points;
}

/* Points share their conditions, which is safe since a probe gets a copy. */
static struct expr *conditions_join(struct parser *p, struct expr *first, struct expr *second)
{
	if (!first || !second)
		return first ? first : second;

	struct expr *both = expr_binary(p->u, OP_AND, first, second);

	return expr_check(p, both) ? both : NULL;
}

static struct point *point_join(struct parser *p, struct range range, const struct point *head,
				const struct point *tail)
{
	struct point *point = arena_new(p->u->arena, struct point);

	list_each(component, &head->components)
		list_add(p->u->arena, &point->components, component);
	list_each(component, &tail->components)
		list_add(p->u->arena, &point->components, component);
	point->optional = head->optional || tail->optional;
	point->sufficient = head->sufficient || tail->sufficient;
	point->condition = conditions_join(p, head->condition, tail->condition);
	point->range = range;
	return point;
}

struct points *points_multiply(struct parser *p, struct range range, const struct points *heads,
			       const struct points *tails)
{
	struct points *points = arena_new(p->u->arena, struct points);

	if ((int64_t)heads->list.count * tails->list.count > MAX_BRACE_POINTS) {
		diag_error(p->u, range, "these braces stand for more than %d probe points",
			   MAX_BRACE_POINTS);
		return NULL;
	}
	list_each(head, &heads->list) {
		list_each(tail, &tails->list) {
			if (head->components.count + tail->components.count >
			    MAX_POINT_COMPONENTS) {
				diag_error(p->u, range, "a probe point has at most %d components",
					   MAX_POINT_COMPONENTS);
				return NULL;
			}
			list_add(p->u->arena, &points->list, point_join(p, range, head, tail));
		}
	}
	return points;
}

struct points *points_mark(struct points *points, bool sufficient)
{
	list_each(point, &points->list) {
		point->optional = true;
		point->sufficient |= sufficient;
	}
	return points;
}

struct points *points_condition(struct parser *p, struct points *points, struct expr *condition)
{
	if (!expr_check(p, condition))
		return points;
	list_each(point, &points->list)
		point->condition = conditions_join(p, point->condition, condition);
	return points;
}

static void declaration_fill(struct parser *p, struct probe_decl *decl, struct range range,
			     const struct points *points, struct stmt *body)
{
	list_each(point, &points->list)
		list_add(p->u->arena, &decl->points, point);
	stmt_check(p, body);
	decl->body = body;
	decl->range = range;
}

void probe_add(struct parser *p, struct range range, const struct points *points, struct stmt *body)
{
	struct probe_decl *probe = arena_new(p->u->arena, struct probe_decl);

	declaration_fill(p, probe, range, points, body);
	list_add(p->u->arena, &p->file->probes, probe);
}

struct probe_decl *alias_name(struct parser *p, struct probe_decl *alias,
			      const struct points *names)
{
	if (!alias)
		alias = arena_new(p->u->arena, struct probe_decl);
	list_each(name, &names->list) {
		list_each(component, &name->components)
			if (strchr(component->name, '*'))
				diag_error(p->u, component->range,
					   "an alias's name cannot hold '*'");
		if (name->optional || name->condition)
			diag_error(p->u, name->range,
				   "'?', '!' and 'if' go after the '=', on the points of an alias");
		list_add(p->u->arena, &alias->names, name);
	}
	return alias;
}

void alias_add(struct parser *p, struct range range, struct probe_decl *alias,
	       const struct points *points, struct stmt *prologue, struct stmt *epilogue)
{
	declaration_fill(p, alias, range, points, prologue);
	stmt_check(p, epilogue);
	alias->epilogue = epilogue;
	list_add(p->u->arena, &p->file->aliases, alias);
}
