/* The C file of a script's kernel half. */
#include "translator/emit/emit.h"
#include "translator/passes.h"
#include "translator/place/plan.h"
#include "translator/tree/known.h"

enum {
	LARGE_SCRIPT_SIZE = 3000, /* instructions */
	LONG_ROUTINE_SIZE = 4000,
};

static const char **providers_list(struct printer *p)
{
	struct numbering names = { 0 };

	list_each(probe, &p->program->probes)
		if (probe->code[HALF_KERNEL] && probe->code[HALF_KERNEL]->role == IR_EVENT)
			numbering_add_text(p->u->arena, &names,
					   probe_attachment(p->u, probe->probe)->provider);

	const char **list = arena_array(p->u->arena, const char *, names.list.count + 1);

	list_each(name, &names.list)
		list[name->number] = name->bytes;
	return list;
}

/* What abi/generated.h is to make of the headers. */
static void emit_choices(struct printer *p)
{
	bool has_residents = false, visits = false;

	list_each(global, &p->u->globals)
		has_residents |= global_has_kernel_store(global);
	list_each(probe, &p->u->probes)
		visits |= probe_attachment(p->u, probe)->visits;
	put(p, "%s%s%s", routines_plan(p) > LARGE_SCRIPT_SIZE ? "#define TL_LARGE_SCRIPT\n" : "",
	    has_residents ? "#define TL_HAS_RESIDENTS\n" : "", visits ? "#define TL_VISITS\n" : "");
}

/* The compiler drops those that only the user half has. */
static void emit_regexes(struct printer *p)
{
	list_each(regex, &p->program->regexes.list) {
		const uint16_t *words = regex->bytes;

		put(p, "static const u16 regex%u[] __attribute__((__unused__)) = {", regex->number);
		for (size_t i = 0; i < regex->size / sizeof(*words); i++)
			put(p, " %u,", words[i]);
		put(p, " };\n\n");
	}
}

static bool has_long_routine(const struct ir_program *program)
{
	for (int role = 0; role < IR_ROLES; role++)
		list_each(r, &program->routines[HALF_KERNEL][role])
			if (r->size > LONG_ROUTINE_SIZE)
				return true;
	return false;
}

static bool takes_user_stacks(const struct unit *u)
{
	list_each(function, &u->functions)
		if (function->traits & TRAIT_SNAPSHOT ||
		    function_is(function, KNOWN_PYTHON_FUNCTION))
			return true;
	return false;
}

void emit_program(struct unit *u, const struct ir_program *program, struct generated *out)
{
	g_autoptr(GString) text =
		g_string_new("/* The half of a script that runs in the kernel. */\n");
	struct printer printer = { .u = u, .program = program, .out = text }, *p = &printer;

	if (!program->has_kernel_half)
		return;
	out->providers = providers_list(p);
	out->needs_kernel_headers = program->c_printer;
	out->takes_user_stacks = takes_user_stacks(u);
	out->has_long_routine = has_long_routine(program);
	emit_choices(p);
	put(p, "#include \"abi/generated.h\"\n\n");
	if (program->c_printer)
		emit_embedded_prelude(p);
	for (const char **name = out->providers; *name; name++)
		put(p, "extern const struct tl_provider tl_provider_%s;\n\n", *name);
	emit_globals(p);
	emit_regexes(p);
	emit_routines(p);
	emit_module(p);
	out->kernel = arena_strndup(u->arena, text->str, text->len);
}
