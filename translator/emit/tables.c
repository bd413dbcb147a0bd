/* The data by which each half's runtime knows the script: abi/script.h. */
#include "translator/emit/emit.h"
#include "translator/emit/events.h"

#include <string.h>

#define add g_string_append_printf

static bool has_store(const struct variable *global, enum half half)
{
	return half == HALF_USER || global_has_kernel_store(global);
}

static bool has_description(const struct variable *global, enum half half)
{
	return half == HALF_USER || global_place(global) != TL_LOCAL || global->plan->is_lent;
}

static void add_field(GString *out, const char *name, uint64_t value)
{
	if (value)
		add(out, "\t.%s = %" G_GUINT64_FORMAT "ULL,\n", name, value);
}

static void emit_description(struct unit *u, const struct variable *global, GString *out)
{
	static const char *const types[] = { "TL_LONG", "TL_STRING", "TL_STAT" };
	static const char *const places[] = { "TL_LOCAL", "TL_FLUSHED", "TL_CONSTANT", "TL_STRIPED",
					      "TL_SHARED" };
	const struct tl_global *g = &global->plan->description;

	add(out, "static const struct tl_global %s = {\n", c_description(u, global));
	add(out, "\t.name = %s,\n\t.id = %u,\n\t.type = %s,\n\t.place = %s,\n",
	    c_string(u, g->name), g->id, types[g->type], places[g->place]);
	add_field(out, "aggregate", g->aggregate);
	add_field(out, "flags", g->flags);
	add_field(out, "fields", g->fields);
	add_field(out, "key_count", g->key_count);
	add_field(out, "stripe", g->stripe);
	add_field(out, "histogram_count", g->histogram_count);
	add_field(out, "string_columns", g->string_columns);
	add_field(out, "name_columns", g->name_columns);
	add_field(out, "size", g->size);
	if (g->initial_number)
		add(out, "\t.initial_number = %s,\n", c_number(u, g->initial_number));
	if (g->initial_string)
		add(out, "\t.initial_string = %s,\n", c_string(u, g->initial_string));
	if (g->histogram_count) {
		add(out, "\t.histograms = (const struct tl_histogram[]){\n");
		list_each(h, &global->histograms)
			add(out, "\t\t{ %d, %s, %s, %s },\n", h->kind, c_number(u, h->low),
			    c_number(u, h->high), c_number(u, h->step));
		add(out, "\t},\n");
	}
	add(out, "};\n");
}

void emit_globals(struct emitter *em, enum half half, GString *out)
{
	list_each(global, &em->u->globals) {
		if (!has_description(global, half))
			continue;
		emit_description(em->u, global, out);
		if (has_store(global, half))
			add(out, "static struct tl_store %s = { .global = &%s };\n",
			    c_variable(em->u, global), c_description(em->u, global));
		add(out, "\n");
	}
}

static void emit_stores(struct unit *u, enum half half, GString *out)
{
	add(out, "static struct tl_store *const stores[] = {\n");
	list_each(global, &u->globals)
		add(out, has_store(global, half) ? "\t&%s,\n" : "\tNULL, /* %s */\n",
		    c_variable(u, global));
	add(out, "};\n\n");
}

static void emit_probe(struct emitter *em, enum half half, int number, GString *out)
{
	struct probe *probe = em->u->probes.items[number];
	const struct routine *handler = probe->plan;
	const struct routine_code *code =
		(half == HALF_KERNEL && handler->step ? handler->step : handler)->code[half];
	const struct site *site = probe->site;
	const struct attachment *attached = probe_attachment(em->u, probe);
	struct unit *u = em->u;

	add(out, "\t{ ");
	if (code)
		add(out, "(void (*)(void))probe%u, ", code->number);
	else
		add(out, "NULL, ");
	if (half == HALF_KERNEL && handler->kind == HANDLER_EVENT)
		add(out, "&tl_provider_%s, ", attached->provider);
	else
		add(out, "NULL, ");
	add(out, "%s, %s,\n\t  %s, %s, {", c_string(u, site->point), c_string(u, probe->name),
	    c_string(u, attached->module), c_string(u, attached->symbol));
	for (int i = 0; i < TL_PROBE_PARAMETERS; i++)
		add(out, " %s,", c_number(u, attached->parameters[i]));
	add(out, " }, %u, %d, %d, %d, %u, %d, false,", site_number(em, probe->range),
	    site->optional, (handler->deeds & TRAIT_PROBE) != 0, handler->retried,
	    debut_number(em, handler), number);
	if (half == HALF_KERNEL && attached->table) {
		add(out, "\n\t  .table = (const u64[]){");
		for (const uint64_t *word = attached->table; *word; word++)
			add(out, " %#" G_GINT64_MODIFIER "x,", *word);
		add(out, " 0 },");
	}
	if (half == HALF_KERNEL && handler->texts.count) {
		add(out, "\n\t  .texts = (const struct tl_str[]){");
		list_each(text, &handler->texts)
			add(out, " { %s, %zu },", c_string(u, text), strlen(text));
		add(out, " }");
	}
	add(out, " },\n");
}

