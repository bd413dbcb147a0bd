/* The data by which the kernel's runtime knows the script: abi/script.h. */
#include "translator/emit/emit.h"
#include "translator/place/plan.h"

#include <inttypes.h>

static bool has_description(const struct variable *global)
{
	return global_place(global) != TL_LOCAL || global->plan->is_lent;
}

static void put_field(struct printer *p, const char *name, uint64_t value)
{
	if (value)
		put(p, "\t.%s = %" PRIu64 "ULL,\n", name, value);
}

static void emit_description(struct printer *p, const struct variable *global)
{
	static const char *const types[] = { "TL_LONG", "TL_STRING", "TL_STAT" };
	static const char *const places[] = { "TL_LOCAL", "TL_FLUSHED", "TL_CONSTANT", "TL_STRIPED",
					      "TL_SHARED" };
	const struct tl_global *g = &global->plan->description;

	put(p, "static const struct tl_global %s = {\n", c_description(p, global));
	put(p, "\t.name = %s,\n\t.id = %u,\n\t.type = %s,\n\t.place = %s,\n", c_string(p, g->name),
	    g->id, types[g->type], places[g->place]);
	put_field(p, "aggregate", g->aggregate);
	put_field(p, "flags", g->flags);
	put_field(p, "fields", g->fields);
	put_field(p, "key_count", g->key_count);
	put_field(p, "stripe", g->stripe);
	put_field(p, "histogram_count", g->histogram_count);
	put_field(p, "string_columns", g->string_columns);
	put_field(p, "name_columns", g->name_columns);
	put_field(p, "size", g->size);
	if (g->initial_number)
		put(p, "\t.initial_number = %s,\n", c_number(p, g->initial_number));
	if (g->initial_string)
		put(p, "\t.initial_string = %s,\n", c_string(p, g->initial_string));
	if (g->histogram_count) {
		put(p, "\t.histograms = (const struct tl_histogram[]){\n");
		list_each(h, &global->histograms)
			put(p, "\t\t{ %d, %s, %s, %s },\n", h->kind, c_number(p, h->low),
			    c_number(p, h->high), c_number(p, h->step));
		put(p, "\t},\n");
	}
	put(p, "};\n");
}

void emit_globals(struct printer *p)
{
	list_each(global, &p->u->globals) {
		if (!has_description(global))
			continue;
		emit_description(p, global);
		if (global_has_kernel_store(global))
			put(p, "static struct tl_store %s = { .global = &%s };\n",
			    c_store(p, global), c_description(p, global));
		put(p, "\n");
	}
}

static void emit_lists(struct printer *p)
{
	put(p, "static const struct tl_global *const globals[] = {\n");
	list_each(global, &p->u->globals)
		put(p, has_description(global) ? "\t&%s,\n" : "\tNULL, /* %s */\n",
		    c_description(p, global));
	put(p, "};\n\nstatic struct tl_store *const stores[] = {\n");
	list_each(global, &p->u->globals)
		put(p, global_has_kernel_store(global) ? "\t&%s,\n" : "\tNULL, /* %s */\n",
		    c_store(p, global));
	put(p, "};\n\nstatic tl_call_fn *const calls[] = {\n");
	list_each(service, &p->program->routines[HALF_KERNEL][IR_SERVICE])
		put(p, "\tcall%u,\n", service->number);
	put(p, "};\n\nstatic const u64 fixed_partials[%u] = {\n", p->u->plan->fixed_words);
	list_each(global, &p->u->globals) {
		const struct tl_global *g = &global->plan->description;

		if (global->plan->is_fixed)
			put(p, "\t[%u] = TL_PARTIAL_HEADER(%u, %u),\n", global->plan->partial,
			    g->id, 1 + TL_TALLY_WORDS(g->fields));
	}
	put(p, "};\n\n");
}

void emit_module(struct printer *p)
{
	static const char *const lists[] = { "global", "event", "call" };

	emit_lists(p);
	emit_probes(p);
	emit_filters(p);
	put(p, "const struct tl_module tl_module = {\n\t.stores = stores,\n");
	for (size_t i = 0; i < G_N_ELEMENTS(lists); i++)
		put(p, "\t.%ss = %ss,\n\t.%s_count = TL_COUNT_OF(%ss),\n", lists[i], lists[i],
		    lists[i], lists[i]);
	put(p, "\t.probes = probes.all,\n\t.probe_count = TL_COUNT_OF(probes.all),\n");
	put(p, "\t.probe_models = probe_models,\n\t.probe_list = probe_list,\n");
	put(p, "\t.fixed_partials = fixed_partials,\n");
	put_field(p, "fixed_words", p->u->plan->fixed_words);
	put_field(p, "index_count", p->u->plan->index_count);
	put_field(p, "prints", p->program->kernel_prints);
	put_field(p, "has_locks", p->program->kernel_has_locks);
	put_field(p, "uses_state", p->program->kernel_uses_state);
	put(p, "};\n");
}
