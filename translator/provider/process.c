/* The start of a user-space point: process, process("PATH") or process(PID), and .library(). */
#include "translator/provider/process.h"

#include "translator/tree/tree.h"

#include <string.h>

static const char *executables_find(struct unit *u, const struct expr *named,
				    struct program_root root, struct programs *out)
{
	const char *failure = NULL;
	struct program *program;

	if (!named)
		return programs_of_target(u, out);
	if (named->kind == EXPR_STRING)
		return programs_find(u, root, named->text, out);
	program = program_running(u, root.pid, &failure);
	if (program)
		list_add(u->arena, &out->list, program);
	return failure;
}

static void failure_note(struct resolution *out, const char *failure)
{
	if (!out->failure)
		out->failure = failure;
}

void subjects_search(struct unit *u, const struct point *point, subject_search_fn *search,
		     struct resolution *out)
{
	const struct expr *named = point->components.items[0]->parameter;
	const struct component *library = point_find(point, "library");
	struct subject subject = { .point = point };
	struct programs executables = { 0 };
	struct program_root root;

	if (named && named->kind == EXPR_NUMBER && (named->number < 1 || named->number > INT_MAX)) {
		out->failure = "that is not a process id";
		return;
	}
	subject.pid = (int)point_number(point, "process", 0);
	root = program_root(u, subject.pid ? subject.pid : u->options->root_pid);
	out->failure = executables_find(u, named, root, &executables);
	list_each(executable, &executables.list) {
		struct programs files = { 0 };

		subject.owner = library ? executable : NULL;
		if (library)
			failure_note(out, programs_of_libraries(u, root, executable,
								library->parameter->text, &files));
		else
			list_add(u->arena, &files.list, executable);
		list_each(file, &files.list) {
			subject.file = file;
			failure_note(out, search(u, &subject, out));
		}
	}
	/* Some instructions cannot be probed, and one of many should not spoil the rest. */
	list_each(site, &out->sites)
		site->optional = out->sites.count > 1;
}

const char *subject_point_text(struct unit *u, const struct subject *subject, const char *first,
			       const char *second)
{
	const struct program *executable = subject->owner ? subject->owner : subject->file;
	struct point exact = { 0 };

	list_each(written, &subject->point->components) {
		struct component *component = arena_copy(u->arena, written);
		const char *text = NULL;

		if (!exact.components.count) {
			text = executable && !subject->pid ? executable->path : NULL;
		} else if (!strcmp(written->name, "library")) {
			text = subject->file->path;
		} else if (written->parameter || !strcmp(written->name, "plt")) {
			text = first;
			first = second;
		}
		if (text)
			component->parameter = expr_string(u, written->range, text);
		list_add(u->arena, &exact.components, component);
	}
	return point_text(u, &exact);
}

struct site *subject_site_add(struct unit *u, struct resolution *out, enum site_kind kind,
			      const char *point, const struct subject *subject)
{
	struct site *site = site_add(u, out, kind, point);

	site->processes = (struct process_choice){ subject->pid, subject->owner, subject->file };
	return site;
}
