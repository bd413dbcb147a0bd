/* The functions that probes run: what comes before and after a handler's body, and its locks. */
#include "translator/emit/emit.h"

static bool uses_live_global(const struct expr *e)
{
	if (expr_is_live_use(e))
		return true;
	list_each(operand, &e->args)
		if (uses_live_global(operand))
			return true;
	return false;
}

/* What a handler folds or prints takes its place among others' only once it has its locks. */
static void emit_placing(struct frame *f)
{
	const struct routine *handler = f->routine;
	bool is_event = handler->kind == HANDLER_EVENT, prints = handler->deeds & DOES_PRINT;
	bool matters = prints || f->u->plan->kernel_exits;

	list_each(use, &handler->globals)
		matters |= global_place(use->at->variable) == TL_FLUSHED;
	if (!matters)
		return;
	code_line(f, "if (tl_unlikely(c->attention%s) && !tl_call_aside(tl_handler_locked, c, %d))",
		  prints ? " || c->stamp" : "", is_event);
	code_line(f, "\t%s", code_goto(f, &f->end));
}

void emit_locking(struct frame *f, struct expr *e)
{
	int count = f->routine->holds.count;

	if (!e || !count || f->locked || !uses_live_global(e))
		return;
	code_open(f, "if (!locked)");
	for (int i = 0; i < count; i++) {
		const struct hold *hold = f->routine->holds.items[i];
		const char *store = c_variable(f->u, hold->global);
		const char *lock = code_printf(f, "&%s.lock", store);

		if (hold->stripe) {
			code_line(f, "stripes[%d] = %s;", i, emit_expr(f, hold->stripe).code);
			lock = code_printf(f, "tl_stripe_lock(&%s, stripes[%d])", store, i);
		}
		code_line(f, "holds[%d] = (struct tl_hold){ %s, %s };", i, lock,
			  hold->writes ? "false" : "true");
	}
	code_line(f, "if (!tl_lock_all(c, holds, %d, spill, &interrupts))", count);
	code_line(f, "\t%s", code_goto(f, &f->end));
	code_line(f, "locked = true;");
	emit_placing(f);
	code_close(f);
	f->locked = true;
}

const char *locked_stripe(struct frame *f, const struct expr *e)
{
	for (int i = 0; f->locked && i < f->routine->holds.count; i++) {
		const struct expr *stripe = f->routine->holds.items[i]->stripe;

		if (stripe && expr_same(stripe, e))
			return code_printf(f, "stripes[%d]", i);
	}
	return NULL;
}

static void emit_unlocking(struct frame *f)
{
	if (!f->routine->holds.count)
		return;
	code_line(f, "if (locked)");
	code_line(f, "\ttl_unlock_all(c, holds, %d, interrupts);", f->routine->holds.count);
}

void emit_kernel_setup(struct frame *f, unsigned deeds)
{
	/* A step brings its own scratch space and actions. */
	bool is_step = f->routine && f->routine->in_step;

	f->em->kernel_needs |= is_step ? 0 : f->needs;
	f->em->kernel_deeds |= deeds;
	if (f->needs & NEED_SCRATCH)
		code_line(f, "tl_reset_scratch(c);");
	if (f->needs & NEED_ACTIONS && !is_step)
		code_line(f, "c->actions = %s;",
			  c_number(f->u, (s64)f->em->settings.limits.kernel_actions));
	if (f->needs & NEED_STACK)
		code_line(f, "tl_reset_calls(c);");
	if (deeds & (DOES_PRINT | DOES_SHARE_STAMP))
		code_line(f, "c->stamp = 0;");
	if (deeds & TRAIT_STATE)
		code_line(f, "tl_state_reset(c);");
}

static void emit_declarations(struct frame *f)
{
	const struct probe *probe = f->routine->probe;
	int holds = f->routine->holds.count;

	emit_locals(f, probe->locals.items, probe->locals.count);
	if (holds) {
		code_line(f, "struct tl_hold holds[%d], spill[%d];", holds, holds);
		code_line(f, "s64 stripes[%d];", holds);
		code_line(f, "u64 interrupts = 0;");
		code_line(f, "bool locked = false;");
	}
	g_string_append_c(f->out, '\n');
}

static void emit_body(struct frame *f, const char *body)
{
	if (f->needs & NEED_SCRATCH)
		code_line(f, "char *mark = c->top;");
	g_string_append_printf(f->out, "%s" RESUME_LINES, body);
	code_label(f, &f->end);
	/* Before the locks go, or the next holder's output could reach staprun ahead of ours. */
	if (f->half == HALF_KERNEL && f->routine->deeds & DOES_PRINT)
		code_line(f, "tl_publish_records(c);");
	emit_unlocking(f);
}

static void emit_report(struct frame *f, const char *body)
{
	const struct routine *report = f->routine;
	const struct variable *value = report->probe->value;

	g_string_append(f->out, "(struct tl_context *c)\n{\n");
	emit_declarations(f);
	if (f->half == HALF_KERNEL)
		emit_kernel_setup(f, report->deeds);
	else if (report->deeds & TRAIT_STATE)
		code_line(f, "tl_state_reset(c);");
	if (report->probe->site->exits)
		code_line(f, "tl_exit(c);");
	if (value)
		code_line(f, "%s = c->value;", c_variable(f->u, value));
	emit_body(f, body);
	if (value)
		code_line(f, "c->value = %s;", c_variable(f->u, value));
}

