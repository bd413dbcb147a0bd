/* The data by which staprun knows the script: struct tl_script, and all that it points to. */
#include "translator/bytecode/bytecode.h"
#include "translator/emit/attach.h"
#include "translator/passes.h"
#include "translator/place/plan.h"

#include <string.h>

#define SCRIPT(w) DATA(w, struct tl_script, 0)

static size_t description_write(struct writer *w, const struct variable *global)
{
	const struct tl_global *g = &global->plan->description;
	size_t at = data_add(w, g, sizeof(*g));
	size_t histograms = data_add(w, NULL, g->histogram_count * sizeof(struct tl_histogram));

	for (int i = 0; i < g->histogram_count; i++)
		DATA(w, struct tl_histogram, histograms)[i] = *global->histograms.items[i];
	POINT(w, struct tl_global, at, histograms, g->histogram_count ? histograms : 0);
	POINT(w, struct tl_global, at, name, data_add_text(w, g->name));
	POINT(w, struct tl_global, at, headings, data_add_text(w, g->headings));
	POINT(w, struct tl_global, at, initial_string,
	      g->initial_string ? data_add_text(w, g->initial_string) : 0);
	return at;
}

static void stores_write(struct writer *w)
{
	size_t count = w->u->globals.count, list = data_add(w, NULL, count * sizeof(void *));

	w->stores = data_add(w, NULL, count * sizeof(struct tl_store));
	for (size_t id = 0; id < count; id++) {
		data_point(w, list + id * sizeof(void *), store_offset(w, id));
		POINT(w, struct tl_store, store_offset(w, id), global,
		      description_write(w, w->u->globals.items[id]));
	}
	POINT(w, struct tl_script, 0, stores, list);
	SCRIPT(w)->store_count = count;
}

static void routines_write(struct writer *w)
{
	const __auto_type routines = w->program->routines[HALF_USER];

	for (int role = 0; role < IR_ROLES; role++)
		w->routines[role] =
			data_add(w, NULL, routines[role].count * sizeof(struct tl_routine));
	for (int role = 0; role < IR_ROLES; role++)
		list_each(r, &routines[role])
			routine_write(w, r);
}

static void printers_write(struct writer *w)
{
	const __auto_type services = &w->program->routines[HALF_USER][IR_SERVICE];
	size_t list = data_add(w, NULL, services->count * sizeof(struct tl_printer));

	list_each(r, services) {
		size_t at = list + r->number * sizeof(struct tl_printer);
		bool is_plain = r->requests & IR_IS_PLAIN;

		POINT(w, struct tl_printer, at, routine, routine_offset(w, r));
		format_write(w, r, at);
		DATA(w, struct tl_printer, at)->is_plain = is_plain;
		SCRIPT(w)->has_plain_printers |= is_plain;
	}
	POINT(w, struct tl_script, 0, printers, list);
	SCRIPT(w)->printer_count = services->count;
}

static void probe_write(struct writer *w, size_t at, const struct ir_probe *probe)
{
	const struct attachment *attached = probe_attachment(w->u, probe->probe);
	struct tl_probe *written = DATA(w, struct tl_probe, at);

	memcpy(written->parameters, attached->parameters, sizeof(written->parameters));
	written->position = probe->position;
	written->optional = probe->probe->site->optional;
	written->debut = probe->debut;
	written->point_length = strlen(probe->probe->site->point);
	written->name_length = strlen(probe->probe->name);
	POINT(w, struct tl_probe, at, point, data_add_text(w, probe->probe->site->point));
	POINT(w, struct tl_probe, at, name, data_add_text(w, probe->probe->name));
	POINT(w, struct tl_probe, at, module, data_add_text(w, attached->module));
	POINT(w, struct tl_probe, at, symbol, data_add_text(w, attached->symbol));
}

static void report_write(struct writer *w, size_t at, int number)
{
	const struct ir_probe *probe = w->program->probes.items[number];
	const struct routine *plan = probe->probe->plan;
	unsigned step_needs = plan->step ? probe->code[HALF_KERNEL]->needs : 0;
	size_t uses = data_add(w, NULL, plan->roles.count * sizeof(struct tl_use));
	struct tl_report *report = DATA(w, struct tl_report, at);
	struct tl_use *use = DATA(w, struct tl_use, uses);

	report->probe = number;
	report->trigger = probe->probe->site->trigger;
	report->moved = plan->kind == HANDLER_MOVED;
	report->cuts = plan->cuts;
	report->sees_names = plan->sees_names;
	report->prints = plan->deeds & DOES_PRINT;
	report->step_walks = step_needs & NEED_LISTS;
	report->step_scratch = step_needs & NEED_SCRATCH ? w->program->step_scratch : 0;
	report->uses.count = plan->roles.count;
	list_each(role, &plan->roles)
		*use++ = (struct tl_use){ role->global->plan->number, role->roles };
	POINT(w, struct tl_report, at, uses.items, uses);
	if (probe->code[HALF_USER])
		POINT(w, struct tl_report, at, routine, routine_offset(w, probe->code[HALF_USER]));
}

