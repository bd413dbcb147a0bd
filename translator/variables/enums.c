/* The names of an enum's values, and which variant a Rust enum holds. */
#include "translator/variables/reduction.h"

#include <string.h>

struct choice {
	int64_t value;
	struct expr *result;
};

struct expr *expr_choice(struct unit *u, struct expr *test, struct expr *yes, struct expr *no)
{
	return expr_make(u, EXPR_TERNARY, yes->range, test, yes, no, NULL);
}

/* A binary search, so that a long enum does not nest deeply. */
static struct expr *choices_search(struct unit *u, const struct choice *choices, unsigned count,
				   const struct expr *value, const struct expr *otherwise)
{
	struct expr *test;

	if (!count || (count == 1 && !otherwise))
		return count ? choices->result : expr_clone(u, otherwise, NULL);
	test = expr_binary(u, count == 1 ? OP_EQUAL : OP_LESS, expr_clone(u, value, NULL),
			   expr_number(u, value->range, choices[count / 2].value));
	if (count == 1)
		return expr_choice(u, test, choices->result, expr_clone(u, otherwise, NULL));
	return expr_choice(
		u, test, choices_search(u, choices, count / 2, value, otherwise),
		choices_search(u, choices + count / 2, count - count / 2, value, otherwise));
}

static int choice_compare(const void *a, const void *b)
{
	int64_t x = ((const struct choice *)a)->value, y = ((const struct choice *)b)->value;

	return (x > y) - (x < y);
}

/* `value` is cheap to repeat. With no `otherwise`, it must be among the choices. */
static struct expr *choices_select(struct unit *u, GArray *choices, const struct expr *value,
				   const struct expr *otherwise)
{
	/* The sort is stable, and of several choices for one value the first is kept. */
	g_array_sort(choices, choice_compare);
	for (unsigned i = choices->len; i > 1; i--)
		if (!choice_compare(&g_array_index(choices, struct choice, i - 2),
				    &g_array_index(choices, struct choice, i - 1)))
			g_array_remove_index(choices, i - 1);
	return choices_search(u, (struct choice *)choices->data, choices->len, value, otherwise);
}

static GArray *choices_create(void)
{
	return g_array_new(false, false, sizeof(struct choice));
}

static void choice_add(GArray *choices, int64_t value, struct expr *result)
{
	struct choice choice = { value, result };

	g_array_append_val(choices, choice);
}

struct expr *enumerator_name(struct reduction *r, const struct ctype *type, struct expr *value)
{
	const struct ctype_body *body = ctype_parts(type);
	struct expr *steps = expr_new(r->u, EXPR_SEQUENCE, value->range), *name;
	g_autoptr(GArray) names = choices_create();

	list_each(enumerator, &body->parts)
		choice_add(names, enumerator->value,
			   expr_string(r->u, value->range, enumerator->name));
	value = temporary_add(r, steps, value);
	name = choices_select(r->u, names, value, expr_string(r->u, value->range, ""));
	return sequence_end(r, steps,
			    library_call(r, value->range, KNOWN_NAME_OR_NUMBER, name, value, NULL));
}

bool has_variants(const struct ctype *type)
{
	return ctype_is_record(type) && ctype_parts(type)->has_variants;
}

/* Whether any value has the type. None has Infallible, so a Result of that is always Ok. */
static bool is_inhabited(const struct ctype *type)
{
	const struct ctype_body *body = ctype_is_record(type) ? ctype_parts(type) : NULL;

	if (type->kind == CTYPE_ENUM)
		return ctype_parts(type)->parts.count;
	if (!body)
		return strcmp(type->name, "!") != 0;
	list_each(variant, &body->others)
		if (is_inhabited(variant->type))
			return true;
	list_each(part, &body->parts)
		if (type->kind == CTYPE_STRUCT && !is_inhabited(part->type))
			return false;
	return !body->has_variants;
}

/* The variant that any other discriminant stands for. False if the DWARF leaves several. */
static bool default_find(const struct ctype_body *body, int *index)
{
	*index = body->others.count;
	for (int i = 0; i < body->others.count; i++) {
		if (!body->others.items[i]->is_default ||
		    !is_inhabited(body->others.items[i]->type))
			continue;
		if (*index != body->others.count)
			return false;
		*index = i;
	}
	return true;
}

