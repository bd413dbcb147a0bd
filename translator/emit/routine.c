/* Routines as C functions, with the ways in which the runtime calls them. */
#include "translator/emit/emit.h"

enum {
	HANDLER_SIZE =
		30 /* the instructions that a function of its own takes as long to compile as */
};

/* All that an event's function depends on. Probes that agree in it share one. */
struct variant {
	unsigned role, routine, debut;
	int preemption, binds_handler, argument_count, regs_argument, retry_argument;
};

static void emit_variables(struct printer *p, const struct ir_routine *r)
{
	p->routine = r;
	line_open(p, "");
	for (int i = r->parameter_count; i < r->variables.count; i++) {
		const struct ir_slot *v = r->variables.items[i];
		struct ir_value zero = { .kind = v->kind,
					 .text = v->kind == TL_KIND_string ? "" : NULL };

		line(p, "%s %s = %s;", c_type(v->kind), c_slot(p, v), c_value(p, zero));
	}
	if (r->hold_count) {
		line(p, "struct tl_hold holds[%d], spill[%d];", r->hold_count, r->hold_count);
		line(p, "u64 interrupts = 0;");
	}
	put(p, "\n");
}

static void emit_body(struct printer *p)
{
	emit_block(p, &p->routine->body);
	line_resume(p);
}

static void emit_ending(struct printer *p)
{
	line_close(p);
	put(p, "\n");
}

static void emit_signature(struct printer *p, const struct ir_routine *r)
{
	put(p, "static inline %s %s(struct tl_context *c", c_type(r->result ? r->result->kind : 0),
	    c_function(p, r));
	for (int i = 0; i < r->parameter_count; i++)
		put(p, ", %s %s", c_type(r->variables.items[i]->kind),
		    c_slot(p, r->variables.items[i]));
}

static void emit_function(struct printer *p, const struct ir_routine *r)
{
	emit_signature(p, r);
	put(p, ")\n");
	emit_variables(p, r);
	emit_body(p);
	if (r->result)
		line(p, "return %s;", c_slot(p, r->result));
	emit_ending(p);
}

static void emit_service(struct printer *p, const struct ir_routine *r)
{
	put(p, "static void call%u(struct tl_context *c, const u64 *%s, s64 *number,\n", r->number,
	    c_slot(p, r->variables.items[0]));
	put(p, "\t\t  struct tl_str *string)\n");
	emit_variables(p, r);
	emit_body(p);
	if (r->result)
		line(p, "*%s = %s;", r->result->kind == TL_KIND_number ? "number" : "string",
		     c_slot(p, r->result));
	emit_ending(p);
}

static void emit_where_preemptible(struct printer *p, const struct attachment *at, const char *call)
{
	if (at->preemption == PREEMPTION_TRACEPOINT)
		line(p, "if (TL_TRACEPOINTS_PREEMPTIBLE)");
	if (at->preemption != PREEMPTION_OFF)
		line(p, "%s%s();", at->preemption == PREEMPTION_TRACEPOINT ? "\t" : "", call);
}

static const char *c_arguments(struct printer *p, const struct attachment *at, const char *type)
{
	g_autoptr(GString) list = g_string_new(NULL);

	for (int i = 0; i < at->argument_count; i++)
		g_string_append_printf(list, ", %sarg%d", type, i);
	return arena_strdup(p->u->arena, list->str);
}

/* A tracepoint keeps the callback that it was given, so the handler itself looks for a filter. */
static void emit_entry_or_detour(struct printer *p, const struct attachment *at, unsigned debut)
{
	line(p, "bool filtered = false;");
	line(p, "struct tl_context *c = tl_enter_unless_filtered(probe, %u, &filtered);", debut);
	line_open(p, "if (filtered)");
	line(p, "extern void sieve%d(const struct tl_probe *%s) __asm__(\"tl_filter_sieve\");",
	     at->argument_count, c_arguments(p, at, "s64 "));
	emit_where_preemptible(p, at, "tl_allow_preemption");
	line(p, "return sieve%d(probe%s);", at->argument_count, c_arguments(p, at, ""));
	line_close(p);
}

