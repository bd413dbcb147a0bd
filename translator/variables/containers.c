/* The strings and slices of C++, Rust and Go, which are records to DWARF. */
#include "translator/variables/reduction.h"

#include <string.h>

enum container {
	CONTAINER_STRING,     /* it has a pointer and a length */
	CONTAINER_STD_STRING, /* it depends on the library */
	CONTAINER_SLICE,
};

/* As tapset/values/counted_string.stp numbers them. */
enum std_library {
	LIBRARY_LIBSTDCXX,
	LIBRARY_LIBSTDCXX_OLD,
	LIBRARY_LIBCXX,
};

/* Of package reflect. */
enum {
	GO_KIND_SLICE = 23,
	GO_KIND_STRING = 24,
};

enum {
	MOST_WRAPPERS = 8,
	LIBCXX_TOP_BIT = 0x80,
};

/* These go by name alone, since the units that dwz makes have no language. */
static const struct {
	const char *name;  /* a pattern for its own name */
	const char *scope; /* how its full name starts */
	enum container container;
} containers[] = {
	{ "basic_string<char,*", "std::", CONTAINER_STD_STRING },
	{ "basic_string<char8_t,*", "std::", CONTAINER_STD_STRING },
	{ "basic_string_view<char,*", "std::", CONTAINER_STRING },
	{ "basic_string_view<char8_t,*", "std::", CONTAINER_STRING },
	{ "String", "alloc::string::", CONTAINER_STRING },
	{ "&str", "", CONTAINER_STRING },
	{ "?mut str", "", CONTAINER_STRING },
	{ "?const str", "", CONTAINER_STRING },
	{ "alloc::boxed::Box<str,*", "", CONTAINER_STRING },
	{ "Vec<*", "alloc::vec::", CONTAINER_SLICE },
	{ "&[*", "", CONTAINER_SLICE },
	{ "?mut [*", "", CONTAINER_SLICE },
	{ "?const [*", "", CONTAINER_SLICE },
	{ "alloc::boxed::Box<[*", "", CONTAINER_SLICE },
};

static bool container_is(const struct ctype *type, enum container container)
{
	const struct ctype_body *body = type->body;

	if (type->kind != CTYPE_STRUCT || type->space != SPACE_USER)
		return false;
	if (body->go_kind == GO_KIND_STRING || body->go_kind == GO_KIND_SLICE)
		return container ==
		       (body->go_kind == GO_KIND_STRING ? CONTAINER_STRING : CONTAINER_SLICE);
	/* The full name comes last, since it takes a walk through the unit. */
	for (unsigned i = 0; i < G_N_ELEMENTS(containers); i++)
		if (containers[i].container == container &&
		    g_pattern_match_simple(containers[i].name, body->name) &&
		    g_str_has_prefix(ctype_full_name(type), containers[i].scope))
			return true;
	return false;
}

bool is_string_object(const struct ctype *type)
{
	return container_is(type, CONTAINER_STRING) || container_is(type, CONTAINER_STD_STRING);
}

bool points_to_string_object(const struct ctype *type)
{
	return type->kind == CTYPE_POINTER && is_string_object(type->target);
}

/*
 * A member at any depth, since each release of a library wraps them in its own way. Rust's wrappers
 * have the name of what they wrap, so of records only libc++'s count.
 */
static bool nested_find(const struct ctype *type, const char *const *names, int depth,
			struct ctype_part *out)
{
	const struct ctype_body *body =
		ctype_is_record(type) && depth < MOST_WRAPPERS ? ctype_parts(type) : NULL;

	if (!body)
		return false;
	list_each(part, &body->parts) {
		if (g_strv_contains(names, part->name) &&
		    (!ctype_is_record(part->type) || g_str_has_prefix(part->name, "__"))) {
			*out = *part;
			return true;
		}
		if (nested_find(part->type, names, depth + 1, out)) {
			out->bit_offset += part->bit_offset;
			return true;
		}
	}
	return false;
}