/* The start of a statement that runs only where the handler can be preempted, or NULL. */
static const char *if_preemptible(const struct attachment *attached)
{
	if (attached->preemption == PREEMPTION_TRACEPOINT)
		return "if (TL_TRACEPOINTS_PREEMPTIBLE)\n\t\t";
	return attached->preemption == PREEMPTION_ON ? "" : NULL;
}

unsigned debut_number(struct emitter *em, const struct routine *handler)
{
	unsigned number;

	if (!handler->probe->spelled || handler->kind != HANDLER_EVENT)
		return 0;
	number = numbering_add(&em->debuts, handler->probe->spelled, NULL) + 1;
	return number <= TL_DEBUTS ? number : 0;
}

/* A tracepoint keeps the callback that it was given, so the handler itself looks for a filter. */
static void emit_entry_or_detour(struct frame *f, const struct attachment *attached, unsigned debut)
{
	g_autoptr(GString) types = g_string_new(NULL);
	g_autoptr(GString) words = g_string_new(NULL);

	for (int i = 0; i < attached->argument_count; i++) {
		g_string_append(types, ", s64");
		g_string_append_printf(words, ", arg%d", i);
	}
	code_line(f, "bool filtered = false;");
	code_line(f, "struct tl_context *c = tl_enter_unless_filtered(probe, %u, &filtered);",
		  debut);
	code_open(f, "if (filtered)");
	code_line(f, "extern void sieve%d(const struct tl_probe *%s) __asm__(\"tl_filter_sieve\");",
		  attached->argument_count, types->str);
	if (if_preemptible(attached))
		code_line(f, "%stl_allow_preemption();", if_preemptible(attached));
	code_line(f, "return sieve%d(probe%s);", attached->argument_count, words->str);
	code_close(f);
}

static void emit_entry(struct frame *f)
{
	const struct routine *event = f->routine;
	const struct attachment *attached = probe_attachment(f->u, event->probe);
	unsigned debut = debut_number(f->em, event);

	if (if_preemptible(attached))
		code_line(f, "%stl_preempt_disable();", if_preemptible(attached));
	if (attached->binds_handler)
		emit_entry_or_detour(f, attached, debut);
	else
		code_line(f, "struct tl_context *c = tl_enter(probe, %u);", debut);
	code_line(f, "if (!c)");
	code_line(f, "\tgoto skipped;");
	if (f->u->options->timing)
		code_line(f, "u64 started = tl_cycles();");
	emit_kernel_setup(f, event->deeds);
	if (event->deeds & TRAIT_PROBE) {
		code_line(f, "c->probe = probe;");
		if (attached->regs_argument == SITE_NO_ARGUMENT)
			code_line(f, "c->regs = NULL;");
		else
			code_line(f, "c->regs = (void *)arg%d;", attached->regs_argument);
	}
	if (event->deeds & TRAIT_WAKES)
		code_line(f, "c->interrupts = tl_interrupts_read();");
	if (event->retried)
		code_line(f, "c->attempt = (struct tl_attempt *)arg%d;", attached->retry_argument);
}

static void emit_event(struct frame *f, const char *body)
{
	const struct routine *event = f->routine;
	const struct attachment *attached = probe_attachment(f->u, event->probe);

	g_string_append(f->out, "(const struct tl_probe *probe");
	for (int i = 0; i < attached->argument_count; i++)
		g_string_append_printf(f->out, ", s64 arg%d", i);
	g_string_append(f->out, ")\n{\n");
	emit_declarations(f);
	emit_entry(f);
	f->end.used |= f->fail.used;
	emit_body(f, body);

	if (event->retried)
		code_line(f, "c->attempt = NULL;");
	if (f->u->options->timing)
		code_line(f, "tl_count_hit(c, probe, tl_cycles() - started);");
	code_line(f, "tl_leave(c);");
	g_string_append(f->out, "skipped:\n");
	if (if_preemptible(attached))
		code_line(f, "%stl_allow_preemption();", if_preemptible(attached));
	code_line(f, "return;");

	if (!f->fail.used)
		return;
	code_label(f, &f->fail);
	code_line(f, "tl_call_aside(tl_handler_failed, c, 0);");
	code_line(f, "%s", code_goto(f, &f->end));
}

void emit_handler(struct emitter *em, struct routine *handler)
{
	enum half half = handler_is_in_kernel(handler) ? HALF_KERNEL : HALF_USER;
	struct routine_code *code = arena_new(em->u->arena, struct routine_code);
	struct frame frame, *f = &frame;
	bool fresh;

	frame_init(f, em, half, handler);
	if (handler->kind == HANDLER_EVENT) {
		f->fail.name = "fail";
		f->on_error = &f->fail;
	}

	GString *outer = code_divert(f);

	emit_stmt(f, handler->body);

	const char *body = code_take(f, outer);

	code_divert(f);
	if (handler->kind == HANDLER_EVENT)
		emit_event(f, body);
	else
		emit_report(f, body);

	const char *text = code_take(f, outer);

	code->number = numbering_add(&em->handlers[half], text, &fresh);
	code->needs = f->needs;
	handler->code[half] = code;
	if (fresh)
		g_string_append_printf(f->out, "static void probe%u%s}\n\n", code->number, text);
}