static void emit_probes(struct emitter *em, enum half half, GString *out)
{
	/* A filter changes its probes. */
	add(out, half == HALF_KERNEL ? "static struct tl_probe probes[] TL_READ_MOSTLY = {\n"
				     : "static const struct tl_probe probes[] = {\n");
	for (int i = 0; i < em->u->probes.count; i++)
		emit_probe(em, half, i, out);
	add(out, "};\n\n");
}

static void emit_services(const struct emitter *em, enum half half, GString *out)
{
	const char *kind = half == HALF_USER ? "printer" : "call";

	add(out, "static tl_%s_fn *const %ss[] = {\n", kind, kind);
	for (unsigned i = 0; i < em->services[half].texts->len; i++)
		add(out, "\t%s%u,\n", kind, i);
	add(out, "};\n\n");
}

static void emit_plain_printers(const struct emitter *em, GString *out)
{
	if (!em->plain_printers.count)
		return;
	add(out, "__attribute__((visibility(\"default\")))\n"
		 "const bool tl_plain_printers[TL_COUNT_OF(printers)] = {\n");
	list_each(number, &em->plain_printers)
		add(out, "\t[%s] = true,\n", number);
	add(out, "};\n\n");
}

static void emit_report(const struct emitter *em, int number, GString *out)
{
	const struct routine *r = em->u->probes.items[number]->plan;
	unsigned step_needs = r->step ? r->step->code[HALF_KERNEL]->needs : 0;

	add(out, "\t{\n\t.probe = %d,\n", number);
	add_field(out, "trigger", r->probe->site->trigger);
	add_field(out, "moved", r->kind == HANDLER_MOVED);
	add_field(out, "cuts", r->cuts);
	add_field(out, "prints", (r->deeds & DOES_PRINT) != 0);
	add_field(out, "step_walks", (step_needs & NEED_LISTS) != 0);
	add_field(out, "step_scratch", step_needs & NEED_SCRATCH ? em->settings.step_scratch : 0);
	add(out, "\t.uses = { (const struct tl_use[]){");
	list_each(role, &r->roles)
		add(out, " { %u, %#x },", role->global->plan->number, role->roles);
	add(out, " }, %d },\n\t},\n", r->roles.count);
}

static void emit_reports(const struct emitter *em, GString *out)
{
	add(out, "static const struct tl_report reports[] = {\n");
	for (int i = 0; i < em->u->probes.count; i++) {
		enum handler_kind kind = em->u->probes.items[i]->plan->kind;

		if (kind == HANDLER_REPORT || kind == HANDLER_MOVED)
			emit_report(em, i, out);
	}
	add(out, "};\n\n");
}

static void emit_strings(struct unit *u, const char *name, const char *first,
			 const GPtrArray *texts, GString *out)
{
	add(out, "static const char *const %s[] = {\n%s", name, first);
	for (unsigned i = 0; i < texts->len; i++)
		add(out, "\t%s,\n", c_string(u, texts->pdata[i]));
	add(out, "};\n\n");
}

static void emit_limits(const struct tl_limits *limits, GString *out)
{
	add_field(out, "limits.string_bytes", limits->string_bytes);
	add_field(out, "limits.scratch_bytes", limits->scratch_bytes);
	add_field(out, "limits.kernel_bytes", limits->kernel_bytes);
	add_field(out, "limits.user_bytes", limits->user_bytes);
	add_field(out, "limits.buffer_bytes", limits->buffer_bytes);
	add_field(out, "limits.ring_bytes", limits->ring_bytes);
	add_field(out, "limits.kernel_actions", limits->kernel_actions);
	add_field(out, "limits.user_actions", limits->user_actions);
	add_field(out, "limits.lock_tries", limits->lock_tries);
	add_field(out, "limits.lock_delay_us", limits->lock_delay_us);
	add_field(out, "limits.backtrace", limits->backtrace);
	add_field(out, "limits.flags", limits->flags);
}

static void add_list(GString *out, const char *name)
{
	add(out, "\t.%ss = %ss,\n\t.%s_count = TL_COUNT_OF(%ss),\n", name, name, name, name);
}