static struct location nested_locate(struct unit *u, const struct location *whole,
				     const char *const *names, struct range range)
{
	struct ctype_part part;

	if (!location_found(whole))
		return *whole;
	if (!nested_find(whole->type, names, 0, &part))
		return location_invalid(u, "the DWARF does not give the layout of %s",
					whole->type->name);
	return location_part(u, location_clone(u, whole, range), &part);
}

#define NAMES(...) ((const char *const[]){ __VA_ARGS__, NULL })
#define DATA_NAMES \
	NAMES("str", "array", "data_ptr", "pointer", "_M_p", "_M_str", "__data", "__data_")
#define LENGTH_NAMES NAMES("len", "length", "_M_string_length", "_M_len", "__size", "__size_")

struct span {
	struct expr *data, *length;
};

static struct expr *nested_read(struct unit *u, const struct location *whole,
				const char *const *names, struct range range)
{
	return location_read(u, nested_locate(u, whole, names, range), range);
}

static struct span span_read(struct unit *u, const struct location *whole, struct range range)
{
	return (struct span){ nested_read(u, whole, DATA_NAMES, range),
			      nested_read(u, whole, LENGTH_NAMES, range) };
}

static struct expr *span_failure(struct span span)
{
	return span.data->kind == EXPR_INVALID	   ? span.data
	       : span.length->kind == EXPR_INVALID ? span.length
						   : NULL;
}

static struct expr *span_text(struct reduction *r, struct span span, bool quoted)
{
	if (span_failure(span))
		return span_failure(span);
	return library_call(r, span.data->range,
			    quoted ? KNOWN_PRETTY_COUNTED : KNOWN_USER_STRING_COUNTED, span.data,
			    span.length, NULL);
}

/*
 * A short string is inside the object. Before release 15, the flag for that was the lowest bit of
 * the short length, or its highest where the characters come first.
 */
static struct expr *libcxx_text(struct reduction *r, const struct location *whole, bool quoted,
				struct range range)
{
	struct unit *u = r->u;
	struct location far = nested_locate(u, whole, NAMES("__l"), range);
	struct location near = nested_locate(u, whole, NAMES("__s"), range);
	struct span inside = span_read(u, &near, range), outside = span_read(u, &far, range);
	struct ctype_part part;
	struct expr *is_long;

	if (span_failure(inside) || span_failure(outside))
		return span_failure(inside) ? span_failure(inside) : span_failure(outside);
	if (nested_find(near.type, NAMES("__is_long_"), 0, &part)) {
		is_long = nested_read(u, &near, NAMES("__is_long_"), range);
	} else {
		bool is_first = nested_find(near.type, LENGTH_NAMES, 0, &part) && !part.bit_offset;

		is_long = expr_with(u, OP_BIT_AND, expr_clone(u, inside.length, NULL),
				    is_first ? 1 : LIBCXX_TOP_BIT);
		inside.length = expr_with(u, OP_SHIFT_RIGHT, inside.length, is_first);
	}
	return expr_choice(u, is_long, span_text(r, outside, quoted), span_text(r, inside, quoted));
}

/*
 * clang leaves the definition to the library's own DWARF, and the old ABI keeps the length outside
 * the object. The namespace tells the ABI, which fixes the layout.
 */
static struct expr *fixed_text(struct reduction *r, const struct location *whole, bool quoted,
			       struct range range)
{
	static const char *const scopes[] = { [LIBRARY_LIBSTDCXX] = "std::__cxx11::basic_string<",
					      [LIBRARY_LIBSTDCXX_OLD] = "std::basic_string<",
					      [LIBRARY_LIBCXX] = "std::__1::basic_string<" };
	const char *name = ctype_full_name(whole->type);
	struct unit *u = r->u;
	struct expr *address =
		location_read(u, location_address(u, location_clone(u, whole, range)), range);

