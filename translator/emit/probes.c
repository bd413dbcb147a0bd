/*
 * The script's probes. A wildcard may have 100,000, and an initialiser with pointers for each would
 * take the compiler and the linker seconds. So they are one string, which the module unpacks.
 */
#include "translator/emit/emit.h"

#include <inttypes.h>
#include <string.h>

/* Returns the initialiser of all but what the list has. */
static const char *model_text(struct printer *p, int number, GString *text)
{
	const struct ir_probe *probe = p->program->probes.items[number];
	const struct ir_routine *code = probe->code[HALF_KERNEL];
	const struct attachment *at = probe_attachment(p->u, probe->probe);
	unsigned requests = code ? code->requests : 0;

	g_string_printf(
		text,
		".position = %u, .optional = %d, .uses_regs = %d, .retried = %d, .debut = %u,",
		probe->position, probe->probe->site->optional, (requests & IR_WANTS_PROBE) != 0,
		(requests & IR_WANTS_ATTEMPT) != 0, probe->debut);
	if (code)
		g_string_append_printf(text, "\n\t  .handler = (void (*)(void))probe%u,",
				       p->handlers[number]);
	if (code && code->role == IR_EVENT)
		g_string_append_printf(text, " .provider = &tl_provider_%s,", at->provider);
	if (at->table) {
		g_string_append(text, "\n\t  .table = (const u64[]){");
		for (size_t i = 0; i < at->table_words; i++)
			g_string_append_printf(text, " %#" PRIx64 ",", at->table[i]);
		g_string_append(text, " 0 },");
	}
	if (probe->texts.count) {
		g_string_append(text, "\n\t  .texts = (const struct tl_str[]){");
		list_each(literal, &probe->texts)
			g_string_append_printf(text, " { %s, %zu },", c_string(p, literal),
					       strlen(literal));
		g_string_append(text, " },");
	}
	return text->str;
}

static void row_print(struct printer *p, struct probe *probe, unsigned model)
{
	const struct attachment *at = probe_attachment(p->u, probe);
	const int64_t *parameters = (const int64_t *)at->parameters;
	const char *point = probe->site->point;
	const char *texts[] = { point, strcmp(point, probe->name) != 0 ? probe->name : "",
				at->module, at->symbol };

	put(p, "\t\"%u ", model);
	for (int i = 0; i < TL_PROBE_PARAMETERS; i++)
		put(p, "%" PRId64 " ", parameters[i]);
	for (size_t i = 0; i < G_N_ELEMENTS(texts); i++) {
		c_escape(p->out, texts[i]);
		g_string_append(p->out, "\\000");
	}
	g_string_append(p->out, "\"\n");
}

void emit_probes(struct printer *p)
{
	g_autoptr(GString) text = g_string_new(NULL);
	struct numbering models = { 0 };

	put(p, "static const char probe_list[] = \"\"\n");
	for (int i = 0; i < p->program->probes.count; i++)
		row_print(p, p->program->probes.items[i]->probe,
			  numbering_add_text(p->u->arena, &models, model_text(p, i, text)));
	put(p, ";\n\nstatic const struct tl_probe probe_models[] = {\n");
	list_each(model, &models.list)
		put(p, "\t{ %s },\n", (const char *)model->bytes);
	/* They stay out of the cache lines that handlers write. */
	put(p, "};\n\nstatic struct {\n\tstruct tl_probe all[%d];\n} TL_CACHE_ALIGNED probes;\n\n",
	    p->program->probes.count);
}