static void emit_entry(struct printer *p, const struct attachment *at, unsigned debut)
{
	unsigned requests = p->routine->requests;

	emit_where_preemptible(p, at, "tl_preempt_disable");
	if (at->binds_handler)
		emit_entry_or_detour(p, at, debut);
	else
		line(p, "struct tl_context *c = tl_enter(probe, %u);", debut);
	line(p, "if (!c)");
	line(p, "\tgoto skipped;");
	if (p->u->options->timing)
		line(p, "u64 started = tl_cycles();");
	if (requests & IR_WANTS_PROBE) {
		line(p, "c->probe = probe;");
		if (at->regs_argument == SITE_NO_ARGUMENT)
			line(p, "c->regs = NULL;");
		else
			line(p, "c->regs = (void *)arg%d;", at->regs_argument);
	}
	if (requests & IR_WANTS_INTERRUPTS)
		line(p, "c->interrupts = tl_interrupts_read();");
	if (requests & IR_WANTS_ATTEMPT)
		line(p, "c->attempt = (struct tl_attempt *)arg%d;", at->retry_argument);
}

static void emit_event(struct printer *p, const struct ir_probe *probe)
{
	const struct attachment *at = probe_attachment(p->u, probe->probe);

	put(p, "(const struct tl_probe *probe%s)\n", c_arguments(p, at, "s64 "));
	emit_variables(p, probe->code[HALF_KERNEL]);
	emit_entry(p, at, probe->debut);
	emit_body(p);
	if (p->routine->requests & IR_WANTS_ATTEMPT)
		line(p, "c->attempt = NULL;");
	if (p->u->options->timing)
		line(p, "tl_count_hit(c, probe, tl_cycles() - started);");
	line(p, "tl_leave(c);");
	put(p, "skipped:;\n");
	emit_where_preemptible(p, at, "tl_allow_preemption");
}

static void emit_handler(struct printer *p, const struct ir_probe *probe, unsigned number)
{
	put(p, "static void probe%u", number);
	if (probe->code[HALF_KERNEL]->role == IR_EVENT) {
		emit_event(p, probe);
	} else {
		put(p, "(struct tl_context *c)\n");
		emit_variables(p, probe->code[HALF_KERNEL]);
		emit_body(p);
	}
	emit_ending(p);
}

size_t routines_plan(struct printer *p)
{
	struct numbering variants = { 0 };
	size_t size = 0;

	p->handlers = arena_array(p->u->arena, unsigned, p->program->probes.count);
	for (int i = 0; i < p->program->probes.count; i++) {
		const struct ir_probe *probe = p->program->probes.items[i];
		const struct ir_routine *r = probe->code[HALF_KERNEL];
		const struct attachment *at = probe_attachment(p->u, probe->probe);
		unsigned known = variants.list.count;

		if (!r)
			continue;

		struct variant variant = { r->role,	      r->number,	 probe->debut,
					   at->preemption,    at->binds_handler, at->argument_count,
					   at->regs_argument, at->retry_argument };

		p->handlers[i] = numbering_add(p->u->arena, &variants, &variant, sizeof(variant));
		size += p->handlers[i] == known ? HANDLER_SIZE + r->size : 0;
	}
	for (int role = IR_FUNCTION; role <= IR_SERVICE; role++)
		list_each(r, &p->program->routines[HALF_KERNEL][role])
			size += r->size;
	return size;
}

void emit_routines(struct printer *p)
{
	const __auto_type routines = p->program->routines[HALF_KERNEL];
	unsigned printed = 0;

	list_each(r, &routines[IR_FUNCTION]) {
		if (r->requests & IR_IS_RECURSIVE) {
			emit_signature(p, r);
			put(p, ");\n\n");
		}
	}
	list_each(r, &routines[IR_FUNCTION])
		emit_function(p, r);
	list_each(r, &routines[IR_SERVICE])
		emit_service(p, r);
	for (int i = 0; i < p->program->probes.count; i++)
		if (p->program->probes.items[i]->code[HALF_KERNEL] && p->handlers[i] == printed)
			emit_handler(p, p->program->probes.items[i], printed++);
}
