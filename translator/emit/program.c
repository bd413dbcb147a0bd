/* Writes the two C files of a script. */
#include "translator/emit/emit.h"
#include "translator/passes.h"

#include <string.h>

enum {
	LARGE_SCRIPT_BYTES = 128 * 1024
}; /* of C */

static bool is_written_for(const struct routine *r, enum half half)
{
	if (r->function->embedded)
		return half == HALF_KERNEL && (r->in_kernel || r->in_user);
	return r->body && (half == HALF_KERNEL ? r->in_kernel : r->in_user);
}

static void emit_functions(struct emitter *em, enum half half)
{
	list_each(r, &em->u->plan->functions)
		if (r->recursive && is_written_for(r, half))
			emit_prototype(em, half, r);
	list_each(r, &em->u->plan->functions)
		if (is_written_for(r, half))
			emit_function(em, half, r);
}

/* Gives each RESUME_LINES the number of the line after it. */
static const char *number_lines(struct unit *u, const GString *text, const char *file)
{
	g_autoptr(GString) out = g_string_sized_new(text->len);
	unsigned number = 1;

	for (const char *line = text->str, *end; (end = strchr(line, '\n')); line = end + 1) {
		number++;
		if (strncmp(line, RESUME_LINES, strlen(RESUME_LINES)) == 0)
			g_string_append_printf(out, "#line %u \"%s\"\n", number, file);
		else
			g_string_append_len(out, line, end + 1 - line);
	}
	return arena_strndup(u->arena, out->str, out->len);
}

static const char *assemble_user(struct emitter *em)
{
	g_autoptr(GString) out = g_string_new("/* The half of a script that runs in staprun. */\n");

	/* Reading all of the headers is most of the work of compiling a half that is only data. */
	if (em->code[HALF_USER]->len)
		g_string_append(out, "#include \"abi/generated.h\"\n\n");
	else
		g_string_append(out, "#include \"abi/flow.h\"\n"
				     "#include \"abi/script.h\"\n\n");
	emit_globals(em, HALF_USER, out);
	g_string_append(out, em->code[HALF_USER]->str);
	emit_script(em, out);
	return number_lines(em->u, out, "user.c");
}

static bool has_residents(const struct unit *u)
{
	list_each(global, &u->globals)
		if (global_has_kernel_store(global))
			return true;
	return false;
}

static const char *assemble_kernel(struct emitter *em, const char *const *providers)
{
	g_autoptr(GString) out =
		g_string_new("/* The half of a script that runs in the kernel. */\n");

	if (em->code[HALF_KERNEL]->len > LARGE_SCRIPT_BYTES)
		g_string_append(out, "#define TL_LARGE_SCRIPT\n");
	if (has_residents(em->u))
		g_string_append(out, "#define TL_HAS_RESIDENTS\n");
	list_each(probe, &em->u->probes)
		if (probe_attachment(em->u, probe)->visits)
			g_string_append(out, "#define TL_VISITS\n");
	g_string_append(out, "#include \"abi/generated.h\"\n\n");
	if (em->has_embedded_c)
		emit_embedded_prelude(em, out);
	for (; *providers; providers++)
		g_string_append_printf(out, "extern const struct tl_provider tl_provider_%s;\n\n",
				       *providers);
	emit_globals(em, HALF_KERNEL, out);
	g_string_append(out, em->code[HALF_KERNEL]->str);
	emit_module(em, out);
	return number_lines(em->u, out, "kernel.c");
}

static const char **list_providers(struct unit *u)
{
	struct numbering names;

	numbering_init(&names);
	list_each(handler, &u->plan->handlers)
		if (handler->kind == HANDLER_EVENT)
			numbering_add(&names, probe_attachment(u, handler->probe)->provider, NULL);

	const char **list = arena_array(u->arena, const char *, names.texts->len + 1);

	for (unsigned i = 0; i < names.texts->len; i++)
		list[i] = names.texts->pdata[i];
	numbering_clear(&names);
	return list;
}

static bool needs_module(const struct emitter *em)
{
	list_each(handler, &em->u->plan->handlers)
		if (handler_is_in_kernel(handler) ||
		    probe_attachment(em->u, handler->probe)->needs_module)
			return true;
	return em->services[HALF_KERNEL].texts->len > 0;
}

static void emit_halves(struct emitter *em, struct generated *out)
{
	emit_functions(em, HALF_KERNEL);
	emit_functions(em, HALF_USER);
	list_each(handler, &em->u->plan->handlers)
		if (handler->kind != HANDLER_NEVER)
			emit_handler(em, handler);
	settings_size_scratch(&em->settings, em->kernel_needs);

	*out = (struct generated){ .providers = list_providers(em->u) };
	if (needs_module(em)) {
		em->has_embedded_c |= em->u->embedded.count > 0;
		out->needs_kernel_headers = em->has_embedded_c;
		out->kernel = assemble_kernel(em, out->providers);
	}
	out->user = assemble_user(em);
}

bool emit_program(struct unit *u, struct generated *out)
{
	struct emitter em = { .u = u };

	if (!settings_read(u, &em.settings))
		return false;
	list_each(global, &u->globals)
		if (global->wraps && !global->size)
			global->plan->description.size = em.settings.wrap_rows;
	numbering_init(&em.sites);
	numbering_init(&em.debuts);
	for (int half = 0; half < HALVES; half++) {
		em.code[half] = g_string_new(NULL);
		numbering_init(&em.handlers[half]);
		numbering_init(&em.services[half]);
	}
	emit_halves(&em, out);
	for (int half = 0; half < HALVES; half++) {
		g_string_free(em.code[half], true);
		numbering_clear(&em.handlers[half]);
		numbering_clear(&em.services[half]);
	}
	numbering_clear(&em.sites);
	numbering_clear(&em.debuts);
	return true;
}
