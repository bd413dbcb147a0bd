/*
 * The aliases syscall.NAME and syscall.NAME.return, written from the table as they are needed.
 * `name` and `argstr` have the same text on the same line in all of them, so a wildcard's sites
 * can share one handler.
 */
#include "translator/provider/provider.h"
#include "translator/provider/syscall_table.h"
#include "translator/tree/use.h"

#include <string.h>

struct writing {
	struct unit *u;
	GString *text;
	bool returns;
	bool loses_memory; /* by its return, as an exec does */
};

/* Whether the script has a global of this name, and gives it values of its own. */
static bool script_owns(const struct unit *u, const char *name)
{
	const struct file *script = u->files.count ? u->files.items[0] : &(struct file){ 0 };
	bool found = false;

	list_each(global, &script->globals) {
		if (strcmp(global->name, name) != 0)
			continue;
		found = global->initial || global->size || global->wraps;
		list_each(probe, &script->probes)
			found |= stmt_writes(probe->body, EXPR_VARIABLE, name);
		list_each(alias, &script->aliases)
			found |= stmt_writes(alias->body, EXPR_VARIABLE, name);
		list_each(function, &script->functions)
			found |= stmt_writes(function->body, EXPR_VARIABLE, name);
	}
	return found;
}

/* Between them the calls take most short words, so `global start, count` has to win. */
static void assignment_write(struct writing *w, const char *name, const char *value)
{
	if (!script_owns(w->u, name))
		g_string_append_printf(w->text, "\t%s = %s\n", name, value);
}

/* Scripts do not expect the arguments in a return probe, so there their locals win too. */
static void variable_write(struct writing *w, const char *name, const char *value)
{
	if (w->returns && !script_owns(w->u, name))
		g_string_append_printf(w->text, "\tif (!@probewrite(%s))", name);
	assignment_write(w, name, value);
}

static const char *memory_read(const struct writing *w, const char *value)
{
	return w->returns && w->loses_memory ? arena_printf(w->u->arena, "@entry(%s)", value)
					     : value;
}

/* The end of a variable's name says which form of the argument it has. */
static void form_write(struct writing *w, const struct syscall_argument *argument, int index,
		       const char *stem, const char *suffix)
{
	struct arena *arena = w->u->arena;
	const char *name = arena_printf(arena, "%s%s", stem, suffix);
	bool is_text = g_str_has_suffix(name, "str") || g_str_has_suffix(name, "_name") ||
		       (argument->shape == SHAPE_STRING && !*suffix && stem == argument->stem) ||
		       (argument->format == TL_ARGUMENT_bytes && !strcmp(name, "buf")) ||
		       (argument->format == TL_ARGUMENT_argv && !strcmp(name, "args"));

	if (g_str_has_suffix(name, "_unquoted"))
		variable_write(w, name,
			       memory_read(w, arena_printf(arena, "__syscall_string($%s)",
							   argument->name)));
	else if (is_text)
		variable_write(
			w, name,
			memory_read(w, arena_printf(arena, "__syscall_argument_text(%d)", index)));
	else
		variable_write(w, name, arena_printf(arena, "$%s", argument->name));
}

static void address_write(struct writing *w, const char *address, const char *length)
{
	static const char *const parts[] = { "af", "ip", "ip_port", "ipv6_flowinfo",
					     "ipv6_scope_id" };
	struct arena *arena = w->u->arena;

	for (unsigned i = 0; i < G_N_ELEMENTS(parts); i++)
		variable_write(w, arena_printf(arena, "uaddr_%s", parts[i]),
			       arena_printf(arena, "$%s ? __argument_text(%u, $%s, $%s) : \"\"",
					    address, TL_ARGUMENT_sockaddr_af + i, address, length));
}

static void argument_write(struct writing *w, const struct syscall *call, int index)
{
	static const char *const suffixes[][4] = {
		[SHAPE_NUMBER] = { "" },
		[SHAPE_NAMED] = { "", "_str" },
		[SHAPE_POINTER] = { "_uaddr" },
		[SHAPE_STRING] = { "", "_unquoted", "_uaddr" },
		[SHAPE_RECORD] = { "_uaddr", "_str" },
	};
	const struct syscall_argument *argument = call->arguments.items[index];

	if (argument->format == TL_ARGUMENT_unused)
		return;
	for (const char *const *suffix = suffixes[argument->shape]; *suffix; suffix++)
		form_write(w, argument, index, argument->stem, *suffix);
	list_each(extra, &argument->extras)
		form_write(w, argument, index, extra, "");
	if (argument->format == TL_ARGUMENT_sockaddr)
		address_write(w, argument->name, call->arguments.items[index + 1]->name);
}

static void body_write(struct writing *w, const struct syscall *call)
{
	assignment_write(w, "name", "__syscall_probe_name()");
	if (w->returns) {
		assignment_write(w, "retval", "$return");
		assignment_write(
			w, "retstr",
			arena_printf(w->u->arena, "return_str(%d, $return)", call->result_format));
	}
	variable_write(w, "argstr", memory_read(w, "__syscall_argstr()"));
	variable_write(w, "syscall_nr", "$syscall_nr");
	for (int i = 0; i < call->arguments.count; i++)
		argument_write(w, call, i);
	list_each(assignment, &call->assignments) {
		size_t length = strcspn(assignment, " ");

		variable_write(w, arena_strndup(w->u->arena, assignment, length),
			       assignment + length + strlen(" = "));
	}
}

/* Each of the row's names, between spaces. One that is only for 32-bit calls follows a ^. */
static const char *row_names(struct unit *u, const struct syscall_row *row)
{
	if (*row->aliases == '-')
		return "";
	return arena_printf(u->arena, " %s %s ", row->aliases + (*row->aliases == '='), row->name);
}

static void aliases_list(struct unit *u, void (*each)(const char *name, void *data), void *data)
{
	for (const struct syscall_row *row = u->arch->kernel->syscalls; row->name; row++) {
		g_auto(GStrv) names = g_strsplit_set(row_names(u, row), " ^", -1);

		for (char **name = names; *name; name++)
			if (**name)
				each(*name, data);
	}
}

static void aliases_write(struct unit *u, const char *root, const char *name, bool returns,
			  void (*each)(const char *text, void *data), void *data)
{
	const char *tail = returns ? ".return" : "";
	const char *plain = arena_printf(u->arena, " %s ", name);
	const char *compat = arena_printf(u->arena, "^%s ", name);

	for (const struct syscall_row *row = u->arch->kernel->syscalls; row->name; row++) {
		bool is_likely = !strcmp(row->name, name) || strstr(row->aliases, name);
		const char *names = is_likely ? row_names(u, row) : "";

		if (!strstr(names, plain) && !strstr(names, compat))
			continue;

		g_autoptr(GString) text = g_string_new(NULL);
		struct writing w = { u, text, returns, g_str_has_prefix(row->name, "execve") };

		g_string_printf(text, "probe %s.%s%s = kernel.syscall(\"%s\")%s%s {\n", root, name,
				tail, row->name, strstr(names, compat) ? ".compat" : "", tail);
		body_write(&w, syscall_parse(u, row));
		g_string_append(text, "}\n");
		each(text->str, data);
	}
}

const struct alias_source syscall_aliases = {
	.title = "<system calls>",
	.roots = (const char *const[]){ "syscall", "nd_syscall", "tp_syscall", "dw_syscall", NULL },
	.list = aliases_list,
	.write = aliases_write,
};
