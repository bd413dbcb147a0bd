/* kernel.syscall: the points under syscall.NAME and syscall_any. */
#include "translator/arch/registers.h"
#include "translator/base/pattern.h"
#include "translator/location/scope.h"
#include "translator/provider/provider.h"
#include "translator/provider/syscall_table.h"

#include <stddef.h>
#include <string.h>

#define SCALAR(spelling, bytes, sign) \
	.kind = CTYPE_INTEGER, .name = (spelling), .size = (bytes), .is_signed = (sign)
#define POINTER(spelling, to) \
	.kind = CTYPE_POINTER, .name = (spelling), .size = CTYPE_POINTER_SIZE, .target = (to)

static const struct ctype user_void = { .kind = CTYPE_VOID, .name = "void", .space = SPACE_USER };
static const struct ctype user_char = { SCALAR("char const", 1, true), .is_character = true,
					.space = SPACE_USER };

/* Those that abi/syscall_formats.h names. They need no BTF. */
static const struct ctype types[] = {
	{ SCALAR("int", 4, true) },	  { SCALAR("unsigned int", 4, false) },
	{ SCALAR("long", 8, true) },	  { SCALAR("unsigned long", 8, false) },
	{ SCALAR("long long", 8, true) }, { SCALAR("unsigned long long", 8, false) },
	{ POINTER("void*", &user_void) }, { POINTER("char const*", &user_char) },
};

struct syscall_scope {
	struct scope scope;
	const struct syscall *call; /* NULL for any call */
};

static void variable_add(struct unit *u, struct scope_variables *out, const char *name,
			 enum role role, const char *spelling, size_t offset)
{
	const struct ctype *type = types;

	while (strcmp(type->name, spelling) != 0)
		type++;
	scope_add(u, out, name, role, type,
		  location_in_frame(u, type,
				    role == ROLE_RESULT ? TL_SYSCALL_REGS : TL_SYSCALL_CALL,
				    offset));
}

static void variables_list(struct unit *u, const struct scope *scope,
			   enum effort effort G_GNUC_UNUSED, struct scope_variables *out)
{
	const struct syscall *call = ((const struct syscall_scope *)scope)->call;

	for (int i = 0; call && i < call->arguments.count; i++)
		variable_add(u, out, call->arguments.items[i]->name, ROLE_PARAMETER,
			     call->arguments.items[i]->type,
			     offsetof(struct tl_syscall, arguments) + i * sizeof(u64));
	variable_add(u, out, "syscall_nr", ROLE_LOCAL, "int", offsetof(struct tl_syscall, number));
	variable_add(u, out, "syscall_compat", ROLE_LOCAL, "unsigned int",
		     offsetof(struct tl_syscall, is_compat));
	if (!scope->entry)
		return;
	variable_add(u, out, "return", ROLE_RESULT, "long",
		     register_offset(u->arch, u->arch->convention->output(LEAF_INTEGER, 0)));
}

static struct site *site_copy(struct unit *u, const struct site *site)
{
	struct site *copy = arena_new(u->arena, struct site);

	*copy = *site;
	return copy;
}

static const struct scope *scope_make(struct unit *u, const struct syscall *call,
				      const struct site *entry)
{
	struct syscall_scope *scope = arena_new(u->arena, struct syscall_scope);

	scope->scope = (struct scope){ .name = call ? call->name : "syscall_any",
				       .places = "",
				       .list = variables_list,
				       .entry = entry,
				       .data_argument = TL_SYSCALL_DATA,
				       .keeps_parameters = true };
	scope->call = call;
	return &scope->scope;
}

struct request {
	struct unit *u;
	struct resolution *out;
	bool returns, compat_only;
};