/* The position of the active variant, or their count if the object holds garbage. */
static struct expr *variant_index(struct reduction *r, const struct location *whole,
				  struct range range)
{
	const struct ctype_body *body = ctype_parts(whole->type);
	struct unit *u = r->u;
	struct expr *steps = expr_new(u, EXPR_SEQUENCE, range), *low, *high = NULL, *index;
	g_autoptr(GArray) choices = choices_create();
	struct location discriminant;
	int otherwise;

	if (!default_find(body, &otherwise))
		return expr_invalid(u, range, "the DWARF of %s does not tell its variants apart",
				    whole->type->name);
	if (!body->discriminant)
		return expr_number(u, range, otherwise);
	discriminant = location_part(u, location_clone(u, whole, range), body->discriminant);
	if (ctype_is_wide(body->discriminant->type)) {
		high = location_half(u, &discriminant, true, range);
		low = location_half(u, &discriminant, false, range);
	} else {
		low = location_read(u, discriminant, range);
	}
	if (low->kind == EXPR_INVALID || (high && high->kind == EXPR_INVALID))
		return expr_invalid(u, range, "which variant this %s holds is not known: %s",
				    whole->type->name,
				    (low->kind == EXPR_INVALID ? low : high)->text);
	for (int i = 0; i < body->others.count; i++) {
		const struct ctype_part *variant = body->others.items[i];

		index = expr_number(u, range, i);
		if (high)
			index = expr_choice(u,
					    expr_binary(u, OP_EQUAL, expr_clone(u, high, NULL),
							expr_number(u, range, variant->high)),
					    index, expr_number(u, range, otherwise));
		if (!variant->is_default)
			choice_add(choices, variant->value, index);
	}
	low = temporary_add(r, steps, low);
	return sequence_end(r, steps,
			    choices_select(u, choices, low, expr_number(u, range, otherwise)));
}

struct expr *variant_select(struct reduction *r, const struct location *whole, struct range range,
			    struct expr *(*text)(const struct ctype_part *variant, void *data),
			    void *data)
{
	const struct ctype_body *body = ctype_parts(whole->type);
	struct expr *steps = expr_new(r->u, EXPR_SEQUENCE, range);
	struct expr *index = variant_index(r, whole, range);
	g_autoptr(GArray) choices = choices_create();

	if (index->kind == EXPR_INVALID)
		return index;
	list_each(variant, &body->others)
		choice_add(choices, choices->len,
			   text ? text(variant, data) : expr_string(r->u, range, variant->name));
	choice_add(choices, choices->len, expr_string(r->u, range, "?"));
	index = temporary_add(r, steps, index);
	return sequence_end(r, steps, choices_select(r->u, choices, index, NULL));
}

struct expr *variant_name(struct reduction *r, struct location whole, struct range range)
{
	struct expr *steps = expr_new(r->u, EXPR_SEQUENCE, range);

	whole = location_pin(r, steps, whole);
	return sequence_end(r, steps, variant_select(r, &whole, range, NULL, NULL));
}

static struct expr *check_prepend(struct reduction *r, const struct expr *check, struct expr *e)
{
	return expr_make(r->u, EXPR_SEQUENCE, check->range, expr_clone(r->u, check, NULL), e, NULL);
}

struct location variant_enter(struct reduction *r, struct location whole,
			      const struct ctype_part *variant, struct range range)
{
	const struct ctype_body *body = ctype_parts(whole.type);
	struct unit *u = r->u;
	struct expr *check = expr_new(u, EXPR_SEQUENCE, range), *index;
	int wanted = 0;

	whole = location_pin(r, check, whole);
	whole = location_clone(u, &whole, range);
	index = variant_index(r, &whole, range);
	if (index->kind == EXPR_INVALID)
		return location_invalid(u, "%s", index->text);
	while (body->others.items[wanted] != variant)
		wanted++;
	check = sequence_end(
		r, check,
		library_call(r, range, KNOWN_VARIANT_CHECK,
			     expr_binary(u, OP_EQUAL, index, expr_number(u, range, wanted)),
			     expr_string(u, range, whole.type->name),
			     expr_string(u, range, variant->name), NULL));
	if (whole.expr)
		whole.expr = check_prepend(r, check, whole.expr);
	list_each(piece, &whole.pieces)
		if (piece->expr)
			piece->expr = check_prepend(r, check, piece->expr);
	return location_part(u, whole, variant);
}