/* A report that names user addresses needs what processes map to be followed, as a token does. */
static unsigned token_kinds(const struct emitter *em)
{
	unsigned traits = em->kernel_deeds, kinds = em->u->plan->naming;

	list_each(handler, &em->u->plan->handlers) {
		traits |= handler->deeds & TRAIT_USER_SYMBOL;
		if (!handler->in_kernel && handler->deeds & TRAIT_USER_SYMBOL)
			kinds |= TL_NAMES_NUMBERS;
	}
	if (traits & TRAIT_SYMBOL)
		kinds |= 1u << TL_TOKEN_KERNEL_SYMBOL | 1u << TL_TOKEN_KERNEL_STACK;
	if (traits & TRAIT_USER_SYMBOL)
		kinds |= 1u << TL_TOKEN_USER_SYMBOL | 1u << TL_TOKEN_USER_STACK;
	if (traits & TRAIT_SNAPSHOT)
		kinds |= 1u << TL_TOKEN_USER_SNAPSHOT;
	return kinds;
}

static void digest_add(GChecksum *digest, const char *text)
{
	g_checksum_update(digest, (const guchar *)text, (gssize)strlen(text) + 1);
}

static void emit_digest(const struct unit *u, GString *out)
{
	g_autoptr(GChecksum) digest = g_checksum_new(G_CHECKSUM_SHA256);

	list_each(file, &u->files)
		if (!file->source->library)
			digest_add(digest, file->source->text);
	for (unsigned i = 0; i < u->options->arguments->len; i++)
		digest_add(digest, u->options->arguments->pdata[i]);
	add(out, "\t.digest = \"%s\",\n", g_checksum_get_string(digest));
}

void emit_script(struct emitter *em, GString *out)
{
	static const char *const lists[] = { "store",	"probe", "report",
					     "printer", "site",	 "argument" };

	emit_stores(em->u, HALF_USER, out);
	emit_probes(em, HALF_USER, out);
	emit_reports(em, out);
	emit_services(em, HALF_USER, out);
	emit_plain_printers(em, out);
	emit_strings(em->u, "sites", "\tNULL,\n", em->sites.texts, out);
	emit_strings(em->u, "debuts", "\tNULL,\n", em->debuts.texts, out);
	emit_strings(em->u, "arguments", "", em->u->options->arguments, out);

	add(out, "__attribute__((visibility(\"default\"))) const struct tl_script tl_script = {\n");
	emit_limits(&em->settings.limits, out);
	for (unsigned i = 0; i < G_N_ELEMENTS(lists); i++)
		add_list(out, lists[i]);
	add_field(out, "tokens", token_kinds(em));
	add(out, "\t.debuts = debuts,\n\t.debut_count = TL_COUNT_OF(debuts),\n");
	emit_digest(em->u, out);
	add(out, "};\n");
}

static void emit_fixed_partials(const struct unit *u, GString *out)
{
	add(out, "static const u64 fixed_partials[%u] = {\n", u->plan->fixed_words);
	list_each(global, &u->globals) {
		const struct tl_global *g = &global->plan->description;

		if (global->plan->is_fixed)
			add(out, "\t[%u] = TL_PARTIAL_HEADER(%u, %u),\n", global->plan->partial,
			    g->id, 1 + TL_TALLY_WORDS(g->fields));
	}
	add(out, "};\n\n");
}

static bool has_locks(const struct unit *u)
{
	list_each(handler, &u->plan->handlers)
		if (handler->holds.count)
			return true;
	return false;
}

void emit_module(struct emitter *em, GString *out)
{
	struct unit *u = em->u;

	add(out, "static const struct tl_global *const globals[] = {\n");
	list_each(global, &u->globals)
		add(out, has_description(global, HALF_KERNEL) ? "\t&%s,\n" : "\tNULL, /* %s */\n",
		    c_description(u, global));
	add(out, "};\n\n");
	emit_stores(u, HALF_KERNEL, out);
	emit_probes(em, HALF_KERNEL, out);
	emit_events(u, out);
	emit_services(em, HALF_KERNEL, out);
	emit_fixed_partials(u, out);

	add(out, "const struct tl_module tl_module = {\n\t.stores = stores,\n");
	add_list(out, "global");
	add_list(out, "probe");
	add_list(out, "event");
	add_list(out, "call");
	add(out, "\t.fixed_partials = fixed_partials,\n");
	add_field(out, "fixed_words", u->plan->fixed_words);
	add_field(out, "index_count", u->plan->index_count);
	add_field(out, "prints", (em->kernel_deeds & DOES_PRINT) != 0);
	add_field(out, "has_locks", has_locks(u));
	add_field(out, "uses_state", (em->kernel_deeds & TRAIT_STATE) != 0);
	add(out, "};\n");
}
