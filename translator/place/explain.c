/* stap --explain: each decision of placement, with the line that forced it. */
#include "translator/passes.h"
#include "translator/place/plan.h"
#include "translator/tree/tree.h"

static void print_source_line(struct unit *u, struct range range, FILE *out)
{
	struct range in_script = range_in_script(range);

	if (in_script.source)
		range = in_script;
	if (!range.source)
		return;

	const char *text = range.source->text;
	size_t begin = range.begin, end = range.begin;

	while (begin && text[begin - 1] != '\n')
		begin--;
	while (end < range.source->length && text[end] != '\n' && text[end] != '\r')
		end++;
	while (begin < end && g_ascii_isspace(text[begin]))
		begin++;
	fprintf(out, "    %s:%u: %.*s\n", range.source->path, range_position(u, range).line,
		(int)(end - begin), text + begin);
}

static void print_holds(const struct routine *handler, FILE *out)
{
	const char *separator = "    locks ";

	list_each(hold, &handler->holds) {
		fprintf(out, "%s%s%s%s", separator, hold->stripe ? "a stripe of " : "",
			hold->global->name, hold->writes ? "" : " (to read)");
		separator = ", ";
	}
	if (handler->holds.count)
		fputc('\n', out);
}

static void print_roles(const struct routine *report, const char *verb, unsigned wanted,
			unsigned unwanted, FILE *out)
{
	int count = 0;

	list_each(role, &report->roles)
		if (role->roles & wanted && !(role->roles & unwanted))
			fprintf(out, count++ ? "%.0s, %s" : "    its step %s%s", verb,
				role->global->name);
	if (count)
		fputc('\n', out);
}

struct step_lines {
	struct unit *u;
	FILE *out;
	struct range last;
};

static bool print_step_line(struct stmt *s, void *data)
{
	struct step_lines *lines = data;
	struct range range = range_in_script(s->range);

	if (s->kind == STMT_BLOCK || !range.source ||
	    (range.source == lines->last.source &&
	     range_position(lines->u, range).line == range_position(lines->u, lines->last).line))
		return true;
	lines->last = range;
	fputs("    ", lines->out);
	print_source_line(lines->u, range, lines->out);
	return true;
}

static void print_step(struct unit *u, const struct routine *report, FILE *out)
{
	print_roles(report, "locks ", TL_ROLE_LOCKED, 0, out);
	print_roles(report, "is lent ", TL_ROLE_LENT, 0, out);
	print_roles(report, "freezes, for the report, ", TL_ROLE_COPIED, 0, out);
	print_roles(report, "freezes, in case the run ends, ", TL_ROLE_FROZEN, TL_ROLE_COPIED, out);
	if (report->step) {
		fputs("    its step runs, in the kernel, what its writes need of:\n", out);
		stmt_walk(report->step->body,
			  &(struct visitor){ .before_stmt = print_step_line,
					     .data = &(struct step_lines){ .u = u, .out = out } });
	}
	list_each(late, &report->late_writes) {
		fprintf(out,
			"    it writes %s as a second handler, at its end, because that needs %s\n    ",
			late->use->at->variable->name, late->need.text);
		print_source_line(u, late->need.range, out);
	}
}

static void explain_handler(struct unit *u, const struct routine *handler, FILE *out)
{
	static const char *const kinds[] = {
		[HANDLER_NEVER] = "never runs",
		[HANDLER_EVENT] = "event handler, in the kernel",
		[HANDLER_REPORT] = "report handler, in staprun",
		[HANDLER_MOVED] = "report handler, moved into the kernel",
	};

	fprintf(out, "probe %s: %s", handler->probe->site->point, kinds[handler->kind]);
	if (handler->reason.text)
		fprintf(out, ", because %s", handler->reason.text);
	fputc('\n', out);
	print_source_line(u, handler->reason.range, out);
	print_holds(handler, out);
	if (handler->cuts)
		print_step(u, handler, out);
}

static void explain_global(struct unit *u, const struct variable *global, FILE *out)
{
	static const char *const places[] = {
		[TL_LOCAL] = "local, in staprun",
		[TL_FLUSHED] = "flushed, from per-CPU tables to staprun",
		[TL_CONSTANT] = "constant, in the kernel with no lock",
		[TL_STRIPED] = "striped, in the kernel with a lock for each stripe",
		[TL_SHARED] = "shared, in the kernel with one lock",
	};

	fprintf(out, "global %s: %s, because %s\n", global->name, places[global_place(global)],
		global->plan->reason.text);
	print_source_line(u, global->plan->reason.range, out);
}

void place_explain(struct unit *u, FILE *out)
{
	list_each(handler, &u->plan->handlers)
		if (handler->kind != HANDLER_STEP)
			explain_handler(u, handler, out);
	list_each(global, &u->globals)
		explain_global(u, global, out);
}
