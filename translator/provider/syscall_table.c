#include "translator/provider/syscall_table.h"

#include <stdlib.h>
#include <string.h>

static const struct {
	const char *name, *type;
	enum argument_shape shape;
} formats[TL_ARGUMENT_FORMATS] = {
	{ "", "", SHAPE_NUMBER },
#define SIMPLE(name, type, shape) { #name, type, SHAPE_##shape },
#define RECORD(name, pattern) { #name, "void*", SHAPE_RECORD },
#define NAMED(name, prefix, mask, values, flags) { #name, "int", SHAPE_NAMED },
#include "abi/syscall_formats.h"
};

_Static_assert(TL_ARGUMENT_FORMATS <= TL_ARGUMENT_NARROW, "a format and its flag share a byte");

const struct syscall_row *syscall_row_find(struct unit *u, const char *name)
{
	for (const struct syscall_row *row = u->arch->kernel->syscalls; row->name; row++)
		if (!strcmp(row->name, name))
			return row;
	return NULL;
}

static enum tl_argument_format format_find(const char *name)
{
	for (int format = 0; format < TL_ARGUMENT_FORMATS; format++)
		if (!strcmp(formats[format].name, name))
			return format;
	g_error("the table of system calls has the unknown format '%s'", name);
}

/* These cut up the text that they are given. */
static struct syscall_argument *argument_parse(struct unit *u, char *text)
{
	struct syscall_argument *argument = arena_new(u->arena, struct syscall_argument);
	char *stem;

	argument->format = format_find(strsep(&text, " "));
	argument->shape = formats[argument->format].shape;
	argument->type = formats[argument->format].type;
	stem = strsep(&text, " ");
	argument->name = strsep(&stem, ":");
	argument->stem = stem ? stem : argument->name;
	while (text)
		list_add(u->arena, &argument->extras, strsep(&text, " "));
	return argument;
}

static void clause_parse(struct unit *u, struct syscall *call, const char *clause)
{
	const char *sources = u->arch->kernel->sources_clause;

	if (g_str_has_prefix(clause, sources))
		call->sources = clause + strlen(sources);
	else if (!strcmp(clause, "hexadecimal"))
		call->result_format = 2;
	else if (!strcmp(clause, "octal"))
		call->result_format = 3;
	else if (!strcmp(clause, "wide"))
		call->is_wide = true;
	else
		list_add(u->arena, &call->assignments, clause);
}

static void arguments_parse(struct unit *u, struct syscall *call, const char *arguments)
{
	char *clauses = arena_strdup(u->arena, arguments), *list = strsep(&clauses, ";");

	if (*list == '=')
		arguments_parse(u, call, syscall_row_find(u, list + 1)->arguments);
	else
		while (list && *list)
			list_add(u->arena, &call->arguments,
				 argument_parse(u, g_strchug(strsep(&list, ","))));
	while (clauses)
		clause_parse(u, call, g_strchug(strsep(&clauses, ";")));
}

const struct syscall *syscall_parse(struct unit *u, const struct syscall_row *row)
{
	struct syscall *call = arena_new(u->arena, struct syscall);
	bool is_renamed = *row->aliases == '=';

	call->row = row;
	call->name = is_renamed ? arena_strndup(u->arena, row->aliases + 1,
						strcspn(row->aliases + 1, " "))
				: row->name;
	call->result_format = 1;
	call->is_wide = g_str_has_suffix(row->name, "64");
	arguments_parse(u, call, row->arguments);
	return call;
}

int64_t syscall_formats(const struct syscall *call, bool is_compat)
{
	unsigned narrow = is_compat && !call->is_wide ? TL_ARGUMENT_NARROW : 0;
	uint64_t bytes = 0;

	for (int i = 0; i < call->arguments.count; i++)
		bytes |= (uint64_t)(call->arguments.items[i]->format | narrow) << 8 * i;
	return (int64_t)bytes;
}

/* Reads "3" or "1[0]". After the last, words go on counting up, and so do registers. */
static const char *source_parse(const char *text, union tl_argument_source *source)
{
	char *end;

	source->index = strtol(text, &end, 10);
	source->word = *end == '[' ? strtol(end + 1, &end, 10) + 1 : 0;
	return end + strspn(end, "] ");
}

int64_t syscall_sources(const struct syscall *call, bool is_compat, const char *sources)
{
	union tl_argument_source source = { 0 };
	uint64_t bytes = 0;

	for (int i = 0; i < call->arguments.count; i++) {
		enum tl_argument_format format = call->arguments.items[i]->format;

		if (sources && *sources)
			sources = source_parse(sources, &source);
		else if (source.word)
			source.word++;
		else if (i)
			source.index += 1 + source.is_pair;
		source.is_signed = is_compat && format == TL_ARGUMENT_l;
		source.is_pair = is_compat && (format == TL_ARGUMENT_q || format == TL_ARGUMENT_xq);
		bytes |= (uint64_t)source.byte << 8 * i;
	}
	return (int64_t)bytes;
}
