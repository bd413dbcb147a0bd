/* A marker's operands are "SIZE@OPERAND", in the assembler's syntax. A signed size is negative. */
#include "translator/program/marker.h"

#include <string.h>

static void argument_add(struct unit *u, const struct marker *marker, struct program *program,
			 const struct debug_access *access, const char *text,
			 struct scope_variables *out)
{
	struct ctype_source types = { .unit = u, .space = program ? SPACE_USER : SPACE_KERNEL };
	const char *digits_end = text + strspn(text, "-0123456789f");
	const char *at =
		*digits_end == '@' && g_ascii_isdigit(text[*text == '-']) ? digits_end : NULL;
	int64_t size = at ? g_ascii_strtoll(text, NULL, 10) : 0;
	struct location location =
		u->arch->code->operand(u, program, access, marker->address, at ? at + 1 : text);
	uint64_t bytes = size < 0 ? -(uint64_t)size : (uint64_t)size;
	struct ctype *type;

	if (!bytes)
		bytes = program && program->is_32_bit ? 4 : 8;
	if (bytes > 8 || bytes & (bytes - 1))
		location = location_invalid(u, OPERAND_REFUSAL, text);
	type = ctype_new(&types, CTYPE_INTEGER, "long", MIN(bytes, 8));
	type->is_signed = size < 0;
	scope_add(u, out, arena_printf(u->arena, "arg%d", out->list.count + 1), ROLE_PARAMETER,
		  type, location);
}

void marker_arguments(struct unit *u, const struct marker *marker, struct program *program,
		      const struct debug_access *access, struct scope_variables *out)
{
	g_autoptr(GString) text = g_string_new(marker->operands);
	g_auto(GStrv) operands = NULL;

	g_string_replace(text, ", ", ",", 0);
	operands = g_strsplit(text->str, " ", -1);
	for (char **operand = operands; *operand; operand++)
		if (**operand)
			argument_add(u, marker, program, access, *operand, out);
	for (int i = 0; i < out->list.count && marker->signature[i]; i++)
		out->list.items[i]->is_text = marker->signature[i] == 'S';
}
