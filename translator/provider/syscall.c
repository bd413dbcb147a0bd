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
	if (!scope->returns)
		return;
	variable_add(u, out, "return", ROLE_RESULT, "long",
		     register_offset(u->arch, u->arch->convention->output(LEAF_INTEGER, 0)));
}

static const struct scope *scope_make(struct unit *u, const struct syscall *call, bool returns)
{
	struct syscall_scope *scope = arena_new(u->arena, struct syscall_scope);

	scope->scope = (struct scope){ .name = call ? call->name : "syscall_any",
				       .places = "",
				       .list = variables_list,
				       .returns = returns,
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

static void site_make(const struct request *request, struct syscall_site syscall)
{
	struct unit *u = request->u;
	const struct syscall *call = syscall.call;
	const char *name = call ? arena_printf(u->arena, "(\"%s\")", call->row->name) : "";
	struct site *site = site_add(u, request->out, SITE_SYSCALL,
				     arena_printf(u->arena, "kernel.syscall%s%s%s", name,
						  syscall.is_compat ? ".compat" : "",
						  request->returns ? ".return" : ""));

	site->syscall = syscall;
	site->syscall.returns = request->returns;
	site->scope = scope_make(u, call, request->returns);
	if (call)
		site->identity = arena_printf(u->arena, "%s %d", site->point, syscall.selector);
}

static void row_add(const struct request *request, const struct syscall_row *row)
{
	const struct syscall *call = syscall_parse(request->u, row);

	if (row->native != TL_SYSCALL_NONE && !request->compat_only)
		site_make(request, (struct syscall_site){ call, .number = row->native });
	if (row->compat != TL_SYSCALL_NONE)
		site_make(request, (struct syscall_site){ call, row->compat, 0, call->sources,
							  .is_compat = true });
	for (const struct syscall_detour *detour = request->u->arch->kernel->detours; detour->name;
	     detour++)
		if (!strcmp(detour->name, row->name))
			site_make(request,
				  (struct syscall_site){
					  call,
					  syscall_row_find(request->u, detour->through)->compat,
					  detour->selector, detour->sources, .is_compat = true });
}

static void named_resolve(struct unit *u, const struct point *point, struct resolution *out)
{
	const char *pattern = point_string(point, "syscall");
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

	site_make(&request, (struct syscall_site){ 0 });
}

const struct provider syscall_providers[] = {
	/* Every call in progress has room, so a limit is taken and has no effect. */
	{ "kernel.syscall(STR)[.compat][.return[.maxactive(NUM)]]", named_resolve },
	{ "kernel.syscall[.return]", any_resolve },
	{ 0 },
};