	if (address->kind == EXPR_INVALID)
		return address;
	for (unsigned i = 0; i < G_N_ELEMENTS(scopes); i++)
		if (g_str_has_prefix(name, scopes[i]) &&
		    g_pattern_match_simple("*,std::*allocator<char>>", name) &&
		    !strstr(name, "pmr::"))
			return library_call(r, range,
					    quoted ? KNOWN_PRETTY_STD_STRING
						   : KNOWN_STD_STRING_LAID_OUT,
					    address, expr_number(u, range, i),
					    expr_number(u, range, whole->type->body->word), NULL);
	return expr_invalid(
		u, range, "the DWARF does not give the layout of %s; build with -fstandalone-debug",
		name);
}

static struct expr *object_text(struct reduction *r, const struct location *whole, bool quoted,
				struct range range)
{
	struct ctype_part part;

	if (container_is(whole->type, CONTAINER_STRING) ||
	    (nested_find(whole->type, NAMES("_M_p"), 0, &part) &&
	     nested_find(whole->type, LENGTH_NAMES, 0, &part)))
		return span_text(r, span_read(r->u, whole, range), quoted);
	if (nested_find(whole->type, NAMES("__l"), 0, &part))
		return libcxx_text(r, whole, quoted, range);
	return fixed_text(r, whole, quoted, range);
}

struct expr *string_object_read(struct reduction *r, struct location whole, bool quoted,
				struct range range)
{
	struct expr *steps = expr_new(r->u, EXPR_SEQUENCE, range), *text;

	whole = location_pin(r, steps, whole);
	text = sequence_end(r, steps, object_text(r, &whole, quoted, range));
	text->ctype = quoted ? NULL : whole.type;
	return text;
}

bool takes_string_object(const struct expr *e)
{
	return e->kind == EXPR_CALL && e->args.count && e->function &&
	       range_is_trusted(e->function->range) &&
	       (g_str_has_prefix(e->text, known_name(KNOWN_USER_STRING)) ||
		function_is(e->function, KNOWN_STD_STRING));
}

struct expr *string_call_reduce(struct reduction *r, struct expr *call)
{
	struct expr *argument = call->args.items[0];
	const struct ctype *type = flow_peek(r, argument);
	struct location pointer;

	if (!type || (!is_string_object(type) && !points_to_string_object(type)))
		return NULL;
	if (!function_is(call->function, KNOWN_STD_STRING) &&
	    (!function_is(call->function, KNOWN_USER_STRING) || call->args.count > 1))
		return expr_invalid(r->u, argument->range,
				    "%s is not a string of C's; give it alone to user_string(), or "
				    "print it with $",
				    type->name);
	if (is_string_object(type))
		return argument;
	pointer = locate(r, argument);
	if (!location_found(&pointer))
		return pointer.failure ? location_read(r->u, pointer, call->range) : NULL;
	return string_object_read(r, location_follow(r->u, pointer), false, call->range);
}

bool is_slice(const struct ctype *type)
{
	return container_is(type, CONTAINER_SLICE) || container_is(type, CONTAINER_STRING);
}

bool borrows_elements(const struct ctype *type)
{
	return type->kind == CTYPE_POINTER &&
	       (*type->name == '&' || g_str_has_prefix(type->name, "alloc::boxed::Box<")) &&
	       !g_str_has_suffix(type->name, "*") &&
	       (type->target->kind == CTYPE_ARRAY || is_slice(type->target));
}

struct location slice_element(struct reduction *r, struct location slice, struct expr *index)
{
	const struct ctype_body *body = ctype_parts(slice.type);
	struct range range = index->range;
	struct unit *u = r->u;
	struct expr *steps = expr_new(u, EXPR_SEQUENCE, range);
	struct location pointer, element;
	struct span span;

	slice = location_pin(r, steps, slice);
	span = span_read(u, &slice, range);
	if (span_failure(span))
		return location_invalid(u, "%s", span_failure(span)->text);
	/* A Vec's own pointer is to bytes. */
	pointer = location_value(g_str_has_prefix(body->name, "Vec<") && body->argument
					 ? ctype_pointer(u, body->argument)
					 : span.data->ctype,
				 span.data);
	element = location_element(
		u, pointer, library_call(r, range, KNOWN_INDEX_CHECK, index, span.length, NULL));
	if (location_found(&element))
		element.expr = sequence_end(r, steps, element.expr);
	return element;
}
