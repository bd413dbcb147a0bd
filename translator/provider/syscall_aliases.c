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

struct change_search {
	const char *name;
	bool found;
};

static void change_note(const struct use *use, void *data)
{
	struct change_search *search = data;

	search->found |= use->how & USE_WRITES && use->at->kind == EXPR_VARIABLE &&
			 !strcmp(use->at->text, search->name);
}

/* Whether the script has a global of this name, and gives it values of its own. */
static bool script_owns(const struct unit *u, const char *name)
{
	const struct file *script = u->files.count ? u->files.items[0] : &(struct file){ 0 };
	struct change_search search = { name, false };

	list_each(global, &script->globals) {
		if (strcmp(global->name, name) != 0)
			continue;
		search.found = global->initial || global->size || global->wraps;
		list_each(probe, &script->probes)
			stmt_uses(probe->body, change_note, &search);
		list_each(alias, &script->aliases)
			stmt_uses(alias->body, change_note, &search);
		list_each(function, &script->functions)
			stmt_uses(function->body, change_note, &search);
	}
	return search.found;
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

/* Calls `each` with the row's names, until that returns true. */
static bool row_names(const struct syscall_row *row,
		      bool (*each)(const char *name, size_t length, bool compat_only, void *data),
		      void *data)
{
	const char *at = row->aliases;

	if (*at == '-')
		return false;
	while (*(at += strspn(at, "= "))) {
		bool compat_only = *at == '^';
		size_t length = strcspn(at += compat_only, " ");

		if (each(at, length, compat_only, data))
			return true;
		at += length;
	}
	return each(row->name, strlen(row->name), false, data);
}

struct listing {
	void (*each)(const char *name, void *data);
	void *data;
};

static bool name_list(const char *name, size_t length, bool compat_only G_GNUC_UNUSED, void *data)
{
	const struct listing *listing = data;
	g_autofree char *whole = g_strndup(name, length);

	listing->each(whole, listing->data);
	return false;
}

static void aliases_list(struct unit *u, void (*each)(const char *name, void *data), void *data)
{
	for (const struct syscall_row *row = u->arch->kernel->syscalls; row->name; row++)
		row_names(row, name_list, &(struct listing){ each, data });
}

struct search {
	const char *name;
	bool compat_only;
};

static bool name_compare(const char *name, size_t length, bool compat_only, void *data)
{
	struct search *search = data;

	search->compat_only = compat_only;
	return *name == *search->name && !strncmp(name, search->name, length) &&
	       !search->name[length];
}

static void aliases_write(struct unit *u, const char *root, const char *name, bool returns,
			  void (*each)(const char *text, void *data), void *data)
{
	const char *tail = returns ? ".return" : "";
	struct search search = { name, false };

	for (const struct syscall_row *row = u->arch->kernel->syscalls; row->name; row++) {
		if (!row_names(row, name_compare, &search))
			continue;

		g_autoptr(GString) text = g_string_new(NULL);
		struct writing w = { u, text, returns, g_str_has_prefix(row->name, "execve") };

		g_string_printf(text, "probe %s.%s%s = kernel.syscall(\"%s\")%s%s {\n", root, name,
				tail, row->name, search.compat_only ? ".compat" : "", tail);
		body_write(&w, syscall_parse(u, row));
		g_string_append(text, "}\n");
		each(text->str, data);
	}
}

const struct alias_source syscall_aliases = {
	.title = "<system calls>",
	.roots = (const char *const[]){ "syscall", "nd_syscall", "tp_syscall", NULL },
	.list = aliases_list,
	.write = aliases_write,
};
