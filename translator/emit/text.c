/* Lines, literals and identifiers of the generated C. */
#include "translator/emit/emit.h"
#include "translator/place/plan.h"

#include <inttypes.h>

enum {
	DEEPEST_INDENT = 16
};

void line(struct printer *p, const char *format, ...)
{
	va_list args;

	for (int i = 0; i < MIN(p->indent, DEEPEST_INDENT); i++)
		g_string_append_c(p->out, '\t');
	va_start(args, format);
	g_string_append_vprintf(p->out, format, args);
	va_end(args);
	g_string_append_c(p->out, '\n');
}

void line_open(struct printer *p, const char *head)
{
	line(p, "%s%s{", head, *head ? " " : "");
	p->indent++;
}

void line_close(struct printer *p)
{
	p->indent--;
	line(p, "}");
}

void line_from_script(struct printer *p, struct range range)
{
	if (!range.source)
		return;

	unsigned number = range_position(p->u, range).line;

	if (range.source != p->line.source || number != range_position(p->u, p->line).line)
		put(p, "#line %u %s\n", number, c_string(p, range.source->path));
	p->line = range;
}

void line_resume(struct printer *p)
{
	for (; p->counted < p->out->len; p->counted++)
		p->lines += p->out->str[p->counted] == '\n';
	put(p, "#line %zu \"kernel.c\"\n", p->lines + 2);
	p->line = (struct range){ 0 };
}

void c_escape(GString *out, const char *text)
{
	for (const unsigned char *at = (const unsigned char *)text; *at; at++) {
		/* Question marks could make a trigraph. */
		if (*at == '"' || *at == '\\' || *at == '?')
			g_string_append_c(g_string_append_c(out, '\\'), (char)*at);
		else if (*at == '\n')
			g_string_append(out, "\\n");
		else if (g_ascii_isprint(*at))
			g_string_append_c(out, (char)*at);
		else
			g_string_append_printf(out, "\\%03o", *at);
	}
}

const char *c_string(struct printer *p, const char *text)
{
	g_autoptr(GString) quoted = g_string_new("\"");

	c_escape(quoted, text);
	return c_text(p, "%s\"", quoted->str);
}

const char *c_number(struct printer *p, int64_t number)
{
	return number == INT64_MIN ? "TL_S64_MIN" : c_text(p, "%" PRId64 "LL", number);
}

#define KIND_TYPE(word, type) [TL_KIND_##word] = #type,

const char *c_type(enum tl_kind kind)
{
	static const char *const types[] = { "void",
					     TL_KINDS(KIND_TYPE)[TL_KIND_walk] = "struct tl_walk" };

	return types[kind];
}

static const char *identifier(struct printer *p, const char *prefix, unsigned number,
			      const char *name)
{
	return g_strcanon(c_text(p, "%s%u_%s", prefix, number, name),
			  G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS, '_');
}

const char *c_slot(struct printer *p, const struct ir_slot *slot)
{
	return slot->name ? identifier(p, "l", slot->number, slot->name)
			  : c_text(p, "t%u", slot->number);
}

static const char *c_field(struct printer *p, const struct tl_field *field)
{
	return c_text(p, "(struct tl_field){ %d, %d, %#x, '%c' }", field->width, field->precision,
		      field->flags, field->conversion);
}

const char *c_value(struct printer *p, struct ir_value v)
{
	if (v.origin == IR_SLOT)
		return c_slot(p, v.slot);
	if (v.origin == IR_ARGUMENT)
		return c_text(p, "arg%" PRId64, v.number);
	if (v.origin == IR_PROBE)
		return "(s64)probe->number";
	if (v.origin == IR_SITE_TEXT)
		return c_text(p, "probe->texts[%" PRId64 "]", v.number);
	if (v.kind == TL_KIND_number)
		return c_number(p, v.number);
	if (v.kind == TL_KIND_string)
		return c_text(p, "TL_STR(%s)", c_string(p, v.text));
	if (v.kind == TL_KIND_field)
		return c_field(p, v.data->bytes);
	return v.kind == TL_KIND_regex ? c_text(p, "regex%u", v.data->number)
				       : "(struct tl_name){ 0 }";
}

const char *c_store(struct printer *p, const struct variable *global)
{
	return identifier(p, "g", global->plan->number, global->name);
}

const char *c_description(struct printer *p, const struct variable *global)
{
	return identifier(p, "about", global->plan->number, global->name);
}

const char *c_function(struct printer *p, const struct ir_routine *function)
{
	return identifier(p, "fn", function->number, function->name);
}