static void site_make(const struct request *request, const struct syscall *call,
		      union tl_syscall_key key, const char *sources)
{
	struct unit *u = request->u;
	bool is_compat = key.flags & TL_SYSCALL_COMPAT;
	const char *name = call ? arena_printf(u->arena, "(\"%s\")", call->row->name) : "";
	struct site *site = site_add(u, request->out,
				     arena_printf(u->arena, "kernel.syscall%s%s%s", name,
						  is_compat ? ".compat" : "",
						  request->returns ? ".return" : ""));

	site->runtime = "syscall";
	site->preemption = PREEMPTION_TRACEPOINT;
	site->argument_count = TL_SYSCALL_WORDS;
	site->regs_argument = TL_SYSCALL_REGS;
	site->retry_argument = TL_SYSCALL_ATTEMPT;
	site->late_read_parameter = TL_SYSCALL_READS_LATE;
	site->scope = scope_make(u, call, NULL);
	if (call) {
		site->symbol = call->name;
		site->identity = arena_printf(u->arena, "%s %d", site->point, key.selector);
		site->parameters[TL_SYSCALL_FORMATS] = syscall_formats(call, is_compat);
		site->parameters[TL_SYSCALL_SOURCES] = syscall_sources(call, is_compat, sources);
		key.name_length = strlen(call->name);
		key.flags |= u->options->guru ? TL_SYSCALL_WRITES : 0;
	}
	site->parameters[TL_SYSCALL_KEY] = key.word;
	if (!request->returns)
		return;
	site->scope = scope_make(u, call, site_copy(u, site));
	key.flags |= TL_SYSCALL_RETURN;
	site->parameters[TL_SYSCALL_KEY] = key.word;
}

static union tl_syscall_key key_make(int number, int selector, unsigned flags)
{
	union tl_syscall_key key = { 0 };

	key.number = number;
	key.selector = selector;
	key.flags = flags;
	return key;
}

static void row_add(const struct request *request, const struct syscall_row *row)
{
	const struct syscall *call = syscall_parse(request->u, row);

	if (row->native != TL_SYSCALL_NONE && !request->compat_only)
		site_make(request, call, key_make(row->native, 0, 0), NULL);
	if (row->compat != TL_SYSCALL_NONE)
		site_make(request, call, key_make(row->compat, 0, TL_SYSCALL_COMPAT),
			  call->sources);
	for (const struct syscall_detour *detour = request->u->arch->kernel->detours; detour->name;
	     detour++)
		if (!strcmp(detour->name, row->name))
			site_make(request, call,
				  key_make(syscall_row_find(request->u, detour->through)->compat,
					   detour->selector, TL_SYSCALL_COMPAT),
				  detour->sources);
}

static void named_resolve(struct unit *u, const struct point *point, struct resolution *out)
{
	const char *pattern = point_find(point, "syscall")->parameter->text;
	struct request request = { u, out, point_find(point, "return"),
				   point_find(point, "compat") };
	struct suggestion nearest = { .wanted = pattern };
	const struct syscall_row *row = syscall_row_find(u, pattern);

	if (row)
		row_add(&request, row);
	else
		for (row = u->arch->kernel->syscalls; row->name; row++)
			if (pattern_matches(pattern, row->name))
				row_add(&request, row);
	if (out->sites.count)
		return;
	for (row = u->arch->kernel->syscalls; row->name; row++)
		suggestion_offer(&nearest, row->name);
	out->failure = arena_printf(u->arena, "there is no %ssystem call '%s'%s",
				    request.compat_only ? "32-bit " : "", pattern,
				    suggestion_hint(u, &nearest, ""));
}

static void any_resolve(struct unit *u, const struct point *point, struct resolution *out)
{
	struct request request = { u, out, point_find(point, "return"), false };

	site_make(&request, NULL, key_make(TL_SYSCALL_NONE, 0, TL_SYSCALL_ANY), NULL);
}

const struct provider syscall_providers[] = {
	{ "kernel.syscall(STR)[.compat][.return]", named_resolve },
	{ "kernel.syscall[.return]", any_resolve },
	{ 0 },
};