static bool is_report(const struct probe *probe)
{
	return probe->plan->kind == HANDLER_REPORT || probe->plan->kind == HANDLER_MOVED;
}

static void probes_write(struct writer *w)
{
	size_t count = w->program->probes.count, report_count = 0, probes, reports;

	list_each(probe, &w->u->probes)
		report_count += is_report(probe);
	probes = data_add(w, NULL, count * sizeof(struct tl_probe));
	reports = data_add(w, NULL, report_count * sizeof(struct tl_report));
	POINT(w, struct tl_script, 0, probes, probes);
	POINT(w, struct tl_script, 0, reports, reports);
	SCRIPT(w)->probe_count = count;
	for (size_t i = 0; i < count; i++) {
		DATA(w, struct tl_probe, probes)[i].number = i;
		probe_write(w, probes + i * sizeof(struct tl_probe), w->program->probes.items[i]);
		if (is_report(w->u->probes.items[i]))
			report_write(w,
				     reports + SCRIPT(w)->report_count++ * sizeof(struct tl_report),
				     i);
	}
}

/* They are numbered from 1. */
static size_t texts_write(struct writer *w, const struct numbering *texts)
{
	size_t list = data_add(w, NULL, (1 + texts->list.count) * sizeof(void *));

	list_each(text, &texts->list)
		data_point(w, list + (1 + text->number) * sizeof(void *),
			   data_add_text(w, text->bytes));
	return list;
}

static void digest_add(GChecksum *digest, const char *text)
{
	g_checksum_update(digest, (const guchar *)text, (gssize)strlen(text) + 1);
}

static void arguments_write(struct writer *w)
{
	g_autoptr(GChecksum) digest = g_checksum_new(G_CHECKSUM_SHA256);
	const GPtrArray *arguments = w->u->options->arguments;
	size_t list = data_add(w, NULL, arguments->len * sizeof(void *));

	list_each(file, &w->u->files)
		if (!file->source->library)
			digest_add(digest, file->source->text);
	for (unsigned i = 0; i < arguments->len; i++) {
		digest_add(digest, arguments->pdata[i]);
		data_point(w, list + i * sizeof(void *), data_add_text(w, arguments->pdata[i]));
	}
	POINT(w, struct tl_script, 0, digest, data_add_text(w, g_checksum_get_string(digest)));
	POINT(w, struct tl_script, 0, arguments, list);
	SCRIPT(w)->argument_count = arguments->len;
}

void encode_program(struct unit *u, const struct ir_program *program, struct generated *out)
{
	g_autoptr(GByteArray) data = g_byte_array_new();
	g_autoptr(GArray) pointers = g_array_new(false, false, sizeof(u32));
	struct writer writer = { .u = u, .program = program, .data = data, .pointers = pointers };
	struct writer *w = &writer;
	struct tl_data_trailer trailer = { .vocabulary = tl_vocabulary() };

	data_add(w, NULL, sizeof(struct tl_script));
	SCRIPT(w)->limits = program->limits;
	SCRIPT(w)->tokens = program->tokens;
	SCRIPT(w)->calls_in_target = program->calls_in_target;
	SCRIPT(w)->position_count = 1 + program->positions.list.count;
	SCRIPT(w)->debut_count = 1 + program->debuts.list.count;
	POINT(w, struct tl_script, 0, positions, texts_write(w, &program->positions));
	POINT(w, struct tl_script, 0, debuts, texts_write(w, &program->debuts));
	stores_write(w);
	routines_write(w);
	printers_write(w);
	probes_write(w);
	arguments_write(w);

	trailer.pointer_count = pointers->len;
	trailer.bytes = data_add(w, pointers->data, pointers->len * sizeof(u32));
	trailer.sum = XXH3_64bits(data->data, data->len);
	g_byte_array_append(data, (const guint8 *)&trailer, sizeof(trailer));
	out->user = arena_memdup(u->arena, data->data, data->len);
	out->user_bytes = data->len;
}
