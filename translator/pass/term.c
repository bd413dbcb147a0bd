#include "translator/pass/term.h"
#include "translator/ctype/ctype.h"

struct term *term_new(struct unit *u, enum type type, struct range reason)
{
	return arena_make(u->arena, struct term, .type = type, .reason = reason);
}

struct term *term_root(struct term *term)
{
	while (term->parent) {
		if (term->parent->parent)
			term->parent = term->parent->parent;
		term = term->parent;
	}
	return term;
}

static const char *type_phrase(enum type type)
{
	return type == TYPE_STRING ? "a string" : type == TYPE_STAT ? "a statistic" : "a number";
}

static const char *expr_phrase(struct unit *u, const struct expr *e)
{
	if (e->kind == EXPR_CALL)
		return arena_printf(u->arena, "the result of '%s'", e->text);
	if (e->kind != EXPR_VARIABLE || e->variable->is_synthetic)
		return "this";
	return arena_printf(u->arena, "%s'%s'", e->args.count ? "an element of " : "", e->text);
}

static bool reason_is_elsewhere(const struct expr *e, const struct term *term)
{
	struct range at = term->reason;

	return at.source && (at.source != e->range.source || at.begin != e->range.begin);
}

static void reason_note(struct unit *u, const struct term *term, const char *subject)
{
	diag_note(u, term->reason, "%s is %s because of this", subject, type_phrase(term->type));
}

/* C's strings are addresses in a script. */
static const char *text_hint(const struct term *number, const struct term *string)
{
	const struct ctype *type = number->ctype;

	if (string->type != TYPE_STRING || !type ||
	    (type->kind != CTYPE_POINTER && type->kind != CTYPE_ARRAY) ||
	    !type->target->is_character)
		return NULL;
	if (type->target->space == SPACE_USER)
		return "; user_string() reads the text at that address";
	if (type->kind == CTYPE_ARRAY)
		return "; kernel_string() reads the text at that address";
	return "; kernel_string() reads the text at that address, or user_string() if it is a program's";
}

static void conflict_report(struct unit *u, const struct expr *e, const struct term *found,
			    const struct term *wanted, const char *role, const char *name)
{
	g_autoptr(GString) other = g_string_new(role);
	const char *subject = expr_phrase(u, e);
	bool inferred = reason_is_elsewhere(e, wanted);

	if (name)
		g_string_replace(other, "#", name, 1);
	diag_error(u, e->range, "%s is %s, but %s %s %s%s", subject, type_phrase(found->type),
		   other->str, inferred ? "is" : "must be", type_phrase(wanted->type),
		   text_hint(found, wanted) ?: text_hint(wanted, found) ?: "");
	if ((e->kind == EXPR_VARIABLE || e->kind == EXPR_CALL) && reason_is_elsewhere(e, found))
		reason_note(u, found, subject);
	if (inferred)
		reason_note(u, wanted, other->str);
}

void term_unify(struct unit *u, const struct expr *e, struct term *found, struct term *wanted,
		const char *role, const char *name)
{
	found = term_root(found);
	wanted = term_root(wanted);
	if (found == wanted)
		return;
	if (!found->type)
		found->parent = wanted;
	else if (!wanted->type)
		wanted->parent = found;
	else if (found->type != wanted->type)
		conflict_report(u, e, found, wanted, role, name);
}
